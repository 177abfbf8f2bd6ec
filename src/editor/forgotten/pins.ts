import * as vscode from 'vscode';
import { sessionTitle } from '../../engine/format';
import type { Session } from '../../engine/session';
import { loadPins, updatePins } from '../../store/pins';
import type { App } from '../app';
import { showReadOnly } from '../documents';
import { plainLabel } from '../plain-text';
import { type Row, showList } from './action-list';

/** When a pin takes effect: in a watched session it is not put into the context at once. */
export function pinsApply({ mode }: Session): string {
  return mode === 'managed' ? 'Pins stay through every compaction.' : 'Pins go into the focus of the next summary.';
}

export function editPins(app: App, session: Session): Promise<void> {
  const change = (edit: Parameters<typeof updatePins>[2]): Promise<void> =>
    updatePins(app.globalStorage, session, edit);

  async function ask(value: string | undefined): Promise<void> {
    const prompt = 'A standing instruction for this session';
    const written = await vscode.window.showInputBox({ title: 'Pin', prompt, value, ignoreFocusOut: true });
    if (written !== undefined) {
      await change((pins) =>
        value === undefined ? [...pins, written] : pins.map((pin) => (pin === value ? written : pin)),
      );
    }
    await editPins(app, session);
  }

  const rowOf = (pin: string): Row => ({
    label: plainLabel(pin, 120),
    actions: [
      { icon: 'copy', tooltip: 'Copy', done: 'Copied.', run: () => vscode.env.clipboard.writeText(pin) },
      {
        icon: 'close',
        tooltip: 'Unpin',
        done: 'Unpinned.',
        run: () => change((pins) => pins.filter((p) => p !== pin)),
      },
    ],
    // An input box would drop the line breaks.
    accept: () => (/[\r\n]/.test(pin) ? showReadOnly('Pin', pin) : ask(pin)),
  });
  return showList({
    title: `Pins: ${plainLabel(sessionTitle(session), 40)}`,
    hint: pinsApply(session),
    rows: async () => [
      { label: '$(add) Add a pin…', actions: [], accept: () => ask(undefined) },
      ...(await loadPins(app.globalStorage, session.key)).map(rowOf),
    ],
  });
}
