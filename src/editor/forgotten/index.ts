import * as vscode from 'vscode';
import { fields, text } from '../../agents/narrow';
import { type CompactionEvent, savedPercent } from '../../engine/events';
import { type ForgottenItem, pinText } from '../../engine/forgotten';
import { age, sessionTitle, shortChange } from '../../engine/format';
import type { Session } from '../../engine/session';
import { loadPins, updatePins } from '../../store/pins';
import type { App } from '../app';
import { registerCommand, targetSession } from '../command';
import { showReadOnly } from '../documents';
import { plainLabel } from '../plain-text';
import { type Action, type Row, showList } from './action-list';
import { editPins, pinsApply } from './pins';

const HEADINGS: Readonly<Record<ForgottenItem['kind'], string>> = {
  summary: 'Kept',
  user: 'Your messages',
  file: 'Files read',
  evicted: 'Tool results',
};

export function register(app: App): void {
  registerCommand(app, 'showForgotten', async (argument) => {
    const session = targetSession(app, argument);
    const event = await chooseEvent(session, text(fields(argument).eventId));
    if (event) await showForgotten(app, session, event);
  });
  registerCommand(app, 'editPins', (argument) => editPins(app, targetSession(app, argument)));
}

/** A summary begins with the agent's boilerplate, and a path says the most at its end. */
function titleOf({ kind, label }: ForgottenItem): string {
  if (kind === 'summary') return 'The summary';
  return kind === 'file' ? (label.split(/[\\/]/).at(-1) ?? label) : label;
}

function folderOf(file: string): string {
  return vscode.workspace.asRelativePath(file).replace(/[\\/]?[^\\/]*$/, '');
}

async function chooseEvent({ reading }: Session, id: string | undefined): Promise<CompactionEvent | undefined> {
  const events = reading.events.filter((event) => (id === undefined ? event.outcome === 'done' : event.id === id));
  if (events.length === 0) {
    const message = id === undefined ? 'This session has not been compacted yet.' : 'That compaction is gone.';
    void vscode.window.showInformationMessage(message);
  }
  if (events.length <= 1) return events[0];
  const picked = await vscode.window.showQuickPick(
    events.toReversed().map((event) => ({
      label: `${shortChange(event)}, ${savedPercent(event)}% saved`,
      description: [event.inferred ? 'inferred' : event.kind, event.trigger, event.at && age(event.at, Date.now())]
        .filter(Boolean)
        .join(', '),
      event,
    })),
    { title: 'Which compaction?' },
  );
  return picked?.event;
}

async function showForgotten(app: App, session: Session, event: CompactionEvent): Promise<void> {
  const items = (await app.sessions.sourceOf(session.key)?.forgotten(session.key, event.id)) ?? [];
  if (items.length === 0) {
    void vscode.window.showInformationMessage(
      event.inferred
        ? 'The prompt shrank here, but the log does not say what left it.'
        : 'The log shows no readable summary, and no message or file that this compaction removed.',
    );
    return;
  }

  const rowOf = (item: ForgottenItem, pins: readonly string[]): Row => {
    const pin = pinText(item);
    const isPinned = pins.includes(pin);
    const copy: Action = {
      icon: 'copy',
      tooltip: 'Copy',
      done: 'Copied.',
      run: () => vscode.env.clipboard.writeText(item.text),
    };
    const toggle: Action = {
      icon: isPinned ? 'pinned' : 'pin',
      tooltip: isPinned ? 'Unpin' : 'Pin',
      done: isPinned ? 'Unpinned.' : `Pinned. ${pinsApply(session)}`,
      run: () =>
        updatePins(app.globalStorage, session, (now) => (isPinned ? now.filter((p) => p !== pin) : [...now, pin])),
    };
    return {
      label: `${isPinned ? '$(pinned) ' : ''}${plainLabel(titleOf(item), 120)}`,
      description: item.kind === 'file' ? plainLabel(folderOf(item.label), 200) : undefined,
      heading: HEADINGS[item.kind],
      actions: [copy, toggle],
      accept: () => showReadOnly(titleOf(item), item.text),
    };
  };
  await showList({
    title: `Forgotten at ${shortChange(event)}: ${plainLabel(sessionTitle(session), 40)}`,
    hint: 'Enter opens an item. Its buttons copy or pin it.',
    rows: async () => {
      const pins = await loadPins(app.globalStorage, session.key);
      return items.map((item) => rowOf(item, pins));
    },
  });
}
