import type { Anchor } from '../anchors';
import type { Budget } from '../budget';
import type { Estimate } from '../estimate';
import type { CompactionEvent } from '../events';
import type { Settings } from '../settings';
import type { SizeEntry } from '../sizing';
import type { Entry } from '../thread';
import type { Projected } from './projection';
import type { Archive } from './recall';
import type { LadderState } from './state';

export interface SummaryRequest {
  /** All of it goes in one user message, with no tools. It fits the input limit. */
  readonly prompt: string;
  readonly maxTokens: number;
}

export interface SummaryReply {
  readonly text: string;
  /** Prompt and answer together, where the provider reports them. */
  readonly spentTokens?: number;
}

export type Summarize = (request: SummaryRequest) => Promise<SummaryReply>;

/** What a session keeps from one request to the next. */
export interface Kept {
  readonly state: LadderState;
  readonly anchors: readonly Anchor[];
}

export interface LadderInputs extends Kept {
  /** The whole thread as the host sent it, system prompt included. */
  readonly entries: readonly Entry[];
  /** The tool definitions, and whatever else each request holds that no entry shows. */
  readonly toolTokens: number;
  readonly model: string | undefined;
  readonly budget: Budget;
  readonly settings: Settings;
  /** The index of the call that is about to be made. */
  readonly callIndex: number;
  readonly pins?: readonly string[];
  /** Letters and digits that start each reference, for a recall tool that must tell sessions apart. */
  readonly scope?: string;
  /** Absent while no summary may be made, as when another window holds the lease. */
  readonly summarize?: Summarize;
  readonly signal?: AbortSignal;
  /** Hears of each action when it starts (`running`) and when it ends. */
  readonly onEvent?: (event: CompactionEvent) => void;
  /** By characters, unless given. */
  readonly size?: SizeEntry;
  /** Known from the model's id, unless given. */
  readonly signedThinking?: boolean;
}

export interface LadderOutcome extends Kept {
  /** Empty once the signal is aborted. */
  readonly request: readonly Projected[];
  readonly estimate: Estimate;
  readonly overheadTokens: number;
  /** The events of this run, which are in the state too. */
  readonly events: readonly CompactionEvent[];
  /** Store these before the state, whose stubs point to them. */
  readonly archives: readonly Archive[];
  /** For the user: why nothing was done, or what needs their attention. */
  readonly notices: readonly string[];
  /** For the log channel: each decision with its inputs. Never message text. */
  readonly log: readonly string[];
  /** The anchor of this request, once the provider has reported its size. */
  readonly sent: Omit<Anchor, 'promptTokens'>;
}

/** No compaction can bring the request under the input limit. The message is for the user. */
export class CannotFitError extends Error {
  override readonly name = 'CannotFitError';
}
