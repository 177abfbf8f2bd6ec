import { Fragment, type VNode } from 'preact';
import { total } from '../src/engine/apportion';
import type { Item, PartName } from '../src/engine/breakdown';
import type { Detail } from '../src/engine/detail';
import { exactTokens } from '../src/engine/format';
import type { Session } from '../src/engine/session';
import { send } from './host';
import { Section } from './section';

const PARTS: Readonly<Record<PartName, readonly [label: string, hint?: string]>> = {
  overhead: ['Fixed overhead', 'The system prompt and the tool definitions'],
  results: ['Tool results'],
  arguments: ['Tool arguments'],
  thinking: ['Thinking'],
  user: ['User messages'],
  assistant: ['Assistant text'],
  injected: ['Added by the agent', 'Reminders, instructions and attachments'],
  summary: ['Summary'],
  images: ['Images'],
  unlogged: ['Not in the log', 'Counted by the provider, but shown by nothing in the log'],
};

const KINDS: Readonly<Record<Item['kind'], string>> = {
  system: 'System prompt',
  user: 'User',
  injected: 'Added by the agent',
  summary: 'Summary',
  assistant: 'Assistant',
  thinking: 'Thinking',
  call: 'Arguments',
  result: 'Result',
};

export function Breakdown({ detail: { parts, tools } }: { readonly detail: Detail }): VNode {
  const whole = total(parts);
  const row = (kind: 'part' | 'tool', label: string, tokens: number, hint = label): VNode => (
    <tr key={label} class={kind}>
      <th scope="row" title={hint}>
        {label}
      </th>
      <td class="bar">
        <div style={{ width: `${(100 * tokens) / (parts[0]?.tokens ?? 1)}%` }} />
      </td>
      <td class="figure">{exactTokens(tokens)}</td>
      <td class="percent quiet">{tokens * 200 < whole ? '<1' : Math.round((100 * tokens) / whole)}%</td>
    </tr>
  );
  return (
    <Section id="breakdown" title="What fills it" aside={`${exactTokens(whole)} tokens`}>
      <table aria-labelledby="breakdown-title">
        <tbody>
          {parts.map(({ name, tokens }) => (
            <Fragment key={name}>
              {row('part', PARTS[name][0], tokens, PARTS[name][1])}
              {name === 'results' && tools.map((tool) => row('tool', tool.name, tool.tokens))}
            </Fragment>
          ))}
        </tbody>
      </table>
    </Section>
  );
}

interface HeaviestProps {
  readonly session: Session;
  readonly items: readonly Item[];
}

export function Heaviest({ session: { key, cwd }, items }: HeaviestProps): VNode | null {
  if (items.length === 0) return null;
  return (
    <Section id="heaviest" title="Heaviest items" aside="Select one to read it">
      <ol>
        {items.map(({ entryId, kind, tool, about, tokens }) => {
          const name = tool === undefined ? KINDS[kind] : kind === 'call' ? `${tool} arguments` : tool;
          const title = `${name} ${about}`;
          return (
            <li key={entryId}>
              <button type="button" title={title} onClick={() => send({ type: 'openItem', key, entryId, title })}>
                <span class="name">{name}</span>{' '}
                <span class="about quiet">
                  {withoutFolder(about, cwd) || (tool === undefined && 'no text in the log')}
                </span>{' '}
                <span class="figure">{exactTokens(tokens)}</span>
              </button>
            </li>
          );
        })}
      </ol>
    </Section>
  );
}

/** Nearly every path begins with the session's own folder, which then says nothing. */
function withoutFolder(about: string, cwd: string | undefined): string {
  if (!cwd) return about;
  const atRoot = ` · ${cwd}`;
  if (about.endsWith(atRoot)) return about.slice(0, -atRoot.length);
  return about.replaceAll(`${cwd}/`, '').replaceAll(`${cwd}\\`, '');
}
