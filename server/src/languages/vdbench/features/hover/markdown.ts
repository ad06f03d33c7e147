import { markdownText, shortened } from '#common/words';

const LONGEST_TEXT = 200;

/** Users' text, inert and of a length that a hover can show. */
export function inert(text: string): string {
  return markdownText(shortened(text, LONGEST_TEXT));
}

export function strong(text: string): string {
  // Markdown takes no emphasis that is empty, or that ends in a blank.
  return `**${inert(text.trim() || '""')}**`;
}

/** The cells are Markdown already. A column with nothing in it is left out. */
export function table(header: readonly string[], rows: readonly (readonly string[])[]): string[] {
  if (rows.length === 0) return [];
  const isUsed = header.map((_, column) => rows.some((cells) => cells[column] !== ''));
  const lines = [header, header.map(() => ':--'), ...rows].map(
    (cells) => `| ${cells.filter((_, column) => isUsed[column]).join(' | ')} |`,
  );
  return [lines.join('\n')];
}
