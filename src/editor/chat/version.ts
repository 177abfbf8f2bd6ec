import * as vscode from 'vscode';

/** The oldest VS Code that is known to have each feature. The commands behind them are not part of the API. */
const SINCE = {
  /** Older versions ignore the path given to the export command, and open a dialog. */
  silentExport: '1.109',
  /** Older versions may send a query by typing it over the user's draft. */
  preserveInput: '1.139',
};

export function supports(feature: keyof typeof SINCE): boolean {
  return vscode.version.localeCompare(SINCE[feature], 'en', { numeric: true }) >= 0;
}
