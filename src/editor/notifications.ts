import * as vscode from 'vscode';
import { createAlarm } from '../engine/alarm';
import { callsLeft, sessionTitle, shortPressure, shortTokens } from '../engine/format';
import type { Session } from '../engine/session';
import type { App } from './app';
import { plainNotice } from './plain-text';

const COMPACT = 'Compact';
const SILENCE = "Don't Show Again";

export function register({ context, sessions }: App): void {
  const isDue = createAlarm(Date.now());
  context.subscriptions.push(
    sessions.onDidChange(() => {
      for (const session of sessions.all.filter(isDue)) void notify(session);
    }),
  );
}

async function notify(session: Session): Promise<void> {
  const settings = vscode.workspace.getConfiguration('manometer');
  if (!settings.get('notifications')) return;
  const { agentCompactsAt, forecast } = session.reading;
  const sentences = [
    `${session.agentName} is at ${shortPressure(session.reading)} in "${sessionTitle(session)}".`,
    agentCompactsAt && `It compacts by itself at ${shortTokens(agentCompactsAt.tokens)}.`,
    forecast && `${callsLeft(forecast)} left.`,
  ];
  const choice = await vscode.window.showWarningMessage(
    plainNotice(sentences.filter(Boolean).join(' ')),
    COMPACT,
    SILENCE,
  );
  if (choice === COMPACT) await vscode.commands.executeCommand('manometer.compact', { key: session.key });
  if (choice === SILENCE) await settings.update('notifications', false, vscode.ConfigurationTarget.Global);
}
