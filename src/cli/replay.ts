import { estimateNext } from '../engine/estimate';
import { exactTokens, oneLine, plural } from '../engine/format';
import type { Observer } from '../engine/recorder';
import { countWithTokenizer } from '../logs/count';
import { LogFile } from '../logs/log-file';
import { colors } from './colors';
import { type LadderCall, replayLadder } from './replay-ladder';
import { table } from './table';
import type { Outcome, VerbOptions } from './verb';

interface ReplayedCall extends Partial<LadderCall> {
  readonly reported: number;
  /** What `status` would have said just before the call. */
  readonly predicted: number | null;
  /** What came between this call and the one before it. */
  readonly after?: 'compaction' | 'model change';
}

export async function replay(file: string, options: VerbOptions): Promise<Outcome> {
  const managed = options.ladder ? await replayLadder(file, options) : [];
  const calls = predictCalls(file, options).map((call, i) => ({ ...call, ...managed[i] }));
  return { json: { calls }, text: () => replayText(file, calls, options.ladder) };
}

/** A reader that starts over reports its calls again. The first prediction for a call stands. */
function predictCalls(file: string, { place }: VerbOptions): ReplayedCall[] {
  const calls = new Map<number, ReplayedCall>();
  let predicted = 0;
  let wasCompacted = false;
  let lastModel: string | undefined;
  const observer: Observer = {
    onCallStart: (thread) => {
      predicted = estimateNext(thread, countWithTokenizer).tokens;
    },
    onReport: ({ index, promptTokens: reported }, model) => {
      const after = wasCompacted ? 'compaction' : model === lastModel ? undefined : 'model change';
      if (!calls.has(index))
        calls.set(index, calls.size > 0 ? { reported, predicted, after } : { reported, predicted: null });
      [wasCompacted, lastModel] = [false, model];
    },
    onRetract: ({ index }) => calls.delete(index),
    onCompaction: ({ outcome }) => {
      wasCompacted ||= outcome === 'done';
    },
  };
  new LogFile(file, { place, observer }).read();
  return [...calls.values()];
}

function replayText(file: string, calls: readonly ReplayedCall[], withLadder: boolean): string {
  const cell = (tokens: number | null | undefined): string => (typeof tokens === 'number' ? exactTokens(tokens) : '');
  const rows = calls.map(({ reported, predicted, after, projected, reused, actions = [] }, i) => [
    String(i + 1),
    cell(reported),
    cell(predicted),
    predicted === null ? '' : `${predicted > reported ? '+' : ''}${cell(predicted - reported)}`,
    ...(withLadder ? [cell(projected), cell(reused)] : []),
    [...(after ? [`after a ${after}`] : []), ...actions].join(', '),
  ]);
  const heading = ['Call', 'Reported', 'Predicted', 'Error', ...(withLadder ? ['Projected', 'Reused'] : []), ''];
  const errors = calls.flatMap(({ reported, predicted, after }) =>
    predicted === null || after ? [] : [Math.abs(predicted - reported)],
  );
  const mean = Math.round(errors.reduce((total, error) => total + error, 0) / errors.length);
  return [
    colors.bold(oneLine(file, 2000)),
    ...(calls.length > 0
      ? table([heading.map((name) => colors.dim(name)), ...rows], withLadder ? 'rrrrrrl' : 'rrrrl')
      : ['  No call in this log reports its prompt.']),
    ...(errors.length > 0 ? [`  Mean error: ${exactTokens(mean)} tokens over ${plural(errors.length, 'call')}`] : []),
  ].join('\n');
}
