import { markdownText } from './words';

export interface Table {
  readonly header: readonly string[];
  readonly rows: readonly (readonly string[])[];
  /** The columns before this one hold words, and the others figures. */
  readonly firstFigure: number;
}

export function tableAsText({ header, rows, firstFigure }: Table): string {
  const all = [header, ...rows];
  const widths = header.map((_, column) =>
    all.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  const aligned = (cell: string, column: number): string =>
    column < firstFigure ? cell.padEnd(widths[column] ?? 0) : cell.padStart(widths[column] ?? 0);
  return all.map((row) => row.map(aligned).join('  ').trimEnd()).join('\n');
}

export function tableAsMarkdown({ header, rows, firstFigure }: Table): string {
  // A hover leaves no room between its columns.
  const line = (cells: readonly string[]): string => `| ${cells.join(' | &emsp;')} |`;
  const rule = header.map((_, column) => (column < firstFigure ? ':--' : '--:'));
  const body = rows.map((row) => line(row.map(markdownText)));
  return [line(header.map(markdownText)), `|${rule.join('|')}|`, ...body].join('\n');
}
