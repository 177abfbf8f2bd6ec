import type { Agent, Place } from '../agents/agent';
import { claudeCodeHooks } from '../agents/claude-code/hooks';
import { codexHooks } from '../agents/codex/hooks';
import type { Fields } from '../agents/narrow';

export type HookName = 'pins' | 'rungs';

export interface Hook {
  readonly name: HookName;
  readonly label: string;
  readonly detail: string;
  /** The agent's events that run it, each with its matcher if it needs one. */
  readonly events: Readonly<Record<string, string | undefined>>;
}

/** One handler in an agent's settings. */
export interface HookEntry {
  readonly event: string;
  readonly matcher?: string;
  readonly handler: Fields;
}

/** An agent that runs hooks in Claude Code's shape. */
export interface HookHost {
  readonly agent: Agent;
  settingsFile(place: Place): string;
  /** The fields of a handler that runs a batch file with these arguments. */
  onWindows(batchFile: string, args: readonly string[]): Fields;
  /** Events at which its hooks' text is not safe to add. */
  readonly avoids?: readonly string[];
  /** What is left to do once the hooks are written. */
  readonly nextStep: string;
  /** Takes out of a row what would make the reader open further logs. */
  alone?(row: Fields): Fields;
}

export const HOOKS: readonly Hook[] = [
  {
    name: 'pins',
    label: 'Put pins back after a compaction',
    detail: 'Only your pins, never your earlier messages.',
    events: { SessionStart: 'compact' },
  },
  {
    name: 'rungs',
    label: 'Tell the agent when it crosses a rung',
    detail: 'One short, neutral line with its tokens and its limit.',
    events: { UserPromptSubmit: undefined, PostToolUse: undefined },
  },
];

export const HOOK_HOSTS: readonly HookHost[] = [claudeCodeHooks, codexHooks];
