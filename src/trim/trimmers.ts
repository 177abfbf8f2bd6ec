import { claudeCodeTrimmer } from '../agents/claude-code/trim';
import { codexTrimmer } from '../agents/codex/trim';
import type { Trimmer } from './trimmer';

export const TRIMMERS: Readonly<Record<string, Trimmer>> = { 'claude-code': claudeCodeTrimmer, codex: codexTrimmer };
