import path from 'node:path';
import { parse } from 'jsonc-parser';
import type { AgentRules, StatedLimits } from '../../engine/budget';
import type { LogSource } from '../agent';
import { amount, type Fields, fields, text } from '../narrow';
import { recentSettings } from '../recent-settings';
import type { Chat } from './chat';

export const MANAGED_VENDOR = 'manometer';
/** A managed model states this many times its real input limit, so that Copilot leaves compaction to Manometer. */
export const MANAGED_INPUT_MULTIPLE = 8;

/** Copilot starts a summary at a random point between this share of its budget and 82%. */
const COMPACTS_AT = 0.78;
const SUMMARY_SETTING = 'github.copilot.chat.summarizeAgentConversationHistory';

export function isManaged(modelId: string | undefined): boolean {
  return modelId?.startsWith(`${MANAGED_VENDOR}/`) ?? false;
}

/** Undefined for "Auto", which stands for whichever model answered. */
export function modelName(modelId: string | undefined): string | undefined {
  const name = modelId?.split('/').at(-1);
  return name === 'auto' ? undefined : name;
}

export function nextModelId({ selectedModel, turns }: Chat): string | undefined {
  return text(selectedModel.identifier) ?? turns.at(-1)?.modelId;
}

export function statedLimits(chat: Chat): StatedLimits {
  const metadata = fields(chat.selectedModel.metadata);
  const maxInput = amount(metadata.maxInputTokens);
  const maxOutput = amount(metadata.maxOutputTokens);
  if (isManaged(nextModelId(chat))) {
    return { inputLimit: maxInput && Math.ceil(maxInput / MANAGED_INPUT_MULTIPLE), maxOutput };
  }
  const contextSize = chosenContextSize(chat, metadata);
  if (contextSize && contextSize < (maxInput ?? Number.POSITIVE_INFINITY))
    return { inputLimit: contextSize, maxOutput };
  return { inputLimit: maxInput, maxOutput, contextWindow: amount(metadata.maxContextWindowTokens) };
}

function chosenContextSize(chat: Chat, metadata: Fields): number | undefined {
  const turn = chat.turns.at(-1);
  return (
    amount(fields(chat.selectedModel.modelConfiguration).contextSize) ??
    (turn?.modelId === nextModelId(chat) ? turn?.contextSize : undefined) ??
    amount(fields(fields(fields(metadata.configurationSchema).properties).contextSize).default)
  );
}

export function copilotRules(chat: Chat, { inputLimit }: StatedLimits, source: LogSource): AgentRules {
  if (!inputLimit || isManaged(nextModelId(chat))) return {};
  return {
    compactsAt() {
      const settings = editorSettings(source);
      if (settings[`${SUMMARY_SETTING}.enabled`] === false) return undefined;
      // The threshold is a share of the input limit up to 1, and a number of tokens from 100.
      const threshold = settings[`${SUMMARY_SETTING}Threshold`];
      const isValid = typeof threshold === 'number' && threshold > 0 && (threshold <= 1 || threshold >= 100);
      const budget = isValid ? Math.min(inputLimit, threshold <= 1 ? threshold * inputLimit : threshold) : inputLimit;
      return { tokens: Math.ceil(budget * COMPACTS_AT), source: 'agent' };
    },
  };
}

/** The profile's settings, under those of a workspace that has one folder. */
function editorSettings({ file, place: { editor, folders } }: LogSource): Fields {
  const profile = editor ? path.join(editor.globalStorage, '../..') : path.join(file, '../../../..');
  const folder = folders.length === 1 ? folders[0] : undefined;
  return {
    ...recentSettings(path.join(profile, 'settings.json'), parse),
    ...(folder && recentSettings(path.join(folder, '.vscode', 'settings.json'), parse)),
  };
}
