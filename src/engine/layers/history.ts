import { causeOf } from '../../errors';
import { oneLine, plural } from '../format';
import { isFromModel } from '../thread';
import type { Summarize } from './contract';
import { cutIndex, type Place, placeCut, takenBy } from './cut';
import type { Cause, Draft, Edit } from './draft';
import { cutsOf, type Projected, project } from './projection';
import { halfway } from './room';
import { chunksOf, summaryNote, summaryPrompt, textTokens } from './summary';

export interface HistoryPlan {
  readonly place: Place;
  /** One model call each. */
  readonly chunks: readonly string[];
  /** The request afterwards, with a summary of the size asked for. */
  readonly after: number;
}

export const MOST_FAILURES = 3;
/** The share of the input limit for a summary request, whose size is wholly an estimate. */
const PROMPT_SHARE = 0.7;
const INSTRUCTION_TOKENS = 300;

/** The request that the history rung is measured on. */
export function untruncated({ outline, state, request }: Draft): readonly Projected[] {
  const { summary, truncation } = cutsOf(state.steps);
  return truncation ? project(outline, state.steps, { summary }) : request;
}

/** Undefined where a summary would free nothing. */
export function planHistory(draft: Draft): HistoryPlan | undefined {
  const { room, gauge, inputs } = draft;
  const aim = halfway(room, draft.ladder.rungs.history ?? room.limit);
  // The summary and the user's words need their share of the aim too.
  const mostTail = (aim - room.overhead) / 2;
  const tail = Math.min(inputs.settings.keepRecentTokens ?? room.tail, mostTail);
  const { summary, truncation } = cutsOf(draft.state.steps);
  const place =
    placeCut(draft, draft.request, Number.POSITIVE_INFINITY, tail) ??
    (truncation && { ...truncation, index: cutIndex(draft, truncation) });
  if (!place) return undefined;
  const after = gauge.tokens(draft.preview('history', historyEdit(draft, place, ''))) + room.summary;
  if (after >= draft.tokens) return undefined;

  const from = cutIndex(draft, summary);
  const older = untruncated(draft).filter(
    ({ stored, index, entry }) =>
      stored && index < place.index && (index >= from || entry.kind === 'user' || entry.kind === 'summary'),
  );
  const earlierTokens = Math.max(room.summary, textTokens(summary?.note ?? '', gauge.size));
  const fixed = INSTRUCTION_TOKENS + earlierTokens + textTokens((inputs.pins ?? []).join('\n'), gauge.size);
  const chunkTokens = Math.max(room.limit / 10, PROMPT_SHARE * room.limit - fixed);
  const entries = older.map(({ entry }) => entry);
  return { place, after, chunks: chunksOf(entries, chunkTokens, gauge.size) };
}

/** Pays for the summary and commits it. One that fails, is empty, is cancelled or frees nothing changes no step. */
export async function runHistory(
  draft: Draft,
  { place, chunks }: HistoryPlan,
  summarize: Summarize,
  cause: Cause,
  focus?: string,
): Promise<void> {
  const { signal, pins = [] } = draft.inputs;
  const { size } = draft.gauge;
  const maxTokens = draft.room.summary;
  const event = draft.start('history', cause);
  let earlier = cutsOf(draft.state.steps).summary?.note;
  let spentTokens = 0;
  let edit: Edit;
  try {
    for (const chunk of chunks) {
      signal?.throwIfAborted();
      const prompt = summaryPrompt({ earlier, chunk, maxTokens, pins, focus });
      const reply = await summarize({ prompt, maxTokens });
      spentTokens += reply.spentTokens ?? Math.round(textTokens(prompt + reply.text, size));
      signal?.throwIfAborted();
      earlier = reply.text.trim();
      if (!earlier) throw new Error('the model returned no summary');
      if (textTokens(earlier, size) > draft.room.tokens / 4) throw new Error('the summary is far longer than asked');
    }
    edit = historyEdit(draft, place, earlier ?? '');
    if (draft.gauge.tokens(draft.preview('history', edit)) >= draft.tokens)
      throw new Error('the summary frees nothing');
  } catch (error) {
    const ended = { ...event, spentTokens, measured: true, durationMs: Date.now() - (event.at ?? 0) };
    if (signal?.aborted) return draft.end({ ...ended, outcome: 'cancelled' });
    const failures = draft.state.failures + 1;
    draft.state = { ...draft.state, failures };
    draft.end({ ...ended, outcome: 'failed', reason: oneLine(causeOf(error), 200) });
    if (failures === MOST_FAILURES) {
      draft.notices.push(`${plural(failures, 'attempt')} to summarize failed in a row. Run Compact to try again.`);
    }
    return;
  }
  draft.state = { ...draft.state, failures: 0 };
  draft.commit({ ...event, spentTokens }, edit);
}

function historyEdit(draft: Draft, place: Place, text: string): Edit {
  const { summary } = cutsOf(draft.state.steps);
  // With the first answer after the cut in the thread, the newest round cannot lie before the cut.
  const answer = draft.inputs.entries.findIndex(
    (entry, index) => index >= place.index && isFromModel(entry) && entry.kind !== 'thinking',
  );
  return {
    cut: { at: place.at, usersGone: place.usersGone, note: summaryNote(text, draft.pointer()) },
    needs: draft.outline.mark(answer < 0 ? undefined : answer + 1),
    taken: takenBy(draft, place, summary?.note, summary),
  };
}
