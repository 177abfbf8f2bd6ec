import path from 'node:path';
import type { SessionFacts } from '../../engine/session';
import { type Fields, text, time, titleFrom } from '../narrow';
import { recentSettings } from '../recent-settings';

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
/** The rows that name a session, and their field. A later kind wins over an earlier one. */
const TITLE_ROWS = [
  ['summary', 'summary'],
  ['ai-title', 'aiTitle'],
  ['custom-title', 'customTitle'],
] as const;

/** Gathers what a log says about its session. */
export class FactFinder {
  readonly facts: SessionFacts = {};
  /** Claude Code resumes by file name. Rows copied from an earlier session still carry that one's id. */
  readonly #fileId: string | undefined;
  #titleRank = 0;

  constructor(file: string) {
    this.#fileId = UUID.exec(path.parse(file).name)?.[0];
    if (path.basename(file).startsWith('agent-')) {
      const meta = recentSettings(file.replace(/\.jsonl$/, '.meta.json'), JSON.parse);
      this.facts.title = titleFrom(text(meta.description));
    }
  }

  noteTitle(row: Fields): void {
    const rank = TITLE_ROWS.findIndex(([type]) => type === row.type);
    const title = text(row[TITLE_ROWS[rank]?.[1] ?? '']);
    if (!title || rank < this.#titleRank) return;
    this.#titleRank = rank;
    this.facts.title = titleFrom(title);
  }

  noteRow(row: Fields): void {
    this.facts.cwd ??= text(row.cwd);
    const [sessionId, agentId] = [text(row.sessionId), text(row.agentId)];
    if (!sessionId) return;
    if (row.isSidechain === true) {
      this.facts.id = `${sessionId}-agent-${agentId}`;
      this.facts.parentId = sessionId;
    } else {
      this.facts.id = this.#fileId ?? sessionId;
    }
  }

  /** A sub-agent's prompt is its parent's words, so it gives a title only. */
  notePrompt(row: Fields, words: string): void {
    this.facts.title ||= titleFrom(words.replace(/<command-message>.*?<\/command-message>|<\/?command-\w+>/g, ' '));
    if (row.isSidechain !== true) this.facts.lastUserAt = time(row.timestamp) ?? this.facts.lastUserAt;
  }
}
