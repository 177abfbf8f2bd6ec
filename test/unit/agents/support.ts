import path from 'node:path';
import { sessionsHere } from '../../../src/cli/sessions-here';
import { placeIn, readSession, scratch, write } from '../support';

/** Reads rows, or a text, as a log of their own. */
export function readLog(content, overrides = {}) {
  const home = scratch();
  return readSession(write(path.join(home, 'log.jsonl'), content), { place: placeIn(home, overrides) });
}

export const kinds = ({ thread }) => thread.entries.map(({ kind }) => kind);

export const changes = ({ reading }) => reading.events.map(({ before, after }) => [before, after]);

/** The logs found for a place, as paths below its home. */
export const found = (place) =>
  sessionsHere(place)
    .map((file) => path.relative(place.home, file).replaceAll(path.sep, '/'))
    .sort();
