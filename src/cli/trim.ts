import { savedPercent } from '../engine/events';
import { exactTokens, oneLine, plural, sessionTitle } from '../engine/format';
import { countWithTokenizer } from '../logs/count';
import { PROGRAMS } from '../summarize/programs';
import { planTrim, type TrimPlan } from '../trim/plan';
import { figuresOf, gains, itemLabel, NOTHING_TO_GAIN } from '../trim/preview';
import type { TrimMark } from '../trim/trimmer';
import { writeTrim } from '../trim/write';
import { colors } from './colors';
import { table } from './table';
import type { Outcome, VerbOptions } from './verb';

const LISTED_ITEMS = 5;

export async function trim(file: string, { place, settings, out }: VerbOptions): Promise<Outcome> {
  if (out === '') throw new Error('--out needs a folder');
  const plan = planTrim(file, { place, settings, out, countText: countWithTokenizer });
  const { agent, facts } = plan.original.log;
  const heading = `${colors.bold(agent.name)} · ${sessionTitle(facts)}`;
  const figures = figuresOf(plan.preview);
  const { before, rewrittenTokens } = figures;
  if (!gains(figures)) {
    return {
      json: { path: null, before, after: before },
      text: () => `${heading}\n\n  ${exactTokens(before)} tokens. ${NOTHING_TO_GAIN}`,
    };
  }
  const mark = await writeTrim(plan);
  const { copyFile, evictedDir, preview } = plan;
  return {
    json: { path: copyFile, before, after: mark.after, id: preview.copyId, evictedDir, rewrittenTokens },
    text: () => [heading, '', ...gainLines(plan, mark), '', ...placeLines(plan, out === undefined)].join('\n'),
  };
}

function gainLines({ preview, original }: TrimPlan, mark: TrimMark): string[] {
  const { items, thinking } = preview;
  const rest = items.slice(LISTED_ITEMS);
  const row = (tokens: number, label: string): string[] => [exactTokens(tokens), oneLine(label)];
  const restTokens = rest.reduce((total, item) => total + item.freedTokens, 0);
  const rows = [
    ...items.slice(0, LISTED_ITEMS).map((item) => row(item.freedTokens, itemLabel(item, original.log.facts.cwd))),
    ...(rest.length > 0 ? [row(restTokens, plural(rest.length, 'smaller item'))] : []),
    ...(thinking ? [row(thinking.tokens, plural(thinking.blocks, 'thinking block'))] : []),
  ];
  const change = `${exactTokens(mark.before)} → ~${exactTokens(mark.after)} tokens`;
  const cache = `${exactTokens(figuresOf(preview).rewrittenTokens)} will be cached anew`;
  return [`  ${colors.green(change)}, ${savedPercent(mark)}% saved; ${cache}`, '', ...table(rows, 'rl')];
}

function placeLines({ original, trimmer, copyFile, evictedDir, preview }: TrimPlan, agentFindsIt: boolean): string[] {
  const { agent, facts } = original.log;
  const program = PROGRAMS[agent.id];
  const resume = program && [trimmer.command, ...program.resumeArguments(preview.copyId)].join(' ');
  const rows = [
    ['Copy', oneLine(copyFile, 2000)],
    ['Evicted text', oneLine(evictedDir, 2000)],
    ...(resume && agentFindsIt ? [['Resume with', `${colors.bold(resume)}  ${inFolder(facts.cwd)}`]] : []),
  ];
  return table(rows, 'll');
}

function inFolder(cwd: string | undefined): string {
  return cwd === undefined ? '' : colors.dim(`(in ${oneLine(cwd, 2000)})`);
}
