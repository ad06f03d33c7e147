import type { SourceFile } from '#common/source';
import type { Position, Span } from '#common/span';

/** A file, with what it takes to turn an offset into a line and a column. */
export interface Page extends SourceFile {
  readonly lineStarts: readonly number[];
}

/** A part of a page. Each character of `text` stands at the offset that it has in the page. */
export interface Stretch {
  readonly page: Page;
  readonly start: number;
  readonly text: string;
}

export function pageOf(source: SourceFile): Page {
  const lineStarts = [0];
  for (const { index, 0: lineBreak } of source.text.matchAll(/\r\n?|\n/g)) {
    lineStarts.push(index + lineBreak.length);
  }
  return { ...source, lineStarts };
}

export function partOf({ page, start, text }: Stretch, from: number, to?: number): Stretch {
  return { page, start: start + from, text: text.slice(from, to) };
}

export function spanOf({ page, start, text }: Stretch): Span {
  return spanBetween(page, start, start + text.length);
}

export function spanBetween(page: Page, start: number, end: number): Span {
  const line = lineAt(page, start);
  const endLine = lineAt(page, end);
  const column = start - lineStart(page, line) + 1;
  return { file: page.path, line, column, endLine, endColumn: end - lineStart(page, endLine) + 1 };
}

export function offsetOf(page: Page, { line, column }: Position): number {
  const { start, text } = lineOf(page, line);
  return start + Math.min(column - 1, text.length);
}

/** A cursor at either end counts as inside. */
export function holds({ start, text }: Stretch, offset: number): boolean {
  return offset >= start && offset <= start + text.length;
}

/** Without its line break. */
export function lineOf(page: Page, line: number): Stretch {
  const start = lineStart(page, line);
  const text = page.text.slice(start, lineStart(page, line + 1)).replace(/\r?\n$|\r$/, '');
  return { page, start, text };
}

export function lineAt({ lineStarts }: Page, offset: number): number {
  let low = 0;
  let high = lineStarts.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if ((lineStarts[middle] ?? 0) <= offset) low = middle;
    else high = middle;
  }
  return low + 1;
}

function lineStart({ lineStarts, text }: Page, line: number): number {
  return lineStarts[line - 1] ?? text.length;
}
