import { shortTokens } from '../../engine/format';
import type { Session } from '../../engine/session';
import { expectedTokens } from '../../summarize/expected';
import { takesFocus } from '../../summarize/hand-over';
import { SUMMARIZERS } from '../../summarize/summarizers';
import type { App, Remedy } from '../app';
import { handOver, summarizeHeadless } from './run';

export function register(app: App): void {
  app.remedies.push((session) => remediesFor(app, session));
}

async function remediesFor(app: App, session: Session): Promise<Remedy[]> {
  const { agent, agentName, id, file, mode, parentId } = session;
  const summarizer = SUMMARIZERS[agent];
  if (!summarizer || mode !== 'watched' || parentId !== undefined || file === undefined) return [];

  const { headless, command } = summarizer;
  const target = { app, session: { ...session, file }, summarizer };
  const holder = await headless?.holderOf({ id, file });
  const expected = `about ${shortTokens(expectedTokens(session.reading, agent))}, ${summarizer.callsTwice ? 'two model calls' : 'one model call'}`;
  const summarize = { id: 'summarize', label: `Summarize: ${expected}` };
  if (headless && !holder) {
    const detail = `${agentName} replaces the history with its own summary. Details are lost.`;
    return [
      { ...summarize, detail, takesFocus: true, run: (focus) => summarizeHeadless(target, headless, focus, false) },
    ];
  }

  const inOpenSession: Remedy = {
    ...summarize,
    detail: `${holder ? 'The session is open, so you' : 'You'} send ${command} in ${agentName}. It will be on the clipboard.`,
    takesFocus: takesFocus(summarizer, holder),
    run: (focus) =>
      headless && holder?.unconfirmed ? summarizeHeadless(target, headless, focus, false) : handOver(target, focus),
  };
  if (!headless?.canFork) return [inOpenSession];
  const inCopy: Remedy = {
    id: 'summarize-copy',
    label: `Summarize a copy: ${expected}`,
    detail: 'Makes a new session and summarizes that. The open one stays as it is.',
    takesFocus: true,
    run: (focus) => summarizeHeadless(target, headless, focus, true),
  };
  return [inOpenSession, inCopy];
}
