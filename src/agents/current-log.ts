import { existsSync } from 'node:fs';

/** An agent that has moved from JSON documents to lines leaves a session's old document beside its log. */
export function isCurrentLog(file: string): boolean {
  return file.endsWith('.jsonl') || (file.endsWith('.json') && !existsSync(`${file}l`));
}
