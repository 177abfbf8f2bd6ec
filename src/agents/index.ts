import type { Agent } from './agent';
import { claudeCode } from './claude-code';
import { cline } from './cline';
import { codex } from './codex';
import { copilotCli } from './copilot-cli';
import { geminiCli } from './gemini-cli';
import { vscodeChat } from './vscode-chat';

export const AGENTS: readonly Agent[] = [vscodeChat, claudeCode, codex, copilotCli, geminiCli, cline];
