import { closeSync, fsyncSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { sessionTitle, shortTokens } from '../engine/format';
import type { EvictionItem } from '../engine/layers/evict';
import type { Entry } from '../engine/thread';
import { causeOf, errorCode } from '../errors';
import { makePrivateDir } from '../store/stored-file';
import { tieToLogs } from '../store/sweep';
import { argumentsText, evictedFile, storeEvicted } from './evicted-text';
import type { TrimPlan } from './plan';
import { figuresOf } from './preview';
import type { Copy, Part, TrimMark } from './trimmer';

const EARLIER_TITLE = /^\[Trimmed to [^\]]*\] /;
const BATCH_CHARACTERS = 2 ** 20;

/**
 * Writes the evicted text, then the copy under a name that no agent looks at, then renames it. So the copy appears
 * whole or not at all, and what a kill leaves behind is swept like the text of a deleted session.
 */
export async function writeTrim(plan: TrimPlan): Promise<TrimMark> {
  const { original, trimmer, copyFile, evictedDir } = plan;
  const unfinished = path.join(evictedDir, 'unfinished');
  const copy = new PlannedCopy(plan);
  let made: string | undefined;
  try {
    await makePrivateDir(path.dirname(evictedDir));
    mkdirSync(evictedDir, { mode: 0o700 });
    made = evictedDir;
    await tieToLogs(evictedDir, [copyFile]);
    storeThinking(plan);
    writeLines(unfinished, trimmer.lines(original, copy));
    await makePrivateDir(path.dirname(copyFile));
    await rename(unfinished, copyFile);
    return copy.mark();
  } catch (error) {
    if (made) await rm(made, { recursive: true, force: true });
    if (!errorCode(error)) throw error;
    throw new Error(`cannot write the copy in ${path.dirname(copyFile)}: ${causeOf(error)}`, { cause: error });
  }
}

class PlannedCopy implements Copy {
  readonly id: string;
  readonly #plan: TrimPlan;
  readonly #byCallId = new Map<string, EvictionItem[]>();
  readonly #evicted = new Set<string>();

  constructor(plan: TrimPlan) {
    this.id = plan.preview.copyId;
    this.#plan = plan;
    for (const item of plan.items) {
      const callId = callIdOf(item.entry);
      this.#byCallId.set(callId, [...(this.#byCallId.get(callId) ?? []), item]);
    }
  }

  /** Some providers reuse call ids, so the text must match too. */
  evict(entry: Entry | undefined, output: () => readonly Part[]): string | undefined {
    if (!entry) return undefined;
    const alike = (this.#byCallId.get(callIdOf(entry)) ?? []).filter(
      (planned) => planned.entry.kind === entry.kind && planned.entry.text === entry.text,
    );
    const item = alike.find((planned) => !this.#evicted.has(planned.entry.id)) ?? alike.at(-1);
    if (!item) return undefined;
    storeEvicted(
      evictedFile(this.#plan.evictedDir, item.ordinal),
      entry.kind === 'result' ? output() : [entry.kind === 'call' ? argumentsText(entry) : entry.text],
    );
    this.#evicted.add(item.entry.id);
    return item.stub;
  }

  mark(): TrimMark {
    const { original, preview, at } = this.#plan;
    const { facts, thread } = original.log;
    const gone = preview.items.filter(({ id }) => this.#evicted.has(id));
    const { before, after } = figuresOf(preview, gone);
    const label = `[Trimmed to ${shortTokens(figuresOf(preview).after)} at ${at.toTimeString().slice(0, 5)}]`;
    const title = `${label} ${sessionTitle(facts).replace(EARLIER_TITLE, '')}`;
    return {
      version: 1,
      title,
      from: facts.id,
      at: at.getTime(),
      before,
      after,
      overheadTokens: thread.overheadTokens,
    };
  }
}

const callIdOf = (entry: Entry): string => ('callId' in entry ? entry.callId : '');

/** Thinking leaves no stub, but the user can still read it. */
function storeThinking({ original, preview, evictedDir }: TrimPlan): void {
  const thoughts = original.log.thread.entries.filter(({ kind, text }) => kind === 'thinking' && text);
  if (preview.thinking && thoughts.length > 0) {
    storeEvicted(evictedFile(evictedDir, 'thinking'), [thoughts.map(({ text }) => text).join('\n\n')]);
  }
}

function writeLines(file: string, lines: Iterable<string>): void {
  const fd = openSync(file, 'wx', 0o600);
  try {
    let batch = '';
    for (const line of lines) {
      batch += `${line}\n`;
      if (batch.length < BATCH_CHARACTERS) continue;
      writeFileSync(fd, batch);
      batch = '';
    }
    writeFileSync(fd, batch);
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}
