import { METHODS, PLAIN_READERS } from './accuracy-peers.mjs';
import { manometer } from './cli.mjs';
import { median } from './median.mjs';

const FAR_UNDER_TOKENS = 2000;

const mean = (values) => values.reduce((total, value) => total + value, 0) / values.length;
const percent = (share) => `${(100 * share).toFixed(2)}%`;

/** Scores `replay` beside three other methods, on the same calls. */
export default async function accuracy({ logs, scratch }) {
  const columns = {};
  for (const [agent, readPlainly] of Object.entries(PLAIN_READERS)) {
    const files = logs.filter((log) => log.agent === agent).map(({ file }) => file);
    const calls = files.flatMap((file) => pair(manometer(['replay', file], scratch)[0].calls, readPlainly(file)));
    if (calls.length > 0) columns[agent] = score(calls);
  }
  const rows = {};
  for (const [agent, column] of Object.entries(columns)) {
    for (const [name, figure] of Object.entries(column)) rows[name] = { ...rows[name], [agent]: figure };
  }
  console.log('Mean absolute error in tokens. Calls after a compaction or a model change are scored apart.');
  console.table(rows);
}

/** Gives each call but the first the previous call as the plain reader saw it, if that reader found them both. */
function pair(calls, plain) {
  let next = 0;
  return calls.flatMap((call) => {
    const index = plain.findIndex(({ prompt }, i) => i >= next && prompt === call.reported);
    if (index >= 0) next = index + 1;
    return call.predicted === null ? [] : [{ ...call, previous: plain[index - 1] }];
  });
}

function score(calls) {
  const ordinary = calls.filter(({ after }) => !after);
  const scored = ordinary.filter(({ previous }) => previous);
  const errorOf = (predict) => Math.round(mean(scored.map((call) => Math.abs(predict(call) - call.reported))));
  const peers = Object.entries(METHODS).map(([name, method]) => [
    name,
    errorOf(({ previous }) => method(previous, previous.tail)),
  ]);
  const own = errorOf(({ predicted }) => predicted);
  const farUnder = scored.filter(({ reported, predicted }) => reported - predicted > FAR_UNDER_TOKENS);
  const relativeError = (cause) => {
    const errors = calls
      .filter(({ after }) => after === cause)
      .map((call) => Math.abs(call.predicted / call.reported - 1));
    return errors.length > 0 ? `${percent(median(errors))} of ${errors.length}` : 'none';
  };
  return {
    calls: scored.length,
    'calls that only Manometer found': ordinary.length - scored.length,
    ...Object.fromEntries(peers),
    Manometer: own,
    'as a share of the best other': `1/${(Math.min(...peers.map(([, error]) => error)) / own).toFixed(1)}`,
    'under by more than 2,000': percent(farUnder.length / scored.length),
    'after a compaction, median': relativeError('compaction'),
    'after a model change, median': relativeError('model change'),
  };
}
