/** Edits that touch no character outside the member concerned. jsonc-parser's own reformat its neighbours. */
import type { Node } from 'jsonc-parser';

/** As in `JSON.parse`, the last of two equal keys counts. */
export function memberOf(object: Node | undefined, key: string): Node | undefined {
  return object?.children?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1];
}

const endOf = ({ offset, length }: Node): number => offset + length;

function splice(source: string, from: number, to: number, text = ''): string {
  return source.slice(0, from) + text + source.slice(to);
}

function indentAt(source: string, offset: number): string {
  return /^[ \t]*/.exec(source.slice(source.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}

/** Adds a last member to an array, or with `key` to an object, in the file's own indentation and line ending. */
export function append(source: string, container: Node, value: unknown, key?: string): string {
  const lineEnd = source.includes('\r\n') ? '\r\n' : '\n';
  const step = /^[ \t]+(?=")/m.exec(source)?.[0] ?? '  ';
  const outer = lineEnd + indentAt(source, container.offset);
  const name = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const member = `\n${name}${JSON.stringify(value, null, step)}`.replaceAll('\n', outer + step);
  const last = container.children?.at(-1);
  return last
    ? splice(source, endOf(last), endOf(last), `,${member}`)
    : splice(source, container.offset + 1, endOf(container) - 1, member + outer);
}

/** Undoes `append`. Takes an element of an array, or the value of a property. */
export function remove(source: string, value: Node): string {
  const member = value.parent?.type === 'property' ? value.parent : value;
  const container = member.parent ?? member;
  const siblings = container.children ?? [];
  const [previous, next] = [-1, 1].map((step) => siblings[siblings.indexOf(member) + step]);
  if (previous) return splice(source, endOf(previous), endOf(member));
  return next ? splice(source, member.offset, next.offset) : splice(source, container.offset + 1, endOf(container) - 1);
}
