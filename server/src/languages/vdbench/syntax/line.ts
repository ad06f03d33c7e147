import { indentOf, trimmedLength } from '#common/plan/vdbenchText';
import { spanInLine, type Span } from '#common/span';

/** A line as Vdbench sees it, which still knows the line that the user wrote. */
export interface ProfileLine {
  readonly file: string;
  readonly number: number;
  readonly text: string;
  /** The line before its latest substitution. */
  readonly origin: Substitution | undefined;
}

interface Substitution {
  readonly line: ProfileLine;
  readonly marker: string;
  readonly valueLength: number;
}

export function replaceMarker(line: ProfileLine, marker: string, value: string): ProfileLine {
  if (!line.text.includes(marker)) return line;
  const text = line.text.split(marker).join(value);
  const origin = { line, marker, valueLength: value.length };
  return { file: line.file, number: line.number, text, origin };
}

/** The column in the user's text. An offset inside a value goes to that edge of its variable. */
export function originalColumn(line: ProfileLine, offset: number, edge: 'start' | 'end'): number {
  if (!line.origin) return offset + 1;
  const { line: before, marker, valueLength } = line.origin;
  let shift = 0;
  let at = before.text.indexOf(marker);
  while (at >= 0 && at + shift < offset) {
    if (offset < at + shift + valueLength) {
      return originalColumn(before, edge === 'start' ? at : at + marker.length, edge);
    }
    shift += valueLength - marker.length;
    at = before.text.indexOf(marker, at + marker.length);
  }
  return originalColumn(before, offset - shift, edge);
}

export function partOfLine(line: ProfileLine, start: number, end: number): Span {
  const column = originalColumn(line, start, 'start');
  const endColumn = Math.max(column, originalColumn(line, end, 'end'));
  return spanInLine(line.file, line.number, column, endColumn);
}

export function wholeLine(line: ProfileLine): Span {
  return partOfLine(
    line,
    Math.min(indentOf(line.text), line.text.length),
    trimmedLength(line.text),
  );
}
