export type Source = 'user' | 'session' | 'agent' | 'catalogue' | 'inferred' | 'default';

export interface Figure {
  readonly tokens: number;
  readonly source: Source;
}

export interface ModelLimits {
  readonly contextWindow?: number;
  readonly maxOutput?: number;
}

export interface StatedLimits extends ModelLimits {
  /** The largest prompt that the host accepts. The output is already taken off. */
  readonly inputLimit?: number;
}

/** What an agent is known to do with the session's model, given its own settings. */
export interface AgentRules {
  readonly contextWindow?: number;
  /** The windows to move up to, ascending, when a prompt proves the presumed one wrong. */
  readonly plausibleWindows?: readonly number[];
  /** Where the agent compacts by itself. Undefined where it never does, or nobody knows. */
  compactsAt?(budget: Budget): Figure | undefined;
}

export interface BudgetInputs {
  readonly user?: ModelLimits;
  readonly session?: StatedLimits;
  readonly agent?: AgentRules;
  readonly catalogue?: ModelLimits;
  /** The largest prompt reported for this model. */
  readonly peakTokens?: number;
}

export interface Budget {
  readonly window: Figure;
  /** Its source is `default` exactly when the model's max output is unknown. */
  readonly outputReserve: Figure;
  readonly safetyReserve: Figure;
  /** Both reserves were scaled down to take half the window. */
  readonly reservesShrunk: boolean;
  readonly inputLimit: number;
  /** The host's own input limit is lower than the arithmetic gives, and stands in its place. */
  readonly cappedByHost: boolean;
}

/** The default, and the most that a catalogue's figure reserves. */
export const OUTPUT_RESERVE_TOKENS = 16_000;
const SAFETY_RESERVE_TOKENS = 10_000;
const PLAUSIBLE_WINDOWS = [32_768, 65_536, 128_000, 200_000, 400_000];
const MILLION = 1_000_000;

/** Undefined when no source knows the window. */
export function resolveBudget(inputs: BudgetInputs): Budget | undefined {
  const output = outputReserve(inputs);
  const window = contextWindow(inputs, output.tokens);
  if (!window) return undefined;

  const wanted = output.tokens + SAFETY_RESERVE_TOKENS;
  const reserved = Math.min(wanted, Math.floor(window.tokens / 2));
  const outputTokens = Math.round((output.tokens * reserved) / wanted);
  const hostLimit = inputs.session?.inputLimit ?? Number.POSITIVE_INFINITY;
  return {
    window,
    outputReserve: { tokens: outputTokens, source: output.source },
    safetyReserve: { tokens: reserved - outputTokens, source: 'default' },
    reservesShrunk: reserved < wanted,
    inputLimit: Math.min(window.tokens - reserved, hostLimit),
    cappedByHost: hostLimit < window.tokens - reserved,
  };
}

function outputReserve({ user, session, catalogue }: BudgetInputs): Figure {
  if (user?.maxOutput) return { tokens: user.maxOutput, source: 'user' };
  if (session?.maxOutput) return { tokens: session.maxOutput, source: 'session' };
  // A catalogue gives the model's ceiling, which is far more than an agent asks for.
  if (catalogue?.maxOutput)
    return { tokens: Math.min(catalogue.maxOutput, OUTPUT_RESERVE_TOKENS), source: 'catalogue' };
  return { tokens: OUTPUT_RESERVE_TOKENS, source: 'default' };
}

function contextWindow(inputs: BudgetInputs, outputTokens: number): Figure | undefined {
  const { user, session, agent, catalogue, peakTokens = 0 } = inputs;
  if (user?.contextWindow) return { tokens: user.contextWindow, source: 'user' };
  if (session?.contextWindow) return { tokens: session.contextWindow, source: 'session' };
  if (session?.inputLimit)
    return { tokens: session.inputLimit + (session.maxOutput ?? outputTokens), source: 'session' };

  const presumed = agent?.contextWindow ?? catalogue?.contextWindow;
  if (!presumed) return undefined;
  if (peakTokens <= presumed) return { tokens: presumed, source: agent?.contextWindow ? 'agent' : 'catalogue' };
  const plausible = (agent?.plausibleWindows ?? PLAUSIBLE_WINDOWS).find((size) => size >= peakTokens);
  return { tokens: plausible ?? Math.ceil(peakTokens / MILLION) * MILLION, source: 'inferred' };
}
