import * as vscode from 'vscode';
import { fields, text } from '../../agents/narrow';

export function sessionUri(id: string): vscode.Uri {
  const path = `/${Buffer.from(id).toString('base64url')}`;
  return vscode.Uri.from({ scheme: 'vscode-chat-session', authority: 'local', path });
}

/** The chat that calls a tool. The token is opaque in the API; older versions hold the id itself. */
export function callingSessionId(toolInvocationToken: unknown): string | undefined {
  const { sessionResource, sessionId } = fields(toolInvocationToken);
  const { authority, path } = fields(sessionResource);
  const encoded = authority === 'local' ? text(path)?.slice(1) : undefined;
  return encoded ? Buffer.from(encoded, 'base64url').toString() : text(sessionId);
}
