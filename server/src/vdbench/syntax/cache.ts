import type { Line } from './line';
import { parseStatement } from './statement';
import type { Statement } from './stream';
import type { ItemSyntax, StatementSyntax } from './tree';

/** Items that recur are seen again soon, so a small table finds them. */
const MOST_RECENT_ITEMS = 4096;

/** Remembers parsed statements by their text, so that an edit costs one statement's parse. */
export class SyntaxCache {
  #known = new Map<string, StatementSyntax>();
  readonly #placed: Statement[] = [];
  readonly #recentItems = new Map<string, ItemSyntax>();

  parse(text: string): StatementSyntax {
    const known = this.#known.get(text);
    if (known) return known;
    // A slice would keep the whole text of this version of the file alive.
    const copy = ` ${text}`.slice(1);
    const syntax = parseStatement(copy, this.#recentItems);
    this.#known.set(copy, syntax);
    if (this.#recentItems.size > MOST_RECENT_ITEMS) this.#recentItems.clear();
    return syntax;
  }

  /** The statement of one line. It stays one object while the line neither changes nor moves. */
  place(line: Line, index: number): Statement {
    const known = this.#placed[index];
    if (known && isSame(known.lines[0], line)) return known;
    const syntax = this.parse(line.text);
    const { file, number, origin } = line;
    const statement: Statement = { lines: [{ file, number, text: syntax.text, origin }], syntax };
    this.#placed[index] = statement;
    return statement;
  }

  /** Forgets the texts of earlier edits, once they outnumber the present ones. */
  keepOnly(statements: readonly Statement[]): void {
    if (this.#known.size <= 2 * statements.length + 500) return;
    this.#known = new Map(statements.map(({ syntax }) => [syntax.text, syntax]));
    this.#placed.length = 0;
  }
}

function isSame(a: Line, b: Line): boolean {
  return a.number === b.number && a.origin === b.origin && a.file === b.file && a.text === b.text;
}
