import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { LogState } from '../agents/agent';
import { isFields } from '../agents/narrow';
import { currentPlace } from '../agents/place';
import { exactTokens } from '../engine/format';
import { RUNGS } from '../engine/ladder';
import { pressurePercent, type Reading, takeReading } from '../engine/reading';
import { Recorder } from '../engine/recorder';
import { readRows } from '../logs/rows';
import { sessionDir } from '../store/session-dir';
import { tieToLogs } from '../store/sweep';
import type { HookHost } from './kinds';
import { loadHookSettings } from './settings';

interface HookedSession {
  readonly key: string;
  readonly file: string;
  readonly cwd: string | undefined;
}

const HEAD_BYTES = 2 ** 18;
const TAIL_BYTES = 2 ** 20;
/** A rung counts as left only well below it, so that an estimate that wavers around it is announced once. */
const LEFT_BELOW = 0.8;

/** The line for the model, if this is the first time that the session is above one of its rungs. */
export async function rungNote(storage: string, host: HookHost, session: HookedSession): Promise<string | undefined> {
  const log = readEnds(host, session.file);
  if (!log) return undefined;
  const settings = await loadHookSettings(storage, log.facts.cwd ?? session.cwd);
  const reading = takeReading(log.thread, { settings, rules: log.rules });

  const dir = sessionDir(storage, session.key);
  let isNew = false;
  for (const rung of RUNGS) {
    const at = reading.ladder.rungs[rung];
    const marker = path.join(dir, `crossed-${rung}`);
    if (at === undefined || reading.tokens < at * LEFT_BELOW) rmSync(marker, { force: true });
    if (at === undefined || reading.tokens < at || existsSync(marker)) continue;
    await tieToLogs(dir, [session.file]);
    // Hooks of parallel tool calls race to here. All but one fail, and so stay silent.
    writeFileSync(marker, '', { flag: 'wx' });
    isNew = true;
  }
  return isNew ? describe(reading) : undefined;
}

/**
 * Reads only the start of a log, for its model and settings, and the end, so the time does not grow with the log.
 * Undefined if the end reports no usage. The next call will.
 */
function readEnds({ agent, alone }: HookHost, file: string): LogState | undefined {
  let reports = 0;
  const createRecorder = (): Recorder => new Recorder(agent.typicalOverheadTokens, { onReport: () => reports++ });
  const reader = agent.createReader({ file, place: currentPlace([]), createRecorder });
  const read = (from: number, to?: number): void => {
    reports = 0;
    for (const row of readRows(file, from, to)) if (isFields(row)) reader.push(alone?.(row) ?? row);
  };
  const tailStart = statSync(file).size - TAIL_BYTES;
  if (tailStart > HEAD_BYTES) read(0, HEAD_BYTES);
  read(tailStart > HEAD_BYTES ? tailStart : 0);
  return reports > 0 ? reader.state() : undefined;
}

/** Only facts: a model that is told to hurry cuts its work short. */
function describe(reading: Reading): string {
  const { tokens, budget, agentCompactsAt } = reading;
  const limit = exactTokens(budget?.inputLimit ?? 0);
  const compacts = agentCompactsAt
    ? ` It is compacted automatically at about ${exactTokens(agentCompactsAt.tokens)}.`
    : '';
  return `Manometer: the context holds about ${exactTokens(tokens)} tokens, ${pressurePercent(reading)}% of the input limit of ${limit}.${compacts} No action is needed.`;
}
