import { type CompactionEvent, savedPercent } from '../engine/events';
import {
  agentLabel,
  anchorSource,
  callsLeft,
  estimateMark,
  exactTokens,
  oneLine,
  SOURCE_LABELS,
  sessionTitle,
  THRESHOLD_LABELS,
} from '../engine/format';
import { pressurePercent, type Reading, thresholds } from '../engine/reading';
import type { Session } from '../engine/session';
import { colors } from './colors';
import { table } from './table';

const BAR_CELLS = 40;
const UNCONFIGURED = '  Layer 1 is unconfigured, because the max output is unknown: pass --max-output.';
const PAINT = { calm: colors.green, warning: colors.yellow, critical: colors.red };

export function statusText(session: Session): string {
  const { reading } = session;
  return [
    `${colors.bold(agentLabel(session))} · ${oneLine(reading.model ?? 'unknown model')} · ${sessionTitle(session)}`,
    colors.dim(oneLine(session.file ?? '', 2000)),
    '',
    `  ${bar(reading)}`,
    ...paragraph(table(figureRows(reading), 'lrl')),
    ...paragraph(reading.budget && reading.ladder.layer1 === 'unconfigured' ? [UNCONFIGURED] : []),
    ...paragraph(table(reading.events.map(eventRow), 'llrlrrl')),
  ].join('\n');
}

function paragraph(lines: readonly string[]): string[] {
  return lines.length > 0 ? ['', ...lines] : [];
}

function bar(reading: Reading): string {
  const tokens = estimateMark(reading) + exactTokens(reading.tokens);
  const { budget, forecast, level } = reading;
  if (!budget) return `${tokens} tokens. The window is unknown: pass --context-window.`;
  const filled = Math.min(BAR_CELLS, Math.round((BAR_CELLS * reading.tokens) / budget.inputLimit));
  const cells = PAINT[level]('█'.repeat(filled)) + colors.dim('░'.repeat(BAR_CELLS - filled));
  const left = forecast ? `, ${callsLeft(forecast).toLowerCase()} left` : '';
  return `${cells}  ${tokens} / ${exactTokens(budget.inputLimit)} (${pressurePercent(reading)}%)${left}`;
}

function figureRows(reading: Reading): string[][] {
  const { anchorTokens, tailTokens, budget, tokens } = reading;
  const row = (label: string, figure: number, note: string): string[] => [label, exactTokens(figure), colors.dim(note)];
  return [
    ...(anchorTokens === undefined
      ? []
      : [row('Anchor', anchorTokens, anchorSource(reading)), row('Tail', tailTokens, 'estimated')]),
    ...thresholds(reading).map((mark) =>
      row(THRESHOLD_LABELS[mark.name], mark.tokens, tokens >= mark.tokens ? 'passed' : ''),
    ),
    ...(budget ? [row('Context window', budget.window.tokens, SOURCE_LABELS[budget.window.source])] : []),
  ];
}

function eventRow(event: CompactionEvent): string[] {
  const { kind, by, inferred, trigger, outcome, before, after, measured } = event;
  return [
    inferred ? 'inferred' : kind,
    `by ${by}`,
    exactTokens(before),
    '→',
    (measured ? '' : '~') + exactTokens(after),
    `${savedPercent(event)}% saved`,
    colors.dim(outcome === 'done' ? (trigger ?? '') : outcome),
  ];
}
