import { savedPercent } from '../engine/events';
import { countWithTokenizer } from '../logs/count';
import { describeLog } from '../logs/describe';
import { LogFile, READING_TEXT_BYTES } from '../logs/log-file';
import { statusText } from './status-text';
import type { Outcome, VerbOptions } from './verb';

export function status(file: string, { place, settings }: VerbOptions): Outcome {
  const log = new LogFile(file, { place }).read(READING_TEXT_BYTES);
  const session = describeLog(file, log, settings, countWithTokenizer);
  const { model, tokens, basis, budget, agentCompactsAt, ladder, forecast, events } = session.reading;
  const { evict = null, truncate = null, history = null } = ladder.rungs;
  return {
    json: {
      agent: session.agent,
      sessionId: session.id,
      parentId: session.parentId ?? null,
      model: model ?? null,
      tokens,
      basis,
      contextWindow: budget?.window.tokens ?? null,
      contextWindowSource: budget?.window.source ?? null,
      inputLimit: budget?.inputLimit ?? null,
      agentCompactsAt: agentCompactsAt?.tokens ?? null,
      callsLeft: forecast?.callsLeft ?? null,
      rungs: { evict, truncate, history },
      events: events.map((event) => {
        const { kind, by, inferred, before, after, outcome, trigger = null } = event;
        return { kind, by, inferred, before, after, savedPercent: savedPercent(event), outcome, trigger };
      }),
    },
    text: () => statusText(session),
  };
}
