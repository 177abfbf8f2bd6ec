import * as vscode from 'vscode';
import type { Budget } from '../engine/budget';
import {
  agentLabel,
  anchorSource,
  callsLeft,
  exactTokens,
  oneLine,
  SOURCE_LABELS,
  sessionTitle,
  THRESHOLD_LABELS,
} from '../engine/format';
import { type Reading, thresholds } from '../engine/reading';
import type { Session } from '../engine/session';

type Row = readonly [label: string, tokens: string, note?: string];

const LINKS = {
  'manometer.compact': 'Compact',
  'manometer.showPanel': 'Panel',
  'manometer.pickSession': 'Pick Session',
  'manometer.setModelLimits': 'Set Model Limits',
  'manometer.showDemo': 'Show Demo',
};

export function quietTooltip(): vscode.MarkdownString {
  return markdown(['**Manometer**', 'No agent session in this workspace yet.', link('manometer.showDemo')]);
}

export function sessionTooltip(session: Session): vscode.MarkdownString {
  const { reading, key } = session;
  const rows = [...requestRows(reading), ...(reading.budget ? budgetRows(reading.budget) : []), ...markRows(reading)];
  return markdown([
    `**${agentLabel(session)}** · ${literal(reading.model ?? 'unknown model')} · ${literal(sessionTitle(session))}`,
    [
      '| | Tokens | |',
      '|:--|--:|:--|',
      ...rows.map(([label, tokens, note]) => `| ${label} | ${tokens} | &nbsp; ${note ?? ''} |`),
    ].join('\n'),
    ...notes(session),
    [
      link('manometer.compact', key),
      link('manometer.showPanel'),
      link('manometer.pickSession'),
      link('manometer.setModelLimits', key),
    ].join(' · '),
  ]);
}

function requestRows({ tokens, anchorTokens, tailTokens, basis }: Reading): Row[] {
  const total: Row = ['**Next request**', `**${exactTokens(tokens)}**`, basis];
  if (anchorTokens === undefined) return [total];
  return [
    ['Anchor', exactTokens(anchorTokens), anchorSource({ basis })],
    [`${tailTokens < 0 ? '−' : '\\+'} Tail`, exactTokens(Math.abs(tailTokens)), 'since then'],
    total,
  ];
}

function budgetRows({ window, outputReserve, safetyReserve, reservesShrunk, inputLimit, cappedByHost }: Budget): Row[] {
  const shrunk = reservesShrunk ? ', shrunk to fit' : '';
  return [
    ['Context window', exactTokens(window.tokens), SOURCE_LABELS[window.source]],
    ['− Output reserve', exactTokens(outputReserve.tokens), SOURCE_LABELS[outputReserve.source] + shrunk],
    ['− Safety reserve', exactTokens(safetyReserve.tokens), SOURCE_LABELS[safetyReserve.source] + shrunk],
    ['**Input limit**', `**${exactTokens(inputLimit)}**`, cappedByHost ? "the host's own limit, which is lower" : ''],
  ];
}

function markRows(reading: Reading): Row[] {
  return thresholds(reading)
    .filter(({ name }) => name !== 'limit')
    .map(({ name, tokens }) => {
      const source =
        name === 'agent' && reading.agentCompactsAt ? SOURCE_LABELS[reading.agentCompactsAt.source] : 'rung';
      return [THRESHOLD_LABELS[name], exactTokens(tokens), reading.tokens >= tokens ? `${source}, passed` : source];
    });
}

function notes({ reading, mode, problem }: Session): string[] {
  const { budget, ladder, forecast, tokens } = reading;
  const overUserWindow = budget?.window.source === 'user' && tokens > budget.window.tokens;
  return [
    mode === 'managed' && 'This session is managed: the ladder keeps it under the input limit.',
    mode !== 'managed' && forecast && `${callsLeft(forecast)} left.`,
    !budget && "The model's context window is unknown. Set it to see a percentage.",
    overUserWindow && 'The session is larger than the window that you set. Is that setting too low?',
    budget && ladder.layer1 === 'unconfigured' && "Layer 1 is unconfigured: the model's max output is unknown.",
    ladder.layer1 === 'off' && 'Layer 1 is off.',
    budget && mode === 'watched' && 'This session is watched, so the rungs are advice.',
    problem && `This is the last good reading: ${literal(problem)}.`,
  ].filter((note) => typeof note === 'string');
}

/** A code span is the one place where Markdown makes no link, not even of a bare address. */
function literal(text: string): string {
  return `\`${oneLine(text, 60).replaceAll('`', "'")}\``;
}

function link(command: keyof typeof LINKS, key?: string): string {
  const argument = key === undefined ? '' : `?${encodeURIComponent(JSON.stringify([{ key }]))}`;
  return `[${LINKS[command]}](<command:${command}${argument}>)`;
}

function markdown(paragraphs: readonly string[]): vscode.MarkdownString {
  const tooltip = new vscode.MarkdownString(paragraphs.join('\n\n'));
  tooltip.isTrusted = { enabledCommands: Object.keys(LINKS) };
  return tooltip;
}
