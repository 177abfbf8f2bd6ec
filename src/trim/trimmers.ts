import { claudeCodeTrimmer } from '../agents/claude-code/trim';
import { codexTrimmer } from '../agents/codex/trim';
import type { Session } from '../engine/session';
import type { Trimmer } from './trimmer';

export const TRIMMERS: Readonly<Record<string, Trimmer>> = { 'claude-code': claudeCodeTrimmer, codex: codexTrimmer };

export function canTrim({ mode, parentId, agent }: Session): boolean {
  return mode === 'watched' && !parentId && Object.hasOwn(TRIMMERS, agent);
}
