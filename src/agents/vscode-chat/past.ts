import type { Recorder } from '../../engine/recorder';
import { titleFrom } from '../narrow';
import { promptTokensOf, type Turn } from './chat';
import { recordTurn } from './turn';

/** A thread, and the opening turns of a chat that made it. */
interface Prefix {
  readonly thread: Recorder;
  readonly turns: Turn[];
}

/** Undoing the last turn makes the one before it the last, however large they are. */
const LEAST_WHOLE_TURNS = 2;
/** Counted for each turn beside its text, so that the whole turns are also few. */
const TURN_CHARACTERS = 20_000;
const NO_RESPONSE: Turn['response'] = [];

/** Records the turns before a chat's last, which is the only one that an append changes. */
export class Past {
  /** The oldest turns, whose text is left in this thread alone. */
  readonly #closed: Prefix;
  /** Goes on from there. An undo starts it over. */
  #settled: Prefix | undefined;

  constructor(thread: Recorder) {
    this.#closed = { thread, turns: [] };
  }

  /** Takes the text out of the turns that lie more than `characters` before the end. */
  close(turns: Turn[], characters: number): void {
    const closed = this.#closed;
    let held = 0;
    const lastToClose = turns.findLastIndex((turn, i) => {
      held += charactersOf(turn);
      return held > characters && i < turns.length - LEAST_WHOLE_TURNS;
    });
    for (const turn of turns.slice(closed.turns.length, lastToClose + 1)) {
      const index = closed.turns.length;
      recordTurn(closed.thread, turn, index, false);
      turns[index] = withoutText(turn, index);
      closed.turns.push(turns[index]);
      this.#settled = undefined;
    }
  }

  /** False once one of the turns that have lost their text was changed or undone. */
  canRecord(turns: readonly Turn[]): boolean {
    return opens(this.#closed, turns);
  }

  /** A thread of these turns, for the caller to go on with. */
  record(turns: readonly Turn[]): Recorder {
    if (!this.#settled || !opens(this.#settled, turns)) {
      this.#settled = { thread: this.#closed.thread.fork(), turns: [...this.#closed.turns] };
    }
    const settled = this.#settled;
    for (const turn of turns.slice(settled.turns.length)) {
      recordTurn(settled.thread, turn, settled.turns.length, false);
      settled.turns.push(turn);
    }
    return settled.thread.fork();
  }
}

function opens(prefix: Prefix, turns: readonly Turn[]): boolean {
  return prefix.turns.every((turn, i) => turn === turns[i]);
}

function charactersOf({ message, response, result }: Turn): number {
  const rounds = result?.rounds.flatMap(({ answer, results }) => [...answer, ...results]) ?? [];
  const parts = [
    ...response,
    ...rounds,
    ...(result ? [result.globalContext, result.message, ...result.summaries] : []),
  ];
  return parts.reduce((total, { text }) => total + text.length, TURN_CHARACTERS + message.length);
}

/** Keeps what the facts of a chat are taken from. */
function withoutText(turn: Turn, index: number): Turn {
  const { modelId, isUndone } = turn;
  const message = (index === 0 && titleFrom(turn.message)) || '';
  return { message, modelId, isUndone, promptTokens: promptTokensOf(turn), response: NO_RESPONSE };
}
