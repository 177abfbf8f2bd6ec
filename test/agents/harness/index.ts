/**
 * The real agents, from their makers' packages, with an empty environment and a throwaway home, on a scripted model.
 *
 *   const agent = await startAgent('codex');                        // removed when the test ends
 *   await agent.readFiles(5);                                       // scripts the model: five reads, then an answer
 *   const { id, file } = await agent.run('Read the sources.');      // one turn, then the agent exits
 *   await agent.run('Go on.', id);                                  // resumes
 *   const session = await agent.open(id);                           // stays open until `session.close()`
 *   await session.send('Go on.');
 *   agent.model.requests.at(-1).promptTokens;
 *
 * In an editor test, pass `wires: AGENT_WIRES`, and call `agentIn` from `prepare` with the editor's sandbox and model.
 */
import { readdirSync } from 'node:fs';
import { appendFile, mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { AgentProcess } from '../../../src/summarize/agent-process';
import { writeFiles } from '../../editor/harness/sandbox';
import { sourceFile } from '../../editor/harness/scripts';
import { anthropicMessages } from '../../model/anthropic-messages';
import { chatCompletions } from '../../model/chat-completions';
import { openaiResponses } from '../../model/openai-responses';
import { type ModelRequest, type ModelServer, startModelServer } from '../../model/server';
import { type AgentId, asksForSummary, executableOf, KINDS } from './kinds';

export const AGENT_WIRES = [anthropicMessages, openaiResponses];
export const SUMMARY = 'The user asked for the sources to be read, and they were.';

export type RealAgent = Awaited<ReturnType<typeof agentIn>>;

interface Surroundings {
  home: string;
  workspace: string;
  model: ModelServer;
  /** Added to the agent's variables. */
  env?: Record<string, string>;
}

/** Configures an agent in folders and on a model that the caller owns. Call `closeAll` before removing them. */
export async function agentIn(id: AgentId, { home, workspace, model, env: extra }: Surroundings) {
  const kind = KINDS[id];
  const executable = await executableOf(kind);
  const { env: own, files = {} } = kind.configure(model.url);
  // The model server refuses to tunnel, so whatever an agent would fetch stays on this machine.
  const offline = { HTTPS_PROXY: model.url, NO_PROXY: '127.0.0.1' };
  const temp = join(home, 'tmp');
  await mkdir(temp, { recursive: true });
  await writeFiles(home, files);
  const env = { HOME: home, TMPDIR: temp, PATH: temp, SHELL: '/bin/sh', ...offline, ...own, ...extra };
  const processes: AgentProcess[] = [];
  let sourceCount = 0;

  const agent = {
    id,
    executable,
    home,
    workspace,
    model,
    /** All that the agent sees. It may be changed between runs. */
    env,
    /** What an editor's environment needs in order to start this agent. */
    ownEnv: own,
    /** For Manometer's readers. */
    place: { home, env, platform: process.platform, folders: [workspace] },
    readCall: kind.readCall,
    isSummaryRequest: (request: ModelRequest) => asksForSummary(kind, request),

    /** Has the model think and read `count` new files of about 1,500 tokens, one a round. Summary requests get `SUMMARY`. */
    async readFiles(count: number) {
      const seeds = Array.from({ length: count }, () => ++sourceCount);
      await writeFiles(workspace, Object.fromEntries(seeds.map((seed) => [`source-${seed}.ts`, sourceFile(seed)])));
      const paths = seeds.map((seed) => join(workspace, `source-${seed}.ts`));
      const unread = [...paths];
      model.script = (request) => {
        if (agent.isSummaryRequest(request)) return { text: `<summary>${SUMMARY}</summary>` };
        const file = request.tools.length > 0 && unread.shift();
        return file ? { reasoning: `Next comes ${file}.`, toolCalls: [kind.readCall(file)] } : { text: 'Done.' };
      };
      return paths;
    },

    /** Adds a line to Codex's `config.toml`. */
    configure: (line: string) => appendFile(join(home, '.codex/config.toml'), `${line}\n`),

    logOf(session: string) {
      const [folder, ending] = kind.logs;
      const paths = readdirSync(join(home, folder), { recursive: true, encoding: 'utf8' });
      const path = paths.find((path) => path.endsWith(ending(session)));
      if (!path) throw new Error(`${id} wrote no log for ${session}.`);
      return join(home, folder, path);
    },

    /** Starts the executable with arguments of your own. */
    start(args: string[]) {
      processes.push(new AgentProcess({ executable, cwd: workspace, env }, args));
      return processes.at(-1);
    },

    async open(resume?: string) {
      let started: AgentProcess;
      const start = (args: string[]) => (started = agent.start(args));
      return { ...(await kind.open(start, workspace, resume)), close: () => started.end() };
    },

    async run(prompt: string, resume?: string) {
      const session = await agent.open(resume);
      await session.send(prompt);
      await session.close();
      return { id: session.id, file: agent.logOf(session.id) };
    },

    closeAll: () => Promise.all(processes.map((started) => started.end())),
  };
  return agent;
}

/** An agent with folders and a model of its own, which last until the current test ends. */
export async function startAgent(id: AgentId, env?: Record<string, string>) {
  const root = await realpath(await mkdtemp(join(tmpdir(), 'manometer-')));
  const [home, workspace] = [join(root, 'home'), join(root, 'my workspace')];
  await mkdir(workspace);
  const model = await startModelServer([chatCompletions, ...AGENT_WIRES]);
  const agent = await agentIn(id, { home, workspace, model, env });
  onTestFinished(async () => {
    await model.close();
    await agent.closeAll();
    await rm(root, { recursive: true, force: true, maxRetries: 5 });
  });
  return agent;
}
