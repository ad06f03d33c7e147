import type { SourceFile } from '#common/source';
import type { Span } from '#common/span';

/** A file, with what it takes to turn an offset into a line and a column. */
export interface IndexedFile extends SourceFile {
  readonly lineStarts: readonly number[];
}

/** A part of a file. Each character of `text` keeps the offset that it has in the file. */
export interface TextSlice {
  readonly source: IndexedFile;
  readonly start: number;
  readonly text: string;
}

export function partOf({ source, start, text }: TextSlice, from: number, to?: number): TextSlice {
  return { source, start: start + from, text: text.slice(from, to) };
}

export function spanOf({ source, start, text }: TextSlice): Span {
  return spanBetween(source, start, start + text.length);
}

export function spanBetween(source: IndexedFile, start: number, end: number): Span {
  const line = lineAt(source, start);
  const endLine = lineAt(source, end);
  const column = start - lineStart(source, line) + 1;
  const endColumn = end - lineStart(source, endLine) + 1;
  return { file: source.path, line, column, endLine, endColumn };
}

/** A cursor at either end counts as inside. */
export function contains({ start, text }: TextSlice, offset: number): boolean {
  return offset >= start && offset <= start + text.length;
}

/** Without its line break. */
export function lineOf(source: IndexedFile, line: number): TextSlice {
  const start = lineStart(source, line);
  const text = source.text.slice(start, lineStart(source, line + 1)).replace(/\r?\n$|\r$/, '');
  return { source, start, text };
}

export function lineAt({ lineStarts }: IndexedFile, offset: number): number {
  let low = 0;
  let high = lineStarts.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if ((lineStarts[middle] ?? 0) <= offset) low = middle;
    else high = middle;
  }
  return low + 1;
}

function lineStart({ lineStarts, text }: IndexedFile, line: number): number {
  return lineStarts[line - 1] ?? text.length;
}
