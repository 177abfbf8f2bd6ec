import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { isolatedNode, manometer } from './cli.mjs';
import { median } from './median.mjs';

const LEAST_TOKENS = 100_000;
const NEWEST_TOKENS = 10_000;
const TOKENIZER = path.resolve(import.meta.dirname, '../../dist/tokenizer.js');
const { countTokens } = createRequire(import.meta.url)(TOKENIZER);

/** What a row adds to the prompt, thinking aside, found without the product's readers. */
const BLOCKS_OF = {
  'claude-code': ({ type, message }) => {
    if (type !== 'user' && type !== 'assistant') return [];
    const blocks = typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content;
    return blocks
      .filter((block) => !block.type.endsWith('thinking'))
      .map((block) => ({
        isUsers: type === 'user' && block.type !== 'tool_result',
        content: block.text ?? block.content ?? block.input ?? block.source,
      }));
  },
  codex: ({ type, payload }) => {
    if (type !== 'response_item' || payload.type === 'reasoning') return [];
    const content = payload.content ?? payload.output ?? payload.arguments ?? payload.input;
    return [{ isUsers: payload.role === 'user', content }];
  },
};

const PROMPT_OF = {
  'claude-code': ({ message }) => {
    const usage = message?.usage ?? {};
    return usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
  },
  codex: ({ payload }) => payload?.info?.last_token_usage?.input_tokens,
};

function rowsIn(file) {
  return readFileSync(file, 'utf8')
    .split('\n')
    .flatMap((line) => {
      try {
        return JSON.parse(line);
      } catch {
        return [];
      }
    });
}

/** Each block carries the last prompt reported before it, and the sum of all rises so far: a prompt falls when reasoning leaves it. */
function blocksIn(file, agent) {
  let [promptTokens, grownTokens] = [0, 0];
  return rowsIn(file).flatMap((row) => {
    const reported = PROMPT_OF[agent](row) || promptTokens;
    grownTokens += Math.max(0, reported - promptTokens);
    promptTokens = reported;
    return BLOCKS_OF[agent](row).map((block) => ({ ...block, promptTokens, grownTokens }));
  });
}

function textOf(content) {
  if (Array.isArray(content)) return content.map((part) => part.text ?? '').join('\n');
  return typeof content === 'string' ? content : content?.data ? '' : JSON.stringify(content ?? '');
}

/** The provider's own reports say which blocks make up the newest 10,000 tokens. */
function checkIntact({ agent, file, tokens }, copyFile) {
  const [original, copy] = [blocksIn(file, agent), blocksIn(copyFile, agent)];
  const same = (a, b) => JSON.stringify(a?.content) === JSON.stringify(b?.content);
  const changed = original.findLastIndex((block, index) => !same(block, copy[index]));
  const intact = original.slice(changed + 1);
  const end = original.at(-1).grownTokens + tokens - original.at(-1).promptTokens;
  const usersOf = (blocks) => JSON.stringify(blocks.filter((block) => block.isUsers).map(({ content }) => content));
  return {
    users: usersOf(original) === usersOf(copy),
    newest: changed < 0 || end - original[changed].grownTokens >= NEWEST_TOKENS,
    intactTokens: intact.reduce((total, { content }) => total + countTokens(textOf(content)), 0),
  };
}

function timed(run) {
  const start = performance.now();
  return { result: run(), ms: performance.now() - start };
}

const percent = (share) => `${(100 * share).toFixed(1)}%`;

function trimOne(log, scratch) {
  const { result, ms } = timed(() => manometer(['trim', log.file], scratch)[0]);
  if (result.error) throw new Error(`${log.file}: ${result.error}`);
  const copyFile = result.path ?? log.file;
  const agrees = manometer(['status', copyFile], scratch)[0].tokens === result.after;
  return { freed: 1 - result.after / result.before, ms, agrees, ...checkIntact(log, copyFile) };
}

/** Runs the CLI's `trim` once on each log that ends over 100,000 tokens, into a throwaway home. */
export default async function trimBench({ logs, scratch }) {
  const rows = {};
  for (const agent of Object.keys(BLOCKS_OF)) {
    const files = logs.filter((log) => log.agent === agent).map(({ file }) => file);
    if (files.length === 0) continue;
    const large = manometer(['status', ...files], scratch).filter(({ tokens }) => tokens > LEAST_TOKENS);
    if (large.length === 0) continue;
    const trims = large.map((log) => trimOne(log, scratch));
    const [freed, times] = [trims.map((trim) => trim.freed), trims.map((trim) => trim.ms)];
    const passing = (check) => trims.filter((trim) => trim[check]).length;
    rows[agent] = {
      logs: trims.length,
      'median freed': percent(median(freed)),
      least: percent(Math.min(...freed)),
      most: percent(Math.max(...freed)),
      'median ms': Math.round(median(times)),
      'slowest ms': Math.round(Math.max(...times)),
      'user messages intact': passing('users'),
      'newest 10,000 intact': passing('newest'),
      'intact tail, median o200k': Math.round(median(trims.map((trim) => trim.intactTokens))),
      'status agrees': passing('agrees'),
    };
    if (['users', 'newest', 'agrees'].some((check) => passing(check) < trims.length)) process.exitCode = 1;
  }
  console.table(rows);
  const load = timed(() => isolatedNode(['-e', 'require(process.argv[1]).countTokens("a")', TOKENIZER], scratch));
  console.log(
    `Times are of the whole process. Starting Node and loading the tokenizer take ${Math.round(load.ms)} ms.`,
  );
}
