import type { VNode } from 'preact';
import type { PanelState } from '../src/editor/panel/protocol';
import { Breakdown, Heaviest } from './breakdown';
import { Diagnostics } from './diagnostics';
import { Events } from './events';
import { Gauge } from './gauge';
import { Header } from './header';
import { Ladder } from './ladder';
import { Empty, Notices } from './notices';
import { Timeline } from './timeline';
import { Spinner } from './toolkit';

export function Panel(state: PanelState): VNode {
  const { session, detail, detailProblem } = state;
  if (!session) return <Empty {...state} />;
  return (
    <>
      <Header {...state} session={session} />
      <Notices {...state} />
      <div class="sections" key={session.key}>
        <Gauge session={session} />
        <div class="pair">
          <Ladder session={session} evictFrees={detail?.evictFrees} canTrim={state.canTrim} />
          {detail && <Timeline reading={session.reading} packedCalls={detail.calls} />}
        </div>
        {detail && (
          <div class="pair">
            <Breakdown detail={detail} />
            <Heaviest session={session} items={detail.heaviest} />
          </div>
        )}
        {!detail && !detailProblem && (
          <p class="busy quiet" role="status">
            <Spinner /> Reading the session…
          </p>
        )}
        <Events session={session} />
        <Diagnostics session={session} />
      </div>
    </>
  );
}
