import { estimateNext } from '../engine/estimate';
import type { Observer } from '../engine/recorder';
import { countWithTokenizer } from '../logs/count';
import { LogFile } from '../logs/log-file';
import type { Outcome, VerbOptions } from './verb';

export function replay(file: string, { place }: VerbOptions): Outcome {
  const calls: { reported: number; predicted: number | null }[] = [];
  let predicted: number | null = null;
  const observer: Observer = {
    onCallStart: (thread) => {
      predicted = calls.length > 0 ? estimateNext(thread, countWithTokenizer).tokens : null;
    },
    onReport: ({ promptTokens }) => calls.push({ reported: promptTokens, predicted }),
  };
  new LogFile(file, { place, observer }).read();
  return { json: { calls }, text: () => calls.map((call) => `${call.reported} ${call.predicted}`).join('\n') };
}
