import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Session } from '../../engine/session';
import { familyOf, findRunner, listProcesses } from '../../summarize/processes';
import type { Holder, Summarizer } from '../../summarize/summarizer';
import { openInExtension } from '../open-in-agent';

const TERMINAL_WAIT_MS = 1000;

/** A terminal whose process never started never answers. */
function processOf({ processId }: vscode.Terminal): Promise<number | undefined> {
  return Promise.race([processId, delay(TERMINAL_WAIT_MS, undefined)]);
}

/** Brings the running session to the front where it can be found, and names the place for the user. */
export async function reveal(session: Session, summarizer: Summarizer, holder: Holder | undefined): Promise<string> {
  if (holder?.isEditorChat) {
    await vscode.commands.executeCommand('workbench.action.chat.open');
    return "this session's chat";
  }

  const { terminals } = vscode.window;
  const [processes, ...roots] = await Promise.all([listProcesses(), ...terminals.map(processOf)]);
  const families = roots.map((root) => familyOf(root, processes));
  const wanted = { pid: holder?.pid, id: session.id, process: summarizer.process };
  const terminal = terminals[findRunner(families, wanted)];
  if (terminal) {
    terminal.show();
    return `the ${session.agentName} terminal`;
  }

  // A tab for a session that runs somewhere else would be a second process, whose summary the first never sees.
  const mayBeInTab =
    holder?.pid === undefined
      ? (holder?.unconfirmed ?? !holder) && findRunner([families.flat()], wanted) < 0
      : findRunner([familyOf(process.pid, processes)], wanted) >= 0;
  return mayBeInTab && (await openInExtension(session)) ? session.agentName : `this ${session.agentName} session`;
}
