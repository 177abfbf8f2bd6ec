import { type Apportioned, isGuess, type SizedEntry, total } from './apportion';
import { oneLine, plural } from './format';
import { pairCalls } from './layers/rounds';
import { targetOf } from './layers/target';
import type { CallEntry, Entry } from './thread';

export type PartName =
  | 'overhead'
  | 'results'
  | 'arguments'
  | 'thinking'
  | 'user'
  | 'assistant'
  | 'injected'
  | 'summary'
  | 'images'
  | 'unlogged';

export interface Share {
  readonly name: string;
  readonly tokens: number;
}

export interface Part extends Share {
  readonly name: PartName;
}

export interface Item {
  readonly entryId: string;
  readonly kind: Entry['kind'];
  readonly tool?: string;
  /** What a call was aimed at, or how a text begins. */
  readonly about: string;
  readonly tokens: number;
}

/** Every list is heaviest first. */
export interface Breakdown {
  /** They add up to the reading. Empty parts are left out. */
  readonly parts: readonly Part[];
  /** They add up to the part `results`. */
  readonly tools: readonly Share[];
  readonly heaviest: readonly Item[];
}

const PART_OF: Readonly<Record<Entry['kind'], PartName>> = {
  system: 'overhead',
  result: 'results',
  call: 'arguments',
  thinking: 'thinking',
  user: 'user',
  assistant: 'assistant',
  injected: 'injected',
  summary: 'summary',
};
const NAMED_TOOLS = 5;
const HEAVIEST_ITEMS = 10;
const UNKNOWN_TOOL = 'unknown tool';

export function breakDown(
  { overheadTokens, unloggedTokens, entries }: Apportioned,
  size: (entry: Entry) => number,
): Breakdown {
  const pairs = pairCalls(entries.map(({ entry }) => entry));
  const parts = new Map<PartName, number>([
    ['overhead', overheadTokens],
    ['unlogged', unloggedTokens],
  ]);
  const tools = new Map<string, number>();
  const heaviest: (SizedEntry & { readonly call?: CallEntry })[] = [];

  for (const [index, { entry, tokens }] of entries.entries()) {
    if (entry.kind === 'injected' && isGuess(entry)) {
      add(parts, 'unlogged', tokens);
      continue;
    }
    const origin = entries[pairs.get(index) ?? index]?.entry;
    const call = origin?.kind === 'call' ? origin : undefined;
    const textTokens = entry.images?.length
      ? Math.round((tokens * size({ ...entry, images: [] })) / (size(entry) || 1))
      : tokens;
    add(parts, PART_OF[entry.kind], textTokens);
    add(parts, 'images', tokens - textTokens);
    if (entry.kind === 'result') add(tools, call?.tool ?? UNKNOWN_TOOL, textTokens);
    if (tokens > (heaviest[HEAVIEST_ITEMS - 1]?.tokens ?? 0)) {
      heaviest.push({ entry, tokens, call });
      heaviest.sort(byWeight).splice(HEAVIEST_ITEMS);
    }
  }
  return {
    parts: ranked(parts),
    tools: withRestFolded(ranked(tools)),
    heaviest: heaviest.map(({ entry, tokens, call }) => ({
      entryId: entry.id,
      kind: entry.kind,
      tool: call && oneLine(call.tool),
      about: call ? aimOf(call) : oneLine(entry.text, 200),
      tokens,
    })),
  };
}

/** A file's name comes before its folder, because a narrow panel cuts off the end. */
function aimOf(call: CallEntry): string {
  const { label, path } = targetOf(call);
  const cut = label === path ? Math.max(label.lastIndexOf('/'), label.lastIndexOf('\\')) : -1;
  return cut > 0 && cut < label.length - 1 ? `${label.slice(cut + 1)} · ${label.slice(0, cut)}` : label;
}

function add<Name>(sums: Map<Name, number>, name: Name, tokens: number): void {
  sums.set(name, (sums.get(name) ?? 0) + tokens);
}

function byWeight(a: { readonly tokens: number }, b: { readonly tokens: number }): number {
  return b.tokens - a.tokens;
}

function ranked<Name>(sums: ReadonlyMap<Name, number>): { name: Name; tokens: number }[] {
  return [...sums].flatMap(([name, tokens]) => (tokens > 0 ? [{ name, tokens }] : [])).sort(byWeight);
}

function withRestFolded(tools: readonly Share[]): Share[] {
  const rest = tools.length > NAMED_TOOLS + 1 ? tools.slice(NAMED_TOOLS) : [];
  const named = tools.slice(0, tools.length - rest.length).map(({ name, tokens }) => ({ name: oneLine(name), tokens }));
  return rest.length > 0 ? [...named, { name: plural(rest.length, 'other tool'), tokens: total(rest) }] : named;
}
