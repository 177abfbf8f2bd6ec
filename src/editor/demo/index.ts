import * as vscode from 'vscode';
import type { App } from '../app';
import { registerCommand } from '../command';
import { Demo } from './source';

const END = 'End Demo';

export function register(app: App): void {
  const demo = new Demo(app.configuration);
  app.sessions.add(demo);
  app.context.subscriptions.push(
    demo,
    // Writing to a real session, or picking one, ends the demo.
    app.sessions.onDidChange(() => app.sessions.shown?.mode !== 'demo' && demo.stop()),
  );
  app.remedies.push(async ({ mode }) =>
    mode === 'demo'
      ? [
          {
            id: 'summarize',
            label: 'Summarize the demo: no model call',
            takesFocus: false,
            run: async () => demo.summarize(),
          },
        ]
      : [],
  );
  registerCommand(app, 'showDemo', async () => {
    app.sessions.pick(undefined);
    demo.play(async () => {
      const message =
        'That was a demo with invented figures. A real session takes its place when you write to an agent.';
      if (await vscode.window.showInformationMessage(message, END)) demo.stop();
    });
    await vscode.commands.executeCommand('manometer.showPanel');
  });
}
