import { Tiktoken } from 'js-tiktoken/lite';
import o200k from 'js-tiktoken/ranks/o200k_base';
import type { Message, Prompt } from './server';

const MESSAGE_FRAME_TOKENS = 4;

let tokenizer: Tiktoken | undefined;
const counted = new Map<string, number>();

/** Remembers each text, because every request repeats the whole history. */
export function countText(text: string) {
  let tokens = counted.get(text);
  if (tokens === undefined) {
    tokenizer ??= new Tiktoken(o200k);
    tokens = tokenizer.encode(text, [], []).length;
    counted.set(text, tokens);
  }
  return tokens;
}

function messageTexts({ text, reasoning = '', toolCalls = [] }: Message) {
  return [text, reasoning, ...toolCalls.map((call) => call.name + JSON.stringify(call.input))];
}

export function countPrompt({ messages, tools }: Prompt) {
  const texts = [...tools.map((tool) => JSON.stringify(tool)), ...messages.flatMap(messageTexts)];
  return texts.reduce((sum, text) => sum + countText(text), messages.length * MESSAGE_FRAME_TOKENS);
}
