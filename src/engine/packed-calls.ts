import type { Call } from './thread';

/**
 * Calls as one buffer, which passes through the extension host in a copy. Thousands of objects would hold its thread
 * while they are cloned from the worker and serialized for the page.
 */
export type PackedCalls = Float64Array;

const FIELDS = 3;

export function packCalls(calls: readonly Call[]): PackedCalls {
  const packed = new Float64Array(calls.length * FIELDS);
  for (const [i, { index, promptTokens, at = Number.NaN }] of calls.entries())
    packed.set([index, promptTokens, at], i * FIELDS);
  return packed;
}

export function unpackCalls(packed: PackedCalls): Call[] {
  return Array.from({ length: packed.length / FIELDS }, (_, i) => {
    const [index = 0, promptTokens = 0, at] = packed.subarray(i * FIELDS);
    return { index, promptTokens, at: Number.isNaN(at) ? undefined : at };
  });
}
