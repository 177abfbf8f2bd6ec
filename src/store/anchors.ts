import path from 'node:path';
import * as v from 'valibot';
import { type Anchor, retainAnchors } from '../engine/anchors';
import { readStored, type StoredFormat, writeStoredQuickly } from './stored-file';

const FILE = 'token-anchors.json';
const whole = v.pipe(v.number(), v.integer(), v.minValue(0));

const FORMAT: StoredFormat<Anchor[]> = {
  version: 1,
  schema: v.array(
    v.object({
      promptTokens: whole,
      model: v.optional(v.string()),
      callIndex: v.optional(whole),
      count: whole,
      digest: v.number(),
      overheadTokens: whole,
      turn: whole,
      reply: v.optional(v.object({ tokens: whole, end: whole })),
      reasoningTokens: v.optional(whole),
      sizedTokens: v.optional(whole),
    }),
  ),
};

export async function loadAnchors(sessionDir: string, onDamage?: (setAsideAs: string) => void): Promise<Anchor[]> {
  return (await readStored(path.join(sessionDir, FILE), FORMAT, onDamage)) ?? [];
}

/** Runs at each call of a managed session, and lost anchors are soon made anew. */
export async function saveAnchors(sessionDir: string, anchors: readonly Anchor[]): Promise<void> {
  writeStoredQuickly(path.join(sessionDir, FILE), FORMAT, retainAnchors(anchors));
}
