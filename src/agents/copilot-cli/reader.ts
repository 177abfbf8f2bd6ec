import path from 'node:path';
import { Recorder } from '../../engine/recorder';
import type { LogReader, LogSource, LogState } from '../agent';
import { type Fields, fields, text, time, titleFrom } from '../narrow';
import { readIfPresent } from '../settings-file';
import { Conversation, TYPICAL_OVERHEAD_TOKENS } from './conversation';
import { copilotCliRules } from './rules';
import { SkillTexts } from './skills';
import { skimLine } from './skim';

const MOST_SUBAGENTS = 16;
/** The session's name in `workspace.yaml`. A name of several lines is only the first message again. */
const NAME_LINE = /^name: +(?![|>])(["']?)(.+?)\1\r?$/m;

/** One log holds the main agent's rows and, marked with an id, those of its sub-agents. */
export class CopilotCliReader implements LogReader {
  readonly #source: LogSource;
  readonly #main: Conversation;
  /** Oldest first. */
  readonly #subagents = new Map<string, Conversation>();
  readonly #skills = new SkillTexts();
  #isLongContext = false;
  #rows = 0;

  constructor(source: LogSource) {
    this.#source = source;
    this.#main = new Conversation(source.createRecorder(), {});
  }

  push(value: unknown): void {
    const row = fields(value);
    const data = text(row.type)?.startsWith('skill.') ? this.#skills.resolve(fields(row.data)) : fields(row.data);
    const { facts } = this.#main;
    if (row.type === 'session.start') {
      facts.id ??= text(data.sessionId);
      facts.cwd ??= text(fields(data.context).cwd);
    }
    // Older logs mark a sub-agent's rows by the tool call that started it.
    const agentId = text(row.agentId ?? (row.type === 'subagent.started' ? data.toolCallId : data.parentToolCallId));
    if (!agentId && data.contextTier !== undefined) this.#isLongContext = data.contextTier === 'long_context';
    const conversation = agentId ? this.#subagent(agentId, data) : this.#main;
    conversation.take({ type: row.type, id: text(row.id) ?? `row:${this.#rows++}`, at: time(row.timestamp), data });
  }

  readonly skim: LogReader['skim'] = (line) => skimLine(line, (row) => this.push(row));

  markGap(): void {
    this.#main.thread.hasGap = true;
  }

  state(): LogState {
    const { file, place } = this.#source;
    const stateOf = (conversation: Conversation): LogState => ({
      facts: { ...conversation.facts },
      thread: conversation.thread,
      rules: copilotCliRules(conversation, this.#isLongContext, place),
    });
    const main = stateOf(this.#main);
    const [, quote, name] = NAME_LINE.exec(readIfPresent(path.join(file, '../workspace.yaml'))) ?? [];
    main.facts.title = titleFrom(quote === "'" ? name?.replaceAll("''", "'") : name) ?? main.facts.title;
    return { ...main, subagents: [...this.#subagents.values()].map(stateOf) };
  }

  #subagent(agentId: string, firstRow: Fields): Conversation {
    const known = this.#subagents.get(agentId);
    if (known) return known;
    const { id = '', cwd } = this.#main.facts;
    const facts = { id: `${id}-${agentId}`, parentId: id, cwd, title: titleFrom(text(firstRow.agentDisplayName)) };
    // Its calls are none of the main thread's, so it takes no recorder from the source, whose observer would see them.
    const subagent = new Conversation(new Recorder(TYPICAL_OVERHEAD_TOKENS), facts);
    this.#subagents.set(agentId, subagent);
    const [oldest = ''] = this.#subagents.keys();
    if (this.#subagents.size > MOST_SUBAGENTS) this.#subagents.delete(oldest);
    return subagent;
  }
}
