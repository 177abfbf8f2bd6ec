import * as vscode from 'vscode';
import { plural, shortTokens } from '../../engine/format';
import type { Session } from '../../engine/session';
import { figuresOf, gains, itemLabel, type Preview, type PreviewItem } from '../../trim/preview';
import type { App } from '../app';
import { showReadOnly } from '../documents';
import { plainLabel } from '../plain-text';

/** The row without an item stands for all thinking. */
interface Row extends vscode.QuickPickItem {
  readonly tokens: number;
  readonly item?: PreviewItem;
}

const LABEL_CHARACTERS = 64;

/** Lists what would go, largest first. Resolves to the items that the user leaves ticked, or undefined on cancel. */
export function chooseItems(app: App, session: Session, preview: Preview): Promise<PreviewItem[] | undefined> {
  const picker = vscode.window.createQuickPick<Row>();
  const rows = rowsOf(preview, session.cwd);
  const thinking = rows.find(({ item }) => !item);
  const going = (): PreviewItem[] => picker.selectedItems.flatMap(({ item }) => item ?? []);
  picker.canSelectMany = true;
  picker.ignoreFocusOut = true;
  picker.matchOnDescription = true;
  picker.keepScrollPosition = true;
  picker.placeholder = 'Untick what should stay, then press Enter';
  picker.items = rows;
  picker.selectedItems = rows;
  picker.title = titleOf(preview, preview.items);

  picker.onDidChangeSelection((selected) => {
    if (thinking && !selected.includes(thinking)) picker.selectedItems = [...selected, thinking];
    picker.title = titleOf(preview, going());
  });
  picker.onDidTriggerItemButton(async ({ item: { item } }) => {
    const text = item && (await app.monitor.entryText(session.key, item.id));
    if (item) await showReadOnly(itemLabel(item, session.cwd), text ?? 'This has left the context.');
  });
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      resolve(going());
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    picker.show();
  });
}

function titleOf(preview: Preview, going: readonly PreviewItem[]): string {
  const figures = figuresOf(preview, going);
  if (!gains(figures)) return 'Trim: nothing to gain';
  const [before, after, rewritten] = [figures.before, figures.after, figures.rewrittenTokens].map(shortTokens);
  return `Trim: ${before} → ${after}, with the cache rewritten for ${rewritten}`;
}

function rowsOf({ items, thinking }: Preview, cwd: string | undefined): Row[] {
  const buttons = [{ iconPath: new vscode.ThemeIcon('eye'), tooltip: 'Show the Text' }];
  const rows: Row[] = items.map((item) => ({
    item,
    buttons,
    tokens: item.tokens,
    label: plainLabel(itemLabel(item, cwd), LABEL_CHARACTERS),
    description: shortTokens(item.tokens) + (item.superseded ? ' · read again later' : ''),
  }));
  if (thinking) {
    const { tokens, blocks } = thinking;
    const description = `${shortTokens(tokens)} · always goes, because Claude rejects it after an edit`;
    rows.push({ tokens, description, label: plural(blocks, 'thinking block') });
  }
  return rows.sort((a, b) => b.tokens - a.tokens);
}
