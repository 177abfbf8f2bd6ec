// Rewrites src/engine/catalogue.json from pi-ai's model data. Usage: npm run catalogue [-- VERSION]
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { transform } from 'esbuild';
import { cached } from './lib/cache.mjs';
import { run } from './lib/run.mjs';

// Always name a version: on Node 20, npm would pick an old one that still supports it.
const VERSION = process.argv[2] ?? '1.12.0';
const PACKAGE = `@earendil-works/pi-ai@${VERSION}`;
const ENGINE = join(import.meta.dirname, '../src/engine');

/** A maker's word on its own models beats any reseller's. */
const MAKERS = {
  anthropic: /^claude/,
  openai: /^(gpt|o\d|chat)/,
  google: /^(gemini|gemma|deep-research)/,
  deepseek: /^deepseek/,
  meta: /^(muse|llama)/,
  minimax: /^minimax/,
  mistral: /stral/,
  moonshotai: /^kimi/,
  xai: /^grok/,
  xiaomi: /^mimo/,
  zai: /^glm/,
};
/** pi-ai drops a model once it is retired, but old sessions still name it. From the makers' documentation. */
const RETIRED = {
  'claude-3-5-haiku': [200_000, 8192],
  'claude-3-5-sonnet': [200_000, 8192],
  'claude-3-7-sonnet': [200_000, 64_000],
  'claude-opus-4': [200_000, 32_000],
  'claude-sonnet-4': [200_000, 64_000],
  'gemini-2-0-flash': [1_048_576, 8192],
  'gemini-3-pro': [1_048_576, 65_536],
  o1: [200_000, 100_000],
  o3: [200_000, 100_000],
  'o4-mini': [200_000, 100_000],
};
/** Routers, which stand for no one model. */
const NO_MODEL = /^(auto|free|default|fusion|v\d)$/;

async function readOffers() {
  const folder = await cached(`pi-ai-${VERSION}`, async (cwd) => {
    await run('npm', ['pack', PACKAGE], { cwd });
    await run('tar', ['-xzf', `earendil-works-pi-ai-${VERSION}.tgz`], { cwd });
  });
  const data = join(folder, 'package/dist/providers/data');
  const files = (await readdir(data)).filter((name) => !name.startsWith('.'));
  const providers = await Promise.all(files.map(async (name) => JSON.parse(await readFile(join(data, name), 'utf8'))));
  return providers
    .flatMap((apis) => Object.values(apis).flatMap(Object.entries))
    .filter(([name, model]) => name.startsWith('chat:') && model.contextWindow > 0 && model.maxTokens > 0)
    .map(([, model]) => model);
}

/** The maker's offer, or else the one with the median window. */
function limitsOf(key, offers) {
  const own = offers.filter(({ provider }) => MAKERS[provider]?.test(key));
  const sorted = (own.length > 0 ? own : offers).toSorted((a, b) => a.contextWindow - b.contextWindow);
  const { contextWindow, maxTokens } = sorted[(sorted.length - 1) >> 1];
  // A max output of the whole window only says that the answer has no cap of its own.
  return [contextWindow, maxTokens < contextWindow ? maxTokens : Math.floor(contextWindow / 4)];
}

const { code } = await transform(await readFile(join(ENGINE, 'model-key.ts'), 'utf8'), { loader: 'ts' });
const { modelKey } = await import(`data:text/javascript,${encodeURIComponent(code)}`);

const offersByKey = new Map();
for (const offer of await readOffers()) {
  const key = modelKey(offer.id);
  if (!NO_MODEL.test(key)) offersByKey.set(key, [...(offersByKey.get(key) ?? []), offer]);
}
const listed = Object.fromEntries([...offersByKey].map(([key, offers]) => [key, limitsOf(key, offers)]));
const lines = Object.entries({ ...RETIRED, ...listed })
  .map(([key, limits]) => `${JSON.stringify(key)}:${JSON.stringify(limits)}`)
  .sort();
const source = `Window and max output by model, from ${PACKAGE} (MIT, Mario Zechner). Run npm run catalogue to refresh.`;
await writeFile(join(ENGINE, 'catalogue.json'), `{"source":"${source}","models":{\n${lines.join(',\n')}\n}}\n`);
console.log(`${lines.length} models from ${PACKAGE}`);
