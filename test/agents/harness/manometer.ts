import { takeReading } from '../../../src/engine/reading';
import { DEFAULT_SETTINGS } from '../../../src/engine/settings';
import { LogFile } from '../../../src/logs/log-file';
import { countTokens } from '../../../src/tokenizer';
import type { RealAgent } from '.';

/** What Manometer makes of an agent's log now. */
export function readingOf({ place }: RealAgent, file: string) {
  const { thread, rules } = new LogFile(file, { place }).read();
  const reading = takeReading(thread, { settings: DEFAULT_SETTINGS, rules, countText: countTokens });
  return { ...reading, calls: thread.calls };
}
