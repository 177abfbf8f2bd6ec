import path from 'node:path';
import type { LogRoot, Place } from '../agent';

const SLUG_CHARACTERS = 200;

export function claudeHome({ env, home }: Place): string {
  return env.CLAUDE_CONFIG_DIR || path.join(home, '.claude');
}

/** The name of the folder under `projects` that holds the sessions started in `cwd`. */
export function slugOf(cwd: string): string {
  const slug = dashed(cwd);
  if (slug.length <= SLUG_CHARACTERS) return slug;
  let hash = 0;
  for (let i = 0; i < cwd.length; i++) hash = (Math.imul(hash, 31) + cwd.charCodeAt(i)) | 0;
  return `${slug.slice(0, SLUG_CHARACTERS)}-${Math.abs(hash).toString(36)}`;
}

function dashed(cwd: string): string {
  return cwd.replace(/[^A-Za-z0-9]/g, '-');
}

/** A slug only rules folders out. It is lossy, so the `cwd` in a log decides whether it belongs. */
export function roots(place: Place): LogRoot[] {
  const stems = place.folders
    .flatMap((folder) => [folder.normalize('NFC'), folder.normalize('NFD')])
    .map((folder) => dashed(folder).slice(0, SLUG_CHARACTERS).toLowerCase());
  const mayBelong = (slug: string): boolean =>
    slug === place.env.CLAUDE_CODE_PROJECT_DIR_NAME || stems.some((stem) => slug.toLowerCase().startsWith(stem));
  return [
    {
      dir: path.join(claudeHome(place), 'projects'),
      enters: ([slug = '', , kind = 'subagents', below]) =>
        mayBelong(slug) && kind === 'subagents' && below !== 'model-calls',
      isLog: (names) => (names.length === 2 ? /\.jsonl$/ : /^agent-.*\.jsonl$/).test(names.at(-1) ?? ''),
    },
  ];
}
