import { type Fields, fields } from './narrow';
import { readIfPresent } from './settings-file';

/** A change to an agent's settings shows this much later at most, and appends in between cost no reads. */
const FRESH_MS = 10_000;

const known = new Map<string, { readonly at: number; readonly settings: Fields }>();

/** What a settings file held a moment ago. */
export function recentSettings(file: string, parse: (source: string) => unknown): Fields {
  const cached = known.get(file);
  if (cached && Date.now() - cached.at < FRESH_MS) return cached.settings;
  let settings: Fields = {};
  try {
    settings = fields(parse(readIfPresent(file)));
  } catch {
    // A file that is missing or damaged sets nothing.
  }
  known.set(file, { at: Date.now(), settings });
  return settings;
}
