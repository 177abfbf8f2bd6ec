import { render } from 'preact';
import type { PanelState } from '../src/editor/panel/protocol';
import { host, send } from './host';
import { Panel } from './panel';
import './styles/index.css';

const root = document.body.appendChild(document.createElement('main'));
let scrollToRestore = host.getState()?.scrollY;

addEventListener('message', ({ data: state }: MessageEvent<PanelState>) => {
  const focused = document.hasFocus() && document.activeElement;
  render(<Panel {...state} />, root);
  // An item that changes rank is moved in the document, which takes the focus from it.
  if (focused instanceof HTMLElement && document.activeElement !== focused) focused.focus({ preventScroll: true });
  // The page has its full height only once the detail is there.
  if (scrollToRestore === undefined || !state.detail) return;
  scrollTo({ top: scrollToRestore });
  scrollToRestore = undefined;
});
addEventListener('scrollend', () => host.setState({ scrollY }));
send({ type: 'ready' });
