import type { VNode } from 'preact';
import type { PanelState } from '../src/editor/panel/protocol';
import { agentLabel, oneLine, sessionTitle } from '../src/engine/format';
import type { Session } from '../src/engine/session';
import { send } from './host';
import { Button } from './toolkit';

const MODES: Readonly<Record<Session['mode'], string>> = { watched: 'Watched', managed: 'Managed', demo: 'Demo' };

export function Header({ session, choices, pickedKey }: PanelState & { readonly session: Session }): VNode {
  return (
    <header>
      <div class="identity">
        <h1 title={sessionTitle(session)}>{sessionTitle(session)}</h1>
        <p class="quiet">
          <span class={`tag ${session.mode}`}>{MODES[session.mode]}</span>{' '}
          {session.mode === 'demo' ? 'Invented figures' : agentLabel(session)} ·{' '}
          {oneLine(session.reading.model ?? 'unknown model')}
        </p>
      </div>
      <div class="controls">
        <select
          aria-label="Session"
          value={pickedKey ?? ''}
          onChange={({ currentTarget }) => send({ type: 'pick', key: currentTarget.value || undefined })}
        >
          <option value="">Follow my latest session</option>
          {choices.map(({ key, label }) => (
            <option key={key} value={key}>
              {label}
            </option>
          ))}
        </select>
        {session.parentId === undefined && (
          <Button primary action={{ type: 'compact', key: session.key }}>
            Compact
          </Button>
        )}
      </div>
    </header>
  );
}
