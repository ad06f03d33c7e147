import type { Span } from '#common/span';
import { grouped } from '#common/words';
import { LimitExceeded, replacement } from '#server/languages/shared/findings';
import { FINDINGS, type Reporter } from '../findings';
import { LIMITS } from '../limits';
import type { ReadStatement } from '../model/definitionIndex';
import type { ExpansionStage, SyntaxCache } from './cache';
import { originalColumn, wholeLine, type ProfileLine } from './line';
import type { Extent, ItemProblem, StatementSyntax } from './tree';

/** A statement in its place: one line, or the lines that a list runs over. */
export interface Statement {
  readonly lines: readonly [ProfileLine, ...ProfileLine[]];
  readonly syntax: StatementSyntax;
  /** Only `readStatement` uses this. A WeakMap would cost the garbage collector far more. */
  read: ReadStatement | undefined;
}

export function buildStatements(
  lines: readonly ProfileLine[],
  cache: SyntaxCache,
  stage: ExpansionStage,
): Statement[] {
  const statements: Statement[] = [];
  let open: [ProfileLine, ...ProfileLine[]] | undefined;
  let nesting = 0;
  let length = 0;
  let tokens = 0;
  let index = 0;
  for (const line of lines) {
    length = (open ? length : 0) + line.text.length;
    if (length > LIMITS.statementLength) {
      const message = `BenchLens reads lines and lists of at most ${grouped(LIMITS.statementLength)} characters.`;
      throw new LimitExceeded(wholeLine(line), message);
    }
    const statement = cache.place(line, index++, stage);
    const { syntax } = statement;
    tokens += syntax.tokenCount;
    if (tokens > LIMITS.tokens) {
      const message = `BenchLens reads at most ${grouped(LIMITS.tokens)} words and punctuation characters.`;
      throw new LimitExceeded(wholeLine(line), message);
    }
    nesting = (open ? nesting : 0) + syntax.nesting;
    // Vdbench joins lines at any trailing comma, but outside a list that changes nothing.
    const continues = nesting > 0 && syntax.endsWithComma;
    if (open) open.push(statement.lines[0]);
    else if (continues) open = [statement.lines[0]];
    else statements.push(statement);
    if (open && !continues) {
      statements.push(cache.join(open));
      open = undefined;
    }
  }
  if (open) statements.push(cache.join(open));
  return statements;
}

export function spanOf(statement: Statement, { start, end }: Extent): Span {
  const from = locate(statement, start);
  const to = locate(statement, end);
  const column = originalColumn(from.line, from.offset, 'start');
  // A list may run on into an included file, and a span stays in one.
  if (to.line.file !== from.line.file || to.line.number < from.line.number) {
    return { ...wholeLine(from.line), column };
  }
  const endColumn = originalColumn(to.line, to.offset, 'end');
  const { file, number } = from.line;
  const isReversed = to.line.number === number && endColumn < column;
  const endLine = to.line.number;
  return { file, line: number, column, endLine, endColumn: isReversed ? column : endColumn };
}

/** Whether this part stands in the file just as Vdbench sees it, so that it can be rewritten. */
export function isLiteral(statement: Statement, extent: Extent): boolean {
  const { line, offset } = locate(statement, extent.start);
  const text = statement.syntax.text.slice(extent.start, extent.end);
  let written = line;
  while (written.origin) written = written.origin.line;
  const { column, endColumn } = spanOf(statement, extent);
  const staysInLine = offset + text.length <= line.text.length;
  return staysInLine && written.text.slice(column - 1, endColumn - 1) === text;
}

export function reportProblem(report: Reporter, statement: Statement, problem: ItemProblem): void {
  const { code, message, severity, fix: local } = problem;
  if (report.isFull(severity ?? FINDINGS[code].severity)) return;
  const isFixable = local && isLiteral(statement, local);
  const fix = isFixable
    ? replacement(local.title, spanOf(statement, local), local.text)
    : undefined;
  report.add(code, spanOf(statement, problem), message, { severity, fix });
}

/** The line that holds an offset of the statement, and the offset within that line. */
export function locate(statement: Statement, at: number): { line: ProfileLine; offset: number } {
  let offset = at;
  let found = statement.lines[0];
  for (const line of statement.lines) {
    found = line;
    if (offset <= line.text.length) break;
    offset -= line.text.length + 1;
  }
  return { line: found, offset };
}
