/** A place in a file. Lines and columns start at 1; columns count UTF-16 code units. */
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** A stretch of a file, up to but not including its end. */
export interface Span extends Position {
  readonly endLine: number;
  readonly endColumn: number;
}

export interface Edit {
  readonly span: Span;
  readonly text: string;
}

export function spanInLine(file: string, line: number, column: number, endColumn: number): Span {
  return { file, line, column, endLine: line, endColumn };
}

export function startOf({ file, line, column }: Position): Span {
  return spanInLine(file, line, column, column);
}

export function endOf({ file, endLine, endColumn }: Span): Span {
  return spanInLine(file, endLine, endColumn, endColumn);
}

/** A cursor at either end counts as inside. */
export function touches(span: Span, { file, line, column }: Position): boolean {
  const afterStart = line > span.line || (line === span.line && column >= span.column);
  const beforeEnd = line < span.endLine || (line === span.endLine && column <= span.endColumn);
  return file === span.file && afterStart && beforeEnd;
}

export function spanKey({ file, line, column, endLine, endColumn }: Span): string {
  return `${line}:${column}:${endLine}:${endColumn}:${file}`;
}

export function byPosition(a: Position, b: Position): number {
  return a.line - b.line || a.column - b.column;
}
