import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { LogRoot, Place } from '../agent';
import { isCurrentLog } from '../current-log';
import { fields, list, text } from '../narrow';
import { isInWorkspace } from '../place';
import { readSettings } from '../settings-file';

const CHATS = 'chatSessions';
const PRODUCTS = ['Code', 'Code - Insiders', 'Code - OSS', 'VSCodium'];

export function chatRoots(place: Place): LogRoot[] {
  if (!place.editor) return userFolders(place).map((user) => searchRoot(path.join(user, 'workspaceStorage'), place));
  return editorFolders(place.editor).map((dir) => ({
    dir,
    owned: true,
    enters: () => false,
    isLog: (names) => isCurrentLog(path.join(dir, ...names)),
  }));
}

/** A second window on a folder gets the storage `<id>-1` for its extensions, while the chats of both stay under `<id>`. */
export function sharedByWindows(storage: string): string {
  const workspace = path.dirname(storage);
  return path.join(workspace, '..', path.basename(workspace).replace(/(?<=.)-[1-9]$/, ''), path.basename(storage));
}

function editorFolders({ workspaceStorage, globalStorage }: NonNullable<Place['editor']>): string[] {
  if (workspaceStorage) return [path.join(workspaceStorage, '..', CHATS)];
  // The chats of empty windows are in the default profile, whichever is in use.
  const user = path.join(globalStorage, '../..').replace(/[\\/]profiles[\\/](builtin[\\/])?[^\\/]+$/, '');
  return [
    path.join(user, 'globalStorage', 'emptyWindowChatSessions'),
    path.join(user, 'workspaceStorage', 'no-workspace', CHATS),
  ];
}

function userFolders({ home, env, platform }: Place): string[] {
  const defaults: Partial<Record<NodeJS.Platform, string>> = {
    win32: env.APPDATA || path.join(home, 'AppData', 'Roaming'),
    darwin: path.join(home, 'Library', 'Application Support'),
  };
  const appData = env.VSCODE_APPDATA || defaults[platform] || env.XDG_CONFIG_HOME || path.join(home, '.config');
  const portable = env.VSCODE_PORTABLE ? [path.join(env.VSCODE_PORTABLE, 'user-data')] : [];
  return [...portable, ...PRODUCTS.map((product) => path.join(appData, product))].map((dir) => path.join(dir, 'User'));
}

function searchRoot(dir: string, place: Place): LogRoot {
  const opensHere = (id: string): boolean =>
    workspaceFolders(path.join(dir, id)).some((folder) => isInWorkspace(folder, place));
  return {
    dir,
    owned: true,
    enters: ([id = '', child, deeper]) => (child === undefined ? opensHere(id) : child === CHATS && !deeper),
    isLog: (names) => names.length === 3 && isCurrentLog(path.join(dir, ...names)),
  };
}

/** `workspace.json` names one folder, or the `.code-workspace` file that lists several. */
function workspaceFolders(storage: string): string[] {
  const { folder, workspace } = readSettings(path.join(storage, 'workspace.json'));
  const listed = localPath(workspace).flatMap((file) =>
    list(readSettings(file).folders)
      .map(fields)
      .flatMap((entry) =>
        typeof entry.path === 'string' ? [path.resolve(file, '..', entry.path)] : localPath(entry.uri),
      ),
  );
  return [...localPath(folder), ...listed];
}

/** Empty for the address of a remote folder. */
function localPath(uri: unknown): string[] {
  try {
    return [fileURLToPath(text(uri) ?? '')];
  } catch {
    return [];
  }
}
