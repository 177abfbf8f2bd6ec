import path from 'node:path';
import { parse } from 'jsonc-parser';
import type { AgentRules } from '../../engine/budget';
import type { Place } from '../agent';
import { fields, share } from '../narrow';
import { recentSettings } from '../recent-settings';
import { geminiHome } from './roots';

const WINDOW = 1_048_576;
const GEMMA_WINDOW = 256_000;
const COMPACTS_AT = 0.5;

export function geminiRules(model: string | undefined, cwd: string | undefined, place: Place): AgentRules {
  const contextWindow = model?.startsWith('gemma-4') ? GEMMA_WINDOW : WINDOW;
  return {
    contextWindow,
    compactsAt() {
      const chosen = settingsFiles(cwd, place)
        .map((file) => share(fields(recentSettings(file, parse).model).compressionThreshold))
        .find(Boolean);
      return { tokens: Math.ceil(contextWindow * (chosen ?? COMPACTS_AT)), source: 'agent' };
    },
  };
}

/** The strongest first. */
function settingsFiles(cwd: string | undefined, place: Place): string[] {
  const { env, platform } = place;
  const systemFolders: Partial<Record<NodeJS.Platform, string>> = {
    darwin: '/Library/Application Support/GeminiCli',
    win32: 'C:\\ProgramData\\gemini-cli',
  };
  const system =
    env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || path.join(systemFolders[platform] ?? '/etc/gemini-cli', 'settings.json');
  return [
    system,
    ...(cwd ? [path.join(cwd, '.gemini', 'settings.json')] : []),
    path.join(geminiHome(place), 'settings.json'),
    env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || path.join(system, '../system-defaults.json'),
  ];
}
