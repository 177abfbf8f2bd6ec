import type { ModelRequest, Reply } from '../../model/server';

/** Whether Copilot is asking for a summary of the conversation, for `/compact` or by itself. */
export function isSummaryRequest({ messages }: ModelRequest) {
  return /summarize the conversation history|create a comprehensive, detailed summary/i.test(
    messages.at(-1)?.text ?? '',
  );
}

/** A call of Copilot's own file-reading tool. */
export function readFileCall(filePath: string): Reply {
  return { toolCalls: [{ name: 'read_file', input: { filePath, startLine: 1, endLine: 2000 } }] };
}

/** A source file of about 1,500 tokens, small enough that Copilot sends it whole. */
export function sourceFile(seed: number) {
  const line = (n: number) =>
    `export const value${seed}x${n} = combine(${(seed * 7919 + n * 104_729) % 9973}, 'part');`;
  return Array.from({ length: 100 }, (_, n) => line(n)).join('\n');
}
