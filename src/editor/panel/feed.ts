import { setTimeout as sleep } from 'node:timers/promises';
import type { Detail } from '../../engine/detail';
import type { Session } from '../../engine/session';
import { causeOf } from '../../errors';
import type { PanelState } from './protocol';

export type Shown = Pick<PanelState, 'session' | 'detail' | 'detailProblem'>;

export interface FeedEnds {
  /** Undefined too while the panel is hidden. */
  wanted(): Session | undefined;
  readDetail(key: string): Promise<Detail | undefined>;
  onChange(): void;
}

/** Leaves the worker to the logs for a moment, however fast a session changes. */
const REST_MS = 100;

/** Pairs the wanted session with its own detail. It has one question open for that session, and drops late answers. */
export class Feed {
  shown: Shown = {};

  readonly #ends: FeedEnds;
  /** Identifies the loop that may still show its answers. */
  #following: { readonly key: string } | undefined;
  #described: Session | undefined;

  constructor(ends: FeedEnds) {
    this.#ends = ends;
  }

  /** Another session shows at once, without detail. A newer reading of the same one waits for its detail. */
  refresh(): void {
    const session = this.#ends.wanted();
    if (session?.key !== this.shown.session?.key) {
      this.shown = { session };
      this.#following = undefined;
      this.#described = undefined;
    }
    if (session && !this.#following) void this.#follow(session.key);
  }

  async #follow(key: string): Promise<void> {
    const following = { key };
    this.#following = following;
    while (this.#following === following) {
      const session = this.#ends.wanted();
      if (session?.key !== key || session === this.#described) {
        this.#following = undefined;
        return;
      }
      const answer = await this.#ends.readDetail(key).then(
        (detail) => ({ detail, detailProblem: detail ? undefined : 'the session has no text to read' }),
        (error: unknown) => ({ detail: this.shown.detail, detailProblem: causeOf(error) }),
      );
      if (this.#following !== following) return;
      this.#described = session;
      this.shown = { session, ...answer };
      this.#ends.onChange();
      await sleep(REST_MS);
    }
  }
}
