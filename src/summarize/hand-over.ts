import { oneLine } from '../engine/format';
import { type Holder, type Summarizer, withFocus } from './summarizer';

export interface HandOver {
  readonly clipboard: string;
  /** What the user has to do with it. */
  readonly steps: string;
}

/** VS Code's Copilot harness drops what follows the command. */
export function takesFocus({ commandTakesFocus }: Summarizer, holder: Holder | undefined): boolean {
  return commandTakesFocus && !holder?.isEditorChat;
}

/** The text is one line without control characters, so that a paste sends nothing by itself, wherever it lands. */
export function planHandOver(summarizer: Summarizer, holder: Holder | undefined, focus: string): HandOver {
  const { command, longestPaste = Number.POSITIVE_INFINITY } = summarizer;
  const line = takesFocus(summarizer, holder) ? oneLine(focus, focus.length) : '';
  const whole = withFocus(command, line);
  return whole.length <= longestPaste
    ? { clipboard: whole, steps: `paste and press Enter. ${command} is on the clipboard` }
    : { clipboard: line, steps: `type ${command} and a space, paste the focus text, and press Enter` };
}
