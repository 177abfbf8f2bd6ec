import type { Place } from '../agents/agent';
import type { Settings } from '../engine/settings';

export interface VerbOptions {
  readonly place: Place;
  readonly settings: Settings;
  readonly ladder: boolean;
  readonly out: string | undefined;
}

/** The result for one file, in both forms. `file` is added to the JSON by the caller. */
export interface Outcome {
  readonly json: object;
  text(): string;
}

/** Throws an error whose message is the cause, without the file's name. */
export type Verb = (file: string, options: VerbOptions) => Outcome | Promise<Outcome>;
