import { readFileSync } from 'node:fs';
import { parse } from 'jsonc-parser';
import { decode } from '../logs/lines';
import { type Fields, fields } from './narrow';

/** The text of a small file that another program keeps. Empty if it is missing or closed to us. */
export function readIfPresent(file: string): string {
  try {
    return decode(readFileSync(file));
  } catch {
    return '';
  }
}

/** Reads JSON that people edit, and so may hold comments. */
export function readSettings(file: string): Fields {
  return fields(parse(readIfPresent(file)));
}
