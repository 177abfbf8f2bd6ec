import * as vscode from 'vscode';
import { age, agentLabel, sessionTitle, shortPressure } from '../engine/format';
import { inFamilyOrder, type Session } from '../engine/session';
import type { App } from './app';
import { NO_SESSION, registerCommand } from './command';
import { plainLabel } from './plain-text';

interface SessionItem extends vscode.QuickPickItem {
  readonly key: string | undefined;
}

export function register(app: App): void {
  registerCommand(app, 'pickSession', async () => {
    const { sessions } = app;
    if (sessions.all.length === 0) throw new Error(NO_SESSION);
    const follow: SessionItem = {
      key: undefined,
      label: '$(sync) Follow the session I last wrote to',
      description: sessions.picked ? undefined : '(current)',
    };
    const now = Date.now();
    const items = inFamilyOrder(sessions.all).map((session) => itemOf(session, session === sessions.picked, now));
    const picked = await vscode.window.showQuickPick([follow, ...items], {
      title: 'Pick the session to show',
      matchOnDescription: true,
    });
    if (picked) sessions.pick(picked.key);
  });
}

function itemOf(session: Session, isPicked: boolean, now: number): SessionItem {
  const isSubAgent = session.parentId !== undefined;
  return {
    key: session.key,
    label: (isPicked ? '$(pinned) ' : '') + (isSubAgent ? '$(indent) ' : '') + plainLabel(sessionTitle(session), 44),
    description: [agentLabel(session), age(session.updatedAt, now), shortPressure(session.reading)].join(' · '),
  };
}
