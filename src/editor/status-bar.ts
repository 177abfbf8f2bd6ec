import * as vscode from 'vscode';
import { exactTokens, shortPressure } from '../engine/format';
import { type Level, pressurePercent } from '../engine/reading';
import type { Session } from '../engine/session';
import type { App } from './app';
import { quietTooltip, sessionTooltip } from './tooltip';

const LOOKS: Readonly<Record<Level, { icon: string; spoken: string; background?: string }>> = {
  calm: { icon: 'dashboard', spoken: '' },
  warning: { icon: 'warning', spoken: ', getting full', background: 'statusBarItem.warningBackground' },
  critical: { icon: 'error', spoken: ', nearly full', background: 'statusBarItem.errorBackground' },
};

export function register({ context, sessions }: App): void {
  const item = vscode.window.createStatusBarItem('pressure', vscode.StatusBarAlignment.Right, 100);
  item.name = 'Manometer';
  item.command = 'manometer.showPanel';
  let drawn: Session | undefined;
  const redraw = (): void => {
    if (sessions.shown === drawn) return;
    drawn = sessions.shown;
    draw(item, drawn);
  };
  draw(item, drawn);
  redraw();
  item.show();
  context.subscriptions.push(item, sessions.onDidChange(redraw));
}

function draw(item: vscode.StatusBarItem, session: Session | undefined): void {
  const { icon, spoken, background } = LOOKS[session?.reading.level ?? 'calm'];
  item.backgroundColor = background ? new vscode.ThemeColor(background) : undefined;
  item.text = session ? `$(${icon}) ${session.agentName} ${shortPressure(session.reading)}` : `$(${icon})`;
  item.tooltip = session ? sessionTooltip(session) : quietTooltip();
  item.accessibilityInformation = {
    label: `Manometer: ${session ? spokenPressure(session) + spoken : 'no agent session'}`,
    role: 'button',
  };
}

function spokenPressure({ agentName, reading }: Session): string {
  const tokens = `${agentName}, ${reading.basis === 'estimated' ? 'about ' : ''}${exactTokens(reading.tokens)}`;
  return reading.budget
    ? `${tokens} of ${exactTokens(reading.budget.inputLimit)} tokens, ${pressurePercent(reading)} percent`
    : `${tokens} tokens, limit unknown`;
}
