import * as vscode from 'vscode';

export interface Action {
  readonly icon: string;
  readonly tooltip: string;
  /** Takes the place of the list's hint afterwards. */
  readonly done: string;
  run(): Thenable<unknown>;
}

export interface Row {
  readonly label: string;
  readonly description?: string;
  readonly heading?: string;
  readonly actions: readonly Action[];
  /** Runs once the list has closed. */
  accept(): Thenable<unknown>;
}

interface List {
  readonly title: string;
  readonly hint: string;
  /** Asked again after each action. */
  rows(): Promise<readonly Row[]>;
}

interface Item extends vscode.QuickPickItem {
  readonly row?: Row;
}

function itemsOf(rows: readonly Row[]): Item[] {
  return rows.flatMap((row, index) => {
    const { label, description, heading, actions } = row;
    const buttons = actions.map(({ icon, tooltip }) => ({ iconPath: new vscode.ThemeIcon(icon), tooltip }));
    const item = { label, description, buttons, row };
    const opensGroup = heading !== undefined && heading !== rows[index - 1]?.heading;
    return opensGroup ? [{ label: heading, kind: vscode.QuickPickItemKind.Separator }, item] : [item];
  });
}

/** A picker whose rows have buttons, and which stays open while they are used. */
export async function showList({ title, hint, rows }: List): Promise<void> {
  const items = itemsOf(await rows());
  const picker = vscode.window.createQuickPick<Item>();
  Object.assign(picker, { title, placeholder: hint, items, matchOnDescription: true, keepScrollPosition: true });

  async function act(item: Item, button: vscode.QuickInputButton): Promise<void> {
    const action = item.row?.actions.find(({ tooltip }) => tooltip === button.tooltip);
    const position = picker.items.indexOf(item);
    await action?.run();
    picker.items = itemsOf(await rows());
    picker.activeItems = picker.items.slice(position, position + 1);
    picker.placeholder = action?.done;
  }

  const chosen = new Promise<Row | undefined>((resolve, reject) => {
    picker.onDidTriggerItemButton(({ item, button }) => act(item, button).catch(reject));
    picker.onDidAccept(() => resolve(picker.selectedItems[0]?.row));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  });
  await (await chosen.finally(() => picker.dispose()))?.accept();
}
