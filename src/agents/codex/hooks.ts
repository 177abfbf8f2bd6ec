import path from 'node:path';
import type { HookHost } from '../../hook/kinds';
import { fields } from '../narrow';
import { codex } from '.';
import { codexHome } from './home';

export const codexHooks: HookHost = {
  agent: codex,
  settingsFile: (place) => path.join(codexHome(place), 'hooks.json'),
  // This form means the same to PowerShell and to cmd.
  onWindows: (batchFile, args) => ({ command: `cmd /d /c "${batchFile}" ${args.join(' ')}` }),
  // Codex puts that text between a call and its result, and a strict provider then refuses the whole history.
  avoids: ['PostToolUse'],
  nextStep: 'Codex skips new hooks until you trust them: review them with /hooks in Codex.',
  alone: (row) =>
    row.type === 'session_meta' ? { ...row, payload: { ...fields(row.payload), history_base: null } } : row,
};
