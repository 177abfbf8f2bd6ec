import * as vscode from 'vscode';
import { savedPercent } from '../../engine/events';
import { shortChange } from '../../engine/format';
import { type Session, sessionKey } from '../../engine/session';
import { causeOf } from '../../errors';
import { inheritPins } from '../../store/pins';
import { figuresOf, gains, NOTHING_TO_GAIN, type Preview } from '../../trim/preview';
import { canTrim } from '../../trim/trimmers';
import type { App, Remedy } from '../app';
import { showFailure } from '../command';
import { openInAgent } from '../open-in-agent';
import { plainLabel } from '../plain-text';
import { chooseItems } from './preview-picker';

export function register(app: App): void {
  app.remedies.push(async (session) =>
    canTrim(session) ? [{ id: 'trim', takesFocus: false, ...(await offer(app, session)) }] : [],
  );
}

/** A trim that cannot be made is listed with the reason, so that the other remedies are still offered. */
async function offer(app: App, session: Session): Promise<Pick<Remedy, 'label' | 'detail' | 'run'>> {
  try {
    const preview = await app.monitor.jobs.previewTrim(session.key);
    const figures = figuresOf(preview);
    if (!gains(figures)) return { label: 'Trim: nothing to gain', run: async () => sayNothingToGain() };
    return {
      label: `Trim: ${shortChange(figures)}, instant, no model call`,
      detail: 'A new session with old tool output moved to files. You see what goes first.',
      run: () => trim(app, session, preview),
    };
  } catch (error) {
    return { label: 'Trim: not possible', detail: plainLabel(causeOf(error), 200), run: async () => fail(error) };
  }
}

async function trim(app: App, session: Session, preview: Preview): Promise<void> {
  const going = await chooseItems(app, session, preview);
  if (!going) return;
  const choice = { copyId: preview.copyId, itemIds: going.map(({ id }) => id) };
  const trimmed = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Trimming' },
    () => app.monitor.jobs.trim(session.key, choice).catch(fail),
  );
  if (!trimmed) return sayNothingToGain();

  const { file, before, after } = trimmed;
  const key = sessionKey(session.agent, preview.copyId);
  app.log.info(`Trimmed ${session.key} into ${key}: ${before} → ${after} tokens, ${going.length} items evicted`);
  // The copy counts as just written to, which is enough while the status bar follows the user.
  if (app.sessions.picked) app.sessions.pick(key);
  const change = `${shortChange(trimmed)}, ${savedPercent(trimmed)}% saved`;
  const message = `Trimmed into a new session: ${change}. The original is unchanged.`;
  offerToOpen(message, { ...session, id: preview.copyId }).catch(showFailure);
  await inheritPins(app.globalStorage, session.key, { key, file });
}

async function offerToOpen(message: string, copy: Session): Promise<void> {
  if (await vscode.window.showInformationMessage(message, `Open in ${copy.agentName}`)) await openInAgent(copy);
}

function sayNothingToGain(): void {
  void vscode.window.showInformationMessage(NOTHING_TO_GAIN);
}

function fail(error: unknown): never {
  throw new Error(`Nothing was trimmed: ${causeOf(error)}.`);
}
