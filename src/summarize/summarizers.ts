import { claudeCodeSummarizer } from '../agents/claude-code/summarize';
import { codexSummarizer } from '../agents/codex/summarize';
import { copilotCliSummarizer } from '../agents/copilot-cli/summarize';
import { commandNamed } from './processes';
import type { Summarizer } from './summarizer';

export const SUMMARIZERS: Readonly<Record<string, Summarizer>> = {
  'claude-code': claudeCodeSummarizer,
  codex: codexSummarizer,
  'copilot-cli': copilotCliSummarizer,
  // Without its interface, Gemini CLI sends the command to the model as a prompt.
  'gemini-cli': { command: '/compress', commandTakesFocus: false, callsTwice: true, process: commandNamed('gemini') },
  cline: { command: '/compact', commandTakesFocus: false, process: commandNamed('\\.?cline') },
};
