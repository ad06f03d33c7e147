import type { Line } from './line';
import { parseStatement } from './statement';
import type { Statement } from './stream';
import type { ItemSyntax, StatementSyntax } from './tree';

/** Items that recur are seen again soon, so a small table finds them. */
const MOST_RECENT_ITEMS = 4096;

/** A statement of one line, whose number only the cache may change. */
interface Placed extends Statement {
  readonly lines: readonly [Omit<Line, 'number'> & { number: number }];
}

/**
 * Remembers the statements of one document, so that an edit costs one statement's parse.
 * Analysing a new text with it spoils the positions in the profiles of earlier texts.
 */
export class SyntaxCache {
  #known = new Map<string, StatementSyntax>();
  #placed: (Placed | undefined)[] = [];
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

  /** Moves the statements to where an edit has put their lines, so that none is made again. */
  follow(lines: readonly Line[]): void {
    const added = lines.length - this.#placed.length;
    if (added !== 0) {
      const changed = lines.findIndex((line, index) => !hasText(this.#placed[index], line));
      const kept = this.#placed.slice(0, changed < 0 ? lines.length : changed);
      const later = changed < 0 ? [] : this.#placed.slice(changed + Math.max(0, -added));
      this.#placed = kept.concat(Array.from({ length: Math.max(0, added) }), later);
    }
    lines.forEach((line, index) => {
      const known = this.#placed[index];
      if (known && known.lines[0].number !== line.number && hasText(known, line)) {
        known.lines[0].number = line.number;
      }
    });
  }

  /** The statement of one line. It stays one object while the line does not change. */
  place(line: Line, index: number): Statement {
    const known = this.#placed[index];
    if (known?.lines[0].number === line.number && hasText(known, line)) return known;
    const syntax = this.parse(line.text);
    const { file, number, origin } = line;
    const statement: Placed = { lines: [{ file, number, text: syntax.text, origin }], syntax };
    this.#placed[index] = statement;
    return statement;
  }

  /** Forgets the texts of earlier edits, once they outnumber the present ones. */
  keepOnly(statements: readonly Statement[]): void {
    if (this.#known.size <= 2 * statements.length + 500) return;
    this.#known = new Map(statements.map(({ syntax }) => [syntax.text, syntax]));
  }
}

function hasText(statement: Placed | undefined, { text, file, origin }: Line): boolean {
  const own = statement?.lines[0];
  return own?.text === text && own.file === file && own.origin === origin;
}
