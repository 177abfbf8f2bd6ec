import type { Outcome, VerbOptions } from './verb';

export function trim(_file: string, _options: VerbOptions): Outcome {
  throw new Error('this agent cannot be trimmed');
}
