import type { Action } from '../src/editor/panel/protocol';

/** What outlives the page, which VS Code discards whenever the panel is hidden. */
interface Kept {
  readonly scrollY: number;
}

export const host = acquireVsCodeApi<Kept>();

export function send(action: Action): void {
  host.postMessage(action);
}
