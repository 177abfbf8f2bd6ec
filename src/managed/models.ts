import path from 'node:path';
import * as v from 'valibot';
import { MANAGED_INPUT_MULTIPLE, MANAGED_VENDOR } from '../agents/vscode-chat/limits';
import { type Budget, resolveBudget, type StatedLimits } from '../engine/budget';
import { type Settings, userLimits } from '../engine/settings';
import { readStored, type StoredFormat, writeStored } from '../store/stored-file';

/** The oldest version known to tell a provider which chat a request belongs to. */
const OLDEST_EDITOR = { major: 1, minor: 139 };
/** VS Code marks each forwarded call as the user's own, and GitHub may bill every tool round as a request. */
const GITHUB_HOSTED = /^(copilot|github|agent-host|claude-code$)/;

const tokens = v.pipe(v.number(), v.integer(), v.minValue(1));

export const ManagedModelSchema = v.object({
  vendor: v.string(),
  id: v.string(),
  name: v.string(),
  family: v.string(),
  version: v.string(),
  toolCalling: v.boolean(),
  imageInput: v.boolean(),
  contextWindow: tokens,
  maxOutput: tokens,
  /** The most that VS Code lets through to the model. */
  inputLimit: v.optional(tokens),
});

/** One of the user's models, and the limits that they gave it. */
export type ManagedModel = v.InferOutput<typeof ManagedModelSchema>;

const FILE = 'managed-models.json';
const FORMAT: StoredFormat<ManagedModel[]> = { version: 1, schema: v.array(ManagedModelSchema) };

export async function loadModels(storage: string, onDamage: (setAsideAs: string) => void): Promise<ManagedModel[]> {
  return (await readStored(path.join(storage, FILE), FORMAT, onDamage)) ?? [];
}

export function saveModels(storage: string, models: ManagedModel[]): Promise<void> {
  return writeStored(path.join(storage, FILE), FORMAT, models);
}

export function managedId({ vendor, id }: Pick<ManagedModel, 'vendor' | 'id'>): string {
  return `${vendor}/${id}`;
}

export function managedName({ name }: Pick<ManagedModel, 'name'>): string {
  return `${name} (Manometer)`;
}

export function canManage({ vendor }: Pick<ManagedModel, 'vendor'>): boolean {
  return vendor !== MANAGED_VENDOR && !GITHUB_HOSTED.test(vendor);
}

/** Undefined where this version of VS Code will do. */
export function editorProblem(version: string): string | undefined {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  if ((major - OLDEST_EDITOR.major || minor - OLDEST_EDITOR.minor) >= 0) return undefined;
  return `Managed models need VS Code ${OLDEST_EDITOR.major}.${OLDEST_EDITOR.minor} or later, and this is ${version}.`;
}

export function statedBy({ contextWindow, maxOutput, inputLimit }: ManagedModel): StatedLimits {
  return { contextWindow, maxOutput, inputLimit };
}

export function budgetOf(model: ManagedModel, settings: Settings): Budget {
  const budget = resolveBudget({ user: userLimits(settings, model.id), session: statedBy(model) });
  if (!budget) throw new Error(`The context window of ${model.name} is unknown.`);
  return budget;
}

/** Copilot measures the whole history against the limit that it is told, and would summarise before the ladder acts. */
export function advertisedLimits(
  model: ManagedModel,
  settings: Settings,
): { maxInputTokens: number; maxOutputTokens: number } {
  const { window, outputReserve } = budgetOf(model, settings);
  const input = Math.min(window.tokens - outputReserve.tokens, model.inputLimit ?? Number.POSITIVE_INFINITY);
  return { maxInputTokens: MANAGED_INPUT_MULTIPLE * input, maxOutputTokens: outputReserve.tokens };
}
