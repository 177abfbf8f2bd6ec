import type { LadderInputs, LadderOutcome } from '../engine/layers/contract';
import { afterOverflow, runLadder } from '../engine/layers/run';
import { EMPTY_STATE } from '../engine/layers/state';
import type { Environment } from './environment';
import { hostSummaryKind } from './host-summary';
import { identify } from './identify';
import { budgetOf } from './models';
import type { ManagedSession, Prepared } from './session';
import type { Incoming } from './thread';

/** Nothing of a side request is stored or sent again, so it is cut only to fit. */
const LATE_RUNGS = { evictAt: 0.8, truncateAt: 0.85, summarizeAt: 0.9 };
/** No thread has this scope, so its references lead nowhere rather than to something else. */
const NO_SCOPE = 'none';

/**
 * A request that is no call of a thread: a title, a commit message, the host's own summary. Its sender was told the
 * advertised limit, so it must be made to fit too. One that retells a session starts from that session's projection.
 */
export async function prepareSideRequest(
  { model, blocks, toolTokens }: Incoming,
  retold: ManagedSession | undefined,
  environment: Environment,
): Promise<Prepared> {
  const settings = environment.settings();
  const own = retold?.thread && retold.ledger.inputs(retold.thread);
  const entries = identify(
    blocks.map(({ entry }) => entry),
    own?.entries ?? [],
  );
  const inputs: LadderInputs = {
    state: EMPTY_STATE,
    anchors: [],
    callIndex: 0,
    ...own,
    entries,
    toolTokens,
    model: model.id,
    budget: budgetOf(model, settings),
    settings: { ...settings, ...LATE_RUNGS },
    scope: NO_SCOPE,
  };
  const prepared = (outcome: LadderOutcome): Prepared => {
    if (outcome.events.length > 0) for (const line of outcome.log) environment.log('info', `side request: ${line}`);
    return {
      outcome,
      shrink: async () => {
        const smaller = afterOverflow({ ...inputs, state: outcome.state, anchors: outcome.anchors });
        return smaller.events.length > 0 ? prepared(smaller) : undefined;
      },
      finish: async ({ promptTokens, text }) => {
        environment.log('info', `side request reported ${promptTokens ?? 'no'} prompt tokens (${model.id})`);
        if (text.trim() && hostSummaryKind(blocks) === 'blocking') await retold?.noteHostSummary(text);
      },
    };
  };
  return prepared(await runLadder(inputs));
}
