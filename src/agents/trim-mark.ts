import type { Recorder } from '../engine/recorder';
import type { SessionFacts } from '../engine/session';
import { amount, type Fields, fields, text, time } from './narrow';

/** Reads the row that ends a trimmed copy. The agent itself ignores it. */
export function readTrimMark(row: Fields, thread: Recorder, facts: SessionFacts): void {
  const mark = fields(row.manometerTrim);
  const [before, after, at] = [amount(mark.before), amount(mark.after), time(mark.at)];
  if (!before || !after) return;
  facts.title = text(mark.title) ?? facts.title;
  facts.lastUserAt = at ?? facts.lastUserAt;
  thread.startFrom(
    { kind: 'evict', by: 'manometer', trigger: 'manual', before, after, at },
    amount(mark.overheadTokens),
  );
}
