import path from 'node:path';
import type { AgentRules, Figure } from '../../engine/budget';
import { lookUpModel } from '../../engine/catalogue';
import type { Place } from '../agent';
import { amount, type Fields, fields } from '../narrow';
import { recentSettings } from '../recent-settings';
import { claudeHome } from './home';

/** What a log has shown about its current model. */
export interface Evidence {
  readonly model: string | undefined;
  /** The model was chosen with the `[1m]` suffix. */
  readonly extended: boolean;
  readonly peakTokens: number;
  /** The context at the last automatic compaction. */
  readonly compactedAt: number | undefined;
  readonly cwd: string | undefined;
}

const SMALL = 200_000;
const MIDDLE = 400_000;
const LARGE = 1_000_000;
const LEAST_COMPACTION_WINDOW = 100_000;
const SUMMARY_TOKENS = 20_000;
const BUFFER_TOKENS = 13_000;
const UNCONFINED = Number.POSITIVE_INFINITY;
const EARLY = 0.9;

/** The first match counts. `compaction` is the smaller window that Claude Code confines itself to. */
const WINDOWS: readonly { readonly pattern: RegExp; readonly window: number; readonly compaction?: number }[] = [
  { pattern: /opus-4-7|sonnet-5(?!-\d\b)/, window: LARGE },
  { pattern: /opus-4-[89]|(opus|sonnet|haiku|fable|mythos)-[5-9]/, window: LARGE, compaction: MIDDLE },
  { pattern: /claude-(\d|(opus|sonnet|haiku)-4)/, window: SMALL },
];

export function rulesOf(evidence: Evidence, place: Place): AgentRules {
  const settings = settingsOf(evidence.cwd, place);
  const env = { ...place.env, ...fields(settings.env) };
  const { model, peakTokens } = evidence;
  const known = WINDOWS.find(({ pattern }) => pattern.test(model ?? ''));
  const modelWindow = windowOf(known?.window, evidence, settings, env);
  const chosen = amount(Number(env.CLAUDE_CODE_AUTO_COMPACT_WINDOW)) ?? amount(settings.autoCompactWindow);
  const off = isOn(env.DISABLE_AUTO_COMPACT) || isOn(env.DISABLE_COMPACT) || settings.autoCompactEnabled === false;
  const confinement = (chosen ? Math.max(chosen, LEAST_COMPACTION_WINDOW) : known?.compaction) ?? UNCONFINED;
  // A prompt that leaves no room for a summary was sent without the confinement.
  const confined = off || peakTokens > confinement - SUMMARY_TOKENS ? UNCONFINED : confinement;
  // A window that a prompt exceeds is left for the budget to revise, which then calls it inferred.
  const presumed = Math.min(modelWindow, peakTokens > confinement && !off ? confinement : confined);
  const percent = Number(env.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE);

  return {
    // Claude Code overrates the window of another maker's model.
    contextWindow: Math.min(presumed, (known ? undefined : lookUpModel(model)?.contextWindow) ?? presumed),
    plausibleWindows: [SMALL, LARGE],
    compactsAt: ({ window }): Figure | undefined => {
      if (off) return undefined;
      // A larger window, set by the user or proven by a prompt, is taken for Claude Code's too. A smaller one is not.
      const usable = Math.min(confined, Math.max(modelWindow, window.tokens)) - SUMMARY_TOKENS;
      const tokens = Math.min(usable - BUFFER_TOKENS, percent > 0 ? Math.floor((usable * percent) / 100) : usable);
      const { compactedAt = tokens } = evidence;
      // It compacted well before the rule says, and has not passed that point: a setting we cannot see moved it.
      if (compactedAt < EARLY * tokens && peakTokens <= compactedAt) return { tokens: compactedAt, source: 'inferred' };
      return tokens > 0 ? { tokens, source: window.source === 'inferred' ? 'inferred' : 'agent' } : undefined;
    },
  };
}

function windowOf(known: number | undefined, { model, extended }: Evidence, settings: Fields, env: Fields): number {
  if (!known) return amount(Number(env.CLAUDE_CODE_MAX_CONTEXT_TOKENS)) ?? LARGE;
  if (isOn(env.CLAUDE_CODE_DISABLE_1M_CONTEXT)) return SMALL;
  // Older logs never show the suffix, so the configured model has to tell.
  const configured = /^(.+)\[1m\]$/i.exec(`${env.ANTHROPIC_MODEL ?? settings.model}`)?.[1];
  return extended || (configured && model?.includes(configured)) ? LARGE : known;
}

/** The user's settings, under those of the project, under the project's local ones. */
function settingsOf(cwd: string | undefined, place: Place): Fields {
  const files = [path.join(claudeHome(place), 'settings.json')];
  // A log from elsewhere may name a network path, which must not be opened.
  if (cwd && !/^[\\/]{2}/.test(cwd)) {
    files.push(path.join(cwd, '.claude', 'settings.json'), path.join(cwd, '.claude', 'settings.local.json'));
  }
  const layers = files.map((file) => recentSettings(file, JSON.parse));
  return Object.assign({}, ...layers, { env: Object.assign({}, ...layers.map(({ env }) => fields(env))) });
}

function isOn(value: unknown): boolean {
  return /^(1|true|yes|on)$/i.test(`${value}`);
}
