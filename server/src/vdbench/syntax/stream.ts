import type { Fix } from '../../common/finding';
import type { Span } from '../../common/span';
import { grouped } from '../../common/words';
import { LIMITS } from '../limits';
import { LimitExceeded, replacement, type Report } from '../report';
import { columnOf, wholeLine, type Line } from './line';
import { parseStatement } from './statement';
import type { Extent, LocalFix, Problem, StatementSyntax } from './tree';

/** A statement in its place: one line, or the lines that a list runs over. */
export interface Statement {
  readonly lines: readonly [Line, ...Line[]];
  readonly syntax: StatementSyntax;
}

/** Remembers parsed statements by their text, so that an edit costs one statement's parse. */
export class SyntaxCache {
  #known = new Map<string, StatementSyntax>();

  parse(text: string): StatementSyntax {
    const known = this.#known.get(text);
    if (known) return known;
    // A slice would keep the whole text of this version of the file alive.
    const copy = ` ${text}`.slice(1);
    const syntax = parseStatement(copy);
    this.#known.set(copy, syntax);
    return syntax;
  }

  /** Forgets the texts of earlier edits, once they outnumber the present ones. */
  keepOnly(statements: readonly Statement[]): void {
    if (this.#known.size <= 2 * statements.length + 500) return;
    this.#known = new Map(statements.map(({ syntax }) => [syntax.text, syntax]));
  }
}

export function statementsOf(lines: readonly Line[], cache: SyntaxCache): Statement[] {
  const statements: Statement[] = [];
  let open: [Line, ...Line[]] | undefined;
  let nesting = 0;
  let length = 0;
  let items = 0;
  for (const line of lines) {
    length = (open ? length : 0) + line.text.length;
    if (length > LIMITS.statementLength || items > LIMITS.items) throw tooLong(line, items);
    const syntax = cache.parse(line.text);
    items += syntax.items.length + syntax.problems.length;
    nesting = (open ? nesting : 0) + syntax.nesting;
    // Vdbench joins lines at any trailing comma, but outside a list that changes nothing.
    const continues = nesting > 0 && syntax.endsWithComma;
    if (open) open.push(line);
    else if (continues) open = [line];
    else statements.push({ lines: [line], syntax });
    if (open && !continues) {
      statements.push(joined(open, cache));
      open = undefined;
    }
  }
  if (open) statements.push(joined(open, cache));
  return statements;
}

export function spanOf(statement: Statement, { start, end }: Extent): Span {
  const from = locate(statement, start);
  const to = locate(statement, end);
  const column = columnOf(from.line, from.offset, 'start');
  // A list may run on into an included file, and a span stays in one.
  if (to.line.file !== from.line.file || to.line.number < from.line.number) {
    return { ...wholeLine(from.line), column };
  }
  const endColumn = columnOf(to.line, to.offset, 'end');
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

export function fixOf(statement: Statement, fix: LocalFix | undefined): Fix | undefined {
  if (!fix || !isLiteral(statement, fix)) return undefined;
  return replacement(fix.title, spanOf(statement, fix), fix.text);
}

export function reportProblem(report: Report, statement: Statement, problem: Problem): void {
  const { code, message, severity } = problem;
  const fix = fixOf(statement, problem.fix);
  report.add(code, spanOf(statement, problem), message, { severity, fix });
}

/** The line that holds an offset of the statement, and the offset within that line. */
export function locate(statement: Statement, at: number): { line: Line; offset: number } {
  let offset = at;
  let found = statement.lines[0];
  for (const line of statement.lines) {
    found = line;
    if (offset <= line.text.length) break;
    offset -= line.text.length + 1;
  }
  return { line: found, offset };
}

function joined(lines: [Line, ...Line[]], cache: SyntaxCache): Statement {
  return { lines, syntax: cache.parse(lines.map((line) => line.text).join('\n')) };
}

function tooLong(line: Line, items: number): LimitExceeded {
  const message =
    items > LIMITS.items
      ? `BenchLens reads at most ${grouped(LIMITS.items)} items.`
      : `BenchLens reads lines and lists of at most ${grouped(LIMITS.statementLength)} characters.`;
  return new LimitExceeded(wholeLine(line), message);
}
