import path from 'node:path';
import type { HookHost } from '../../hook/kinds';
import { claudeCode } from '.';
import { claudeHome } from './home';

export const claudeCodeHooks: HookHost = {
  agent: claudeCode,
  settingsFile: (place) => path.join(claudeHome(place), 'settings.json'),
  // With `args` there is no shell, which could be Git Bash or PowerShell.
  onWindows: (batchFile, args) => ({ command: 'cmd.exe', args: ['/d', '/c', batchFile, ...args] }),
  nextStep: 'A session that is open may need a restart.',
};
