import { join } from 'node:path';
import { CACHE, npmPackages } from '../../../scripts/lib/cache.mjs';
import type { AgentProcess } from '../../../src/summarize/agent-process';
import type { ModelRequest, Reply } from '../../model/server';

export interface Conversation {
  id: string;
  /** Resolves when the turn ends. */
  send(prompt: string): Promise<void>;
}

/** How to install, configure and drive one agent. */
export interface Kind {
  name: string;
  package: [name: string, version: string];
  /** The native program, below the package for this platform. */
  executable: string;
  /** The usual name of the executable. */
  command: string;
  /** Variables, and files below the home. */
  configure(url: string): { env: Record<string, string>; files?: Record<string, string> };
  /** Starts a session, or resumes one, and holds it open. */
  open(start: (args: string[]) => AgentProcess, cwd: string, resume?: string): Promise<Conversation>;
  /** The folder of its logs below the home, and how the path of a session's log ends. */
  logs: [folder: string, ending: (id: string) => string];
  /** A call of the agent's tool that prints a file. */
  readCall(file: string): NonNullable<Reply['toolCalls']>[number];
  summaryPrompt: RegExp;
}

const CPU = process.arch === 'arm64' ? 'aarch64' : 'x86_64';
const RUST_TARGET = `${CPU}-${process.platform === 'darwin' ? 'apple-darwin' : 'unknown-linux-musl'}`;
const cat = (file: string) => `/bin/cat '${file.replaceAll("'", `'\\''`)}'`;

const claudeCode: Kind = {
  name: 'claude-code',
  package: ['@anthropic-ai/claude-code', '2.1.358'],
  executable: 'claude',
  command: 'claude',
  configure: (url) => ({
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'dummy',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_ERROR_REPORTING: '1',
      DISABLE_AUTOUPDATER: '1',
    },
  }),
  async open(start, _cwd, resume) {
    const id = resume ?? crypto.randomUUID();
    const agent = start([
      ...['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'],
      ...['--permission-mode', 'default', '--allowedTools', 'Read', resume ? '--resume' : '--session-id', id],
    ]);
    return {
      id,
      async send(content) {
        agent.send({ type: 'user', message: { role: 'user', content } });
        const result = await agent.next(({ type }) => type === 'result');
        if (result.is_error) throw new Error(JSON.stringify(result));
      },
    };
  },
  logs: ['.claude/projects', (id) => `/${id}.jsonl`],
  readCall: (file) => ({ name: 'Read', input: { file_path: file } }),
  summaryPrompt: /create a detailed summary of/i,
};

const codex: Kind = {
  name: 'codex',
  package: ['@openai/codex', '0.177.4'],
  executable: `vendor/${RUST_TARGET}/bin/codex`,
  command: 'codex',
  configure: (url) => ({
    env: { SCRIPTED_KEY: 'dummy' },
    files: {
      '.codex/config.toml': [
        'model = "gpt-5.5"',
        'model_provider = "scripted"',
        'approval_policy = "never"',
        'sandbox_mode = "danger-full-access"',
        'check_for_update_on_startup = false',
        'analytics = { enabled = false }',
        'feedback = { enabled = false }',
        'features = { plugins = false, apps = false, shell_snapshot = false }',
        `model_providers.scripted = { name = "Scripted", base_url = "${url}/v1", wire_api = "responses", env_key = "SCRIPTED_KEY" }`,
        '',
      ].join('\n'),
    },
  }),
  async open(start, cwd, resume) {
    const agent = start(['app-server']);
    await agent.request('initialize', { clientInfo: { name: 'tests', version: '1' } });
    agent.send({ method: 'initialized' });
    const { thread } = await (resume
      ? agent.request('thread/resume', { threadId: resume, excludeTurns: true })
      : agent.request('thread/start', { cwd }));
    return {
      id: thread.id,
      async send(text) {
        // `/compact` is a command of Codex's interfaces, which make this call for it.
        if (text === '/compact') await agent.request('thread/compact/start', { threadId: thread.id });
        else await agent.request('turn/start', { threadId: thread.id, input: [{ type: 'text', text }] });
        const { params } = await agent.next(({ method }) => method === 'turn/completed');
        if (params.turn.error) throw new Error(JSON.stringify(params.turn.error));
      },
    };
  },
  logs: ['.codex/sessions', (id) => `${id}.jsonl`],
  readCall: (file) => ({ name: 'exec_command', input: { cmd: cat(file), login: false } }),
  summaryPrompt: /CONTEXT CHECKPOINT COMPACTION/,
};

const copilotCli: Kind = {
  name: 'copilot-cli',
  package: ['@github/copilot', '1.0.102'],
  executable: 'copilot',
  command: 'copilot',
  configure: (url) => ({
    env: {
      // It unpacks 230 MB on its first start.
      COPILOT_PKG_CACHE_HOME: join(CACHE, 'copilot-cli-unpacked'),
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_MODEL: 'gpt-4.1',
      COPILOT_PROVIDER_MAX_PROMPT_TOKENS: '128000',
    },
  }),
  async open(start, cwd, resume) {
    const agent = start(['--acp', '--allow-tool', 'read']);
    await agent.request('initialize', { protocolVersion: 1, clientCapabilities: {} });
    const where = { cwd, mcpServers: [] };
    const { sessionId = resume } = await (resume
      ? agent.request('session/load', { ...where, sessionId: resume })
      : agent.request('session/new', where));
    return {
      id: sessionId,
      async send(text) {
        await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
      },
    };
  },
  logs: ['.copilot/session-state', (id) => `${id}/events.jsonl`],
  readCall: (file) => ({ name: 'view', input: { path: file } }),
  summaryPrompt: /detailed summary of the conversation/i,
};

export const KINDS = { 'claude-code': claudeCode, codex, 'copilot-cli': copilotCli };
export type AgentId = keyof typeof KINDS;

/** Installs the agent from its maker's package on first use. */
export async function executableOf({ name, package: [npmName, version], executable }: Kind) {
  const folder = await npmPackages(name, { [npmName]: version });
  return join(folder, 'node_modules', `${npmName}-${process.platform}-${process.arch}`, executable);
}

export function asksForSummary({ summaryPrompt }: Kind, { messages }: ModelRequest) {
  return messages.slice(-2).some(({ role, text }) => role !== 'tool' && summaryPrompt.test(text));
}
