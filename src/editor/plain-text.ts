import { oneLine } from '../engine/format';

const ZERO_WIDTH_SPACE = '\u200b';

/** For a picker or the status bar, where `$(name)` would become an icon. */
export function plainLabel(text: string, length?: number): string {
  return oneLine(text, length).replaceAll('$(', `$${ZERO_WIDTH_SPACE}(`);
}

/** For a notification or an input box's prompt, where `[label](command:…)` would become a link. */
export function plainNotice(text: string): string {
  return plainLabel(text, 600).replaceAll('](', `]${ZERO_WIDTH_SPACE}(`);
}
