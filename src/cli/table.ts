import { stripVTControlCharacters } from 'node:util';

/** Lines of padded columns. `align` has an `l` or an `r` for each column. */
export function table(rows: readonly (readonly string[])[], align: string): string[] {
  const width = (cell = ''): number => stripVTControlCharacters(cell).length;
  const widths = [...align].map((_, column) => rows.reduce((most, row) => Math.max(most, width(row[column])), 0));
  return rows.map((row) => {
    const cells = row.map((cell, column) => {
      const padding = ' '.repeat((widths[column] ?? 0) - width(cell));
      return align[column] === 'r' ? padding + cell : cell + padding;
    });
    return `  ${cells.join('  ')}`.trimEnd();
  });
}
