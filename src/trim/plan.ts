import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import path from 'node:path';
import type { Place } from '../agents/agent';
import { apportion } from '../engine/apportion';
import { estimateNext } from '../engine/estimate';
import { type EvictionItem, keeping, planEviction } from '../engine/layers/evict';
import { measure } from '../engine/layers/measure';
import type { Settings } from '../engine/settings';
import { type CountText, type SizeEntry, sumTokens } from '../engine/sizing';
import type { Entry } from '../engine/thread';
import { LogFile } from '../logs/log-file';
import { evictedDir, evictedFile } from './evicted-text';
import type { Preview } from './preview';
import type { Original, Trimmer } from './trimmer';
import { TRIMMERS } from './trimmers';

export interface TrimOptions {
  readonly place: Place;
  readonly settings: Settings;
  readonly countText: CountText;
  /** Takes the place of the folder in which the agent would find the copy. */
  readonly out?: string;
  /** What the user agreed to in an earlier preview. Nothing else goes, however the log has grown since. */
  readonly choice?: Choice;
}

export interface Choice {
  readonly copyId: string;
  readonly itemIds: readonly string[];
}

export interface TrimPlan {
  readonly original: Original;
  readonly trimmer: Trimmer;
  readonly at: Date;
  readonly copyFile: string;
  readonly evictedDir: string;
  readonly items: readonly EvictionItem[];
  readonly preview: Preview;
}

/** Writes nothing. Throws an error whose message says why the log cannot be trimmed. */
export function planTrim(file: string, { place, settings, countText, out, choice }: TrimOptions): TrimPlan {
  const original = readOriginal(path.resolve(file), place);
  const { agent, facts, thread } = original.log;
  const trimmer = TRIMMERS[agent.id];
  if (!trimmer) throw new Error(`this is a ${agent.name} session, and only Claude Code and Codex can resume a copy`);
  if (facts.parentId) throw new Error("this is a sub-agent's log, which cannot be resumed: trim its parent session");

  const [at, copyId] = [new Date(), choice?.copyId ?? randomUUID()];
  const home = trimmer.home(original);
  const below = trimmer.path(copyId, at);
  const dir = evictedDir(out === undefined ? home : path.resolve(out), copyId);
  const entries = trimmer.entries?.(original) ?? thread.entries;
  const { tokens } = estimateNext(thread, countText);
  const { size: measured, tailTokens } = measure(thread.model, apportion(thread, tokens).entries, countText);
  const explaining = new Set(entries.map(({ id }) => id));
  for (const { id } of thread.entries) explaining.delete(id);
  const size: SizeEntry = (entry) => (explaining.has(entry.id) ? 0 : measured(entry));
  const all = planEviction(entries, {
    size,
    tailTokens,
    protectedTools: settings.protectedTools,
    signedThinking: trimmer.dropsThinking,
    pointer: (_entry, ordinal) => `read ${evictedFile(dir, ordinal)}`,
  });
  const chosen = choice && new Set(choice.itemIds);
  const { items, thinking } = keeping(all, (item) => trimmer.keeps(item) || chosen?.has(item.entry.id) === false);

  const offsets = offsetsOf(entries, tokens, size);
  const preview: Preview = {
    copyId,
    before: tokens,
    items: items.map(({ entry, tool, target, tokens, freedTokens, superseded }) => {
      const offsetTokens = offsets.get(entry) ?? 0;
      return {
        id: entry.id,
        kind: entry.kind,
        tool,
        target: target.label,
        tokens,
        freedTokens,
        offsetTokens,
        superseded,
      };
    }),
    thinking: thinking[0] && {
      blocks: thinking.length,
      tokens: sumTokens(thinking, size),
      offsetTokens: offsets.get(thinking[0]) ?? 0,
    },
  };
  const copyFile = out === undefined ? path.join(home, below) : path.resolve(out, path.basename(below));
  return { original, trimmer, at, copyFile, evictedDir: dir, items, preview };
}

/** The agent may be writing, and the copy must end where the reading does. Each further read takes only new bytes. */
function readOriginal(file: string, place: Place): Original {
  const reader = new LogFile(file, { place });
  for (;;) {
    const bytes = statSync(file).size;
    const log = reader.read();
    if (statSync(file).size === bytes) return { file, bytes, log, place };
  }
}

/** The size of the request before each entry. */
function offsetsOf(entries: readonly Entry[], requestTokens: number, size: SizeEntry): Map<Entry, number> {
  const offsets = new Map<Entry, number>();
  let offset = requestTokens - sumTokens(entries, size);
  for (const entry of entries) {
    offsets.set(entry, offset);
    offset += size(entry);
  }
  return offsets;
}
