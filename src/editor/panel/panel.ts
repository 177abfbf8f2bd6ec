import * as v from 'valibot';
import * as vscode from 'vscode';
import { sessionTitle, shortPressure } from '../../engine/format';
import { inFamilyOrder, type Session } from '../../engine/session';
import { canTrim } from '../../trim/trimmers';
import type { App } from '../app';
import { showFailure } from '../command';
import { runAction } from './actions';
import { Feed } from './feed';
import { pageHtml } from './page';
import { Action, type Choice, type PanelState } from './protocol';

/** Fills `view` and keeps it current until it is closed. A hidden panel has no page, and costs nothing. */
export function attachPanel(app: App, view: vscode.WebviewPanel): void {
  const { context, sessions, configuration, log } = app;
  const { webview } = view;
  let closed = false;
  let sentFrame: string | undefined;

  const isVisible = (): boolean => !closed && view.visible;
  const feed = new Feed({
    wanted: () => (isVisible() ? sessions.shown : undefined),
    readDetail: async (key) => sessions.sourceOf(key)?.detail(key),
    onChange: () => send(true),
  });

  /** Other sessions change far more often than their lines in the switcher do. */
  function send(always: boolean): void {
    if (!isVisible()) return;
    const frame = {
      choices: inFamilyOrder(sessions.all).map(choiceOf),
      canTrim: feed.shown.session !== undefined && canTrim(feed.shown.session),
      pickedKey: sessions.picked?.key,
      settingProblems: configuration.problems,
    };
    const serialized = JSON.stringify([frame, feed.shown.session?.key]);
    if (always || serialized !== sentFrame) void webview.postMessage({ ...frame, ...feed.shown } satisfies PanelState);
    sentFrame = serialized;
  }

  function update(always = false): void {
    feed.refresh();
    send(always);
  }

  function receive(message: unknown): void {
    const { success, output } = v.safeParse(Action, message);
    if (!success) log.warn('The panel sent a message that is not one of its actions.');
    else if (output.type === 'ready') update(true);
    else runAction(app, output).catch(showFailure);
  }

  const listeners = vscode.Disposable.from(
    webview.onDidReceiveMessage(receive),
    view.onDidChangeViewState(() => update()),
    sessions.onDidChange(() => update()),
    configuration.onDidChange(() => update()),
  );
  view.onDidDispose(() => {
    closed = true;
    listeners.dispose();
  });

  const dist = vscode.Uri.joinPath(context.extensionUri, 'dist');
  const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  view.iconPath = vscode.Uri.joinPath(context.extensionUri, 'media/icon.png');
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
  webview.html = pageHtml({ script: asset('panel.js'), style: asset('panel.css') });
  update();
}

function choiceOf(session: Session): Choice {
  const who = session.parentId === undefined ? session.agentName : '\u2003↳ Sub-agent';
  return { key: session.key, label: `${who} · ${sessionTitle(session)} · ${shortPressure(session.reading)}` };
}
