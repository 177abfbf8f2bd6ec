import * as vscode from 'vscode';
import { type CompactionEvent, savedPercent } from '../../engine/events';
import { plural, shortChange, shortTokens } from '../../engine/format';
import type { LadderOutcome } from '../../engine/layers/contract';
import type { Chats } from '../../managed/chats';
import { summarizer } from '../../managed/forward';
import type { ManagedModel } from '../../managed/models';
import type { ManagedSession } from '../../managed/session';
import type { App, Remedy } from '../app';
import { registerCommand, requireTrust, targetSession } from '../command';
import { plainNotice } from '../plain-text';
import { abortSignal, type Upstreams } from './upstream';

const UNDO = 'Undo';
const SHOW = 'Show What Was Forgotten';
const NOUNS: Readonly<Record<CompactionEvent['kind'], string>> = {
  evict: 'eviction',
  truncate: 'truncation',
  history: 'summary',
  emergency: 'emergency truncation',
};

export function registerRemedies(app: App, chats: Chats, upstreams: Upstreams): void {
  app.remedies.push(async ({ key, mode, parentId }) => {
    const session = mode === 'managed' && parentId === undefined ? chats.get(key) : undefined;
    return session ? remediesFor(session, key, upstreams) : [];
  });

  registerCommand(app, 'undoCompaction', async (argument) => {
    requireTrust();
    const { key, mode } = targetSession(app, argument);
    const session = mode === 'managed' ? chats.get(key) : undefined;
    if (!session) throw new Error('Only a compaction of a managed session can be undone.');
    const { events, notices, estimate } = await session.undo();
    const undone = events.map(
      ({ kind }) => `Undid the last ${NOUNS[kind]}. The next request is ${shortTokens(estimate.tokens)}.`,
    );
    void vscode.window.showInformationMessage([...undone, ...notices].join(' '));
  });
}

function remediesFor(session: ManagedSession, key: string, upstreams: Upstreams): Remedy[] {
  const preview = session.preview();
  const model = session.thread?.model;
  if (!preview || !model) return [];
  const { before, evict, summary } = preview;
  const change = (after: number): string => shortChange({ before, after });
  const layer1 = session.ledger.view?.reading.ladder.layer1;
  const noEviction = layer1 === 'on' ? 'nothing to gain' : `layer 1 is ${layer1}`;
  return [
    {
      id: 'evict',
      label: `Evict: ${evict ? `${change(evict.after)}, instant, no model call` : noEviction}`,
      detail: 'Old tool results become stubs, which the agent can recall.',
      takesFocus: false,
      run: async () => report(key, await session.evict()),
    },
    {
      id: 'summarize',
      label: `Summarize: ${summary ? `about ${change(summary.after)}, ${plural(summary.calls, 'model call')}` : 'nothing to gain'}`,
      detail: 'A summary replaces the older history. Your own words and the recent rounds stay.',
      takesFocus: summary !== undefined,
      run: async (focus) => report(key, await summarize(session, model, focus, upstreams)),
    },
  ];
}

function summarize(
  session: ManagedSession,
  model: ManagedModel,
  focus: string,
  upstreams: Upstreams,
): Thenable<LadderOutcome> {
  return vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: 'Summarizing the chat…', cancellable: true },
    async (_progress, token) =>
      session.summarize(summarizer(await upstreams.open(model, {}, token)), focus, abortSignal(token)),
  );
}

function report(key: string, { events: [event], notices }: LadderOutcome): void {
  if (event?.outcome === 'failed') throw new Error(`The summary failed, and nothing has changed: ${event.reason}`);
  if (event?.outcome === 'done') void offerUndo(key, event);
  else if (notices.length > 0) void vscode.window.showInformationMessage(plainNotice(notices.join(' ')));
}

async function offerUndo(key: string, event: CompactionEvent): Promise<void> {
  const { kind, before, after, id } = event;
  const message = `The ${NOUNS[kind]} saved ${savedPercent(event)}%: ${shortChange({ before, after })}.`;
  const choice = await vscode.window.showInformationMessage(message, SHOW, UNDO);
  if (choice === SHOW) await vscode.commands.executeCommand('manometer.showForgotten', { key, eventId: id });
  if (choice === UNDO) await vscode.commands.executeCommand('manometer.undoCompaction', { key });
}
