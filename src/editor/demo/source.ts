import * as vscode from 'vscode';
import type { AgentRules } from '../../engine/budget';
import { type Detail, describeThread } from '../../engine/detail';
import { type ForgottenItem, listForgotten } from '../../engine/forgotten';
import { takeReading } from '../../engine/reading';
import { type Session, sessionKey } from '../../engine/session';
import type { Configuration } from '../configuration';
import type { SessionSource } from '../sessions';
import { DEMO_COMPACTS_AT, DEMO_TITLE, DemoScript } from './script';

const STEP_MS = 600;
const RULES: AgentRules = { compactsAt: () => ({ tokens: DEMO_COMPACTS_AT, source: 'agent' }) };

/** The demo as a source of one session, while it lasts. */
export class Demo implements SessionSource, vscode.Disposable {
  sessions: readonly Session[] = [];

  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly #configuration: Configuration;
  readonly #forgotten = new Map<string, readonly ForgottenItem[]>();
  #script: DemoScript | undefined;
  #timer: NodeJS.Timeout | undefined;
  #startedAt = 0;

  constructor(configuration: Configuration) {
    this.#configuration = configuration;
  }

  play(onEnd: () => void): void {
    clearInterval(this.#timer);
    const script = new DemoScript({
      onCompaction: (event, before, after) => this.#forgotten.set(event.id, listForgotten(before, after)),
    });
    this.#script = script;
    this.#startedAt = Date.now();
    this.#timer = setInterval(() => {
      if (script.advance()) return this.#publish(script);
      clearInterval(this.#timer);
      onEnd();
    }, STEP_MS);
    this.#publish(script);
  }

  summarize(): void {
    this.#script?.summarize('manual');
    if (this.#script) this.#publish(this.#script);
  }

  stop(): void {
    if (!this.#script) return;
    clearInterval(this.#timer);
    this.#script = undefined;
    this.sessions = [];
    this.#changed.fire();
  }

  async detail(): Promise<Detail | undefined> {
    const [session] = this.sessions;
    return (
      this.#script && session && describeThread(this.#script.thread, session.reading, this.#configuration.settings)
    );
  }

  async entryText(_key: string, entryId: string): Promise<string | undefined> {
    return this.#script?.thread.entries.find((entry) => entry.id === entryId)?.text;
  }

  async forgotten(_key: string, eventId: string): Promise<readonly ForgottenItem[]> {
    return this.#forgotten.get(eventId) ?? [];
  }

  dispose(): void {
    clearInterval(this.#timer);
    this.#changed.dispose();
  }

  #publish({ thread }: DemoScript): void {
    const session: Session = {
      key: sessionKey('demo', 'demo'),
      id: 'demo',
      agent: 'demo',
      agentName: 'Demo',
      mode: 'demo',
      title: DEMO_TITLE,
      lastUserAt: this.#startedAt,
      updatedAt: Date.now(),
      reading: takeReading(thread, { settings: this.#configuration.settings, rules: RULES }),
    };
    this.sessions = [session];
    this.#changed.fire();
  }
}
