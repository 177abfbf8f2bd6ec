import { provideVSCodeDesignSystem, vsCodeButton, vsCodeProgressRing } from '@vscode/webview-ui-toolkit';
import type { ComponentChildren, HTMLAttributes, VNode } from 'preact';
import type { Action } from '../src/editor/panel/protocol';
import { send } from './host';

// The toolkit is archived upstream. This is the only file that knows it.
provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeProgressRing());

declare module 'preact' {
  namespace JSX {
    interface IntrinsicElements {
      'vscode-button': HTMLAttributes<HTMLElement> & { appearance: 'primary' | 'secondary' };
      'vscode-progress-ring': HTMLAttributes<HTMLElement>;
    }
  }
}

interface ButtonProps {
  readonly action: Action;
  readonly primary?: boolean;
  readonly children: ComponentChildren;
}

export function Button({ action, primary, children }: ButtonProps): VNode {
  return (
    <vscode-button appearance={primary ? 'primary' : 'secondary'} onClick={() => send(action)}>
      {children}
    </vscode-button>
  );
}

/** Decoration: the text beside it says what is running. */
export function Spinner(): VNode {
  return (
    <span aria-hidden="true">
      <vscode-progress-ring />
    </span>
  );
}
