import { Fragment, type VNode } from 'preact';
import type { Budget, Figure } from '../src/engine/budget';
import { anchorSource, exactTokens, oneLine, plural, SOURCE_LABELS } from '../src/engine/format';
import type { Reading } from '../src/engine/reading';
import type { Session } from '../src/engine/session';
import { Button } from './toolkit';

type Row = readonly [label: string, value: string];

export function Diagnostics({ session: { key, reading, file } }: { readonly session: Session }): VNode {
  const rows: Row[] = [...anchorRows(reading), ...(reading.budget ? budgetRows(reading.budget) : [])];
  if (reading.agentCompactsAt) rows.push(['Agent compacts', sourced(reading.agentCompactsAt)]);
  if (file) rows.push(['Log', oneLine(file, 400)]);
  return (
    <details id="diagnostics">
      <summary>How this was measured</summary>
      <dl>
        {rows.map(([label, value]) => (
          <Fragment key={label}>
            <dt class="quiet">{label}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
      </dl>
      <div class="controls">
        <Button action={{ type: 'setModelLimits', key }}>Set Model Limits</Button>
        <Button action={{ type: 'showLog' }}>Show Log</Button>
      </div>
    </details>
  );
}

function anchorRows({ anchorTokens, tailTokens, tailEntries, skippedAnchors, overheadTokens, basis }: Reading): Row[] {
  const anchor =
    anchorTokens === undefined
      ? 'None, so the whole request is estimated'
      : `${exactTokens(anchorTokens)}, ${anchorSource({ basis })}`;
  return [
    ['Anchor', anchor],
    ['Tail', `${exactTokens(tailTokens)}, estimated from ${plural(tailEntries, 'item')}`],
    ['Anchors skipped', skippedAnchors > 0 ? `${skippedAnchors}, because what they covered has changed` : 'None'],
    ['Not logged', `${exactTokens(overheadTokens)} of fixed overhead in each request`],
  ];
}

function budgetRows({ window, outputReserve, safetyReserve, reservesShrunk, inputLimit, cappedByHost }: Budget): Row[] {
  const shrunk = reservesShrunk ? ', shrunk to fit' : '';
  return [
    ['Context window', sourced(window)],
    ['Output reserve', sourced(outputReserve) + shrunk],
    ['Safety reserve', sourced(safetyReserve) + shrunk],
    [
      'Input limit',
      `${exactTokens(inputLimit)}, ${cappedByHost ? "the host's own limit" : 'the window less both reserves'}`,
    ],
  ];
}

function sourced({ tokens, source }: Figure): string {
  return `${exactTokens(tokens)}, ${SOURCE_LABELS[source]}`;
}
