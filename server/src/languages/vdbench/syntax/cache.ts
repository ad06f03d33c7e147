import { isSameList } from '#common/lists';
import type { ProfileLine } from './line';
import { parseStatement } from './parse';
import { RecentItems } from './simpleItems';
import type { Statement } from './statements';
import type { StatementSyntax } from './tree';

/** A statement of one line, whose number only the cache may change. */
interface CachedStatement extends Statement {
  readonly lines: readonly [Omit<ProfileLine, 'number'> & { number: number }];
}

/** The lines as they are written, or once host markers have repeated some. */
export type ExpansionStage = 'written' | 'expanded';

/**
 * Remembers the statements of one document, so that an edit costs one statement's parse.
 * Analysing a new text with it spoils the positions in the profiles of earlier texts.
 */
export class SyntaxCache {
  #known = new Map<string, StatementSyntax>();
  readonly #placed: Record<ExpansionStage, (CachedStatement | undefined)[]> = {
    written: [],
    expanded: [],
  };
  /** Lists over several lines, by their first line. */
  readonly #joined = new WeakMap<ProfileLine, Statement>();
  readonly #recentItems = new RecentItems();
  #versions = 0;

  /** Moves the statements to where an edit has put their lines, so that none is made again. */
  realign(lines: readonly ProfileLine[]): void {
    if (this.#versions++ === 0) return;
    let placed = this.#placed.written;
    const added = lines.length - placed.length;
    if (added !== 0) {
      const changed = lines.findIndex((line, index) => !hasText(placed[index], line));
      const kept = placed.slice(0, changed < 0 ? lines.length : changed);
      const later = changed < 0 ? [] : placed.slice(changed + Math.max(0, -added));
      placed = kept.concat(Array.from({ length: Math.max(0, added) }), later);
    }
    lines.forEach((line, index) => {
      const known = placed[index];
      if (known && known.lines[0].number !== line.number && hasText(known, line)) {
        known.lines[0].number = line.number;
      }
    });
    this.#placed.written = placed;
  }

  /** The statement of one line. It stays one object while the line does not change. */
  place(line: ProfileLine, index: number, stage: ExpansionStage): Statement {
    const placed = this.#placed[stage];
    const known = placed[index];
    if (known?.lines[0].number === line.number && hasText(known, line)) return known;
    const own = this.#versions > 1 ? detach(line) : line;
    const statement: CachedStatement = {
      lines: [own],
      syntax: this.#parse(own.text),
      read: undefined,
    };
    placed[index] = statement;
    return statement;
  }

  /** The statement of a list over several lines, which are those of placed statements. */
  join(lines: readonly [ProfileLine, ...ProfileLine[]]): Statement {
    const known = this.#joined.get(lines[0]);
    if (known && isSameList(known.lines, lines)) return known;
    const syntax = this.#parse(lines.map((line) => line.text).join('\n'));
    const statement = { lines, syntax, read: undefined };
    this.#joined.set(lines[0], statement);
    return statement;
  }

  /** Forgets the texts of earlier edits, once they outnumber the present ones. */
  keepOnly(statements: readonly Statement[]): void {
    if (this.#known.size <= 2 * statements.length + 500) return;
    this.#known = new Map(statements.map(({ syntax }) => [syntax.text, syntax]));
  }

  #parse(text: string): StatementSyntax {
    const known = this.#known.get(text);
    if (known) return known;
    const syntax = parseStatement(text, this.#recentItems);
    this.#known.set(text, syntax);
    return syntax;
  }
}

function hasText(statement: CachedStatement | undefined, line: ProfileLine): boolean {
  return statement !== undefined && isSameText(statement.lines[0], line);
}

/** The same text, made by the same substitutions from the same text. */
function isSameText(a: ProfileLine, b: ProfileLine): boolean {
  if (a.text !== b.text || a.file !== b.file) return false;
  if (!a.origin || !b.origin) return a.origin === b.origin;
  return (
    a.origin.marker === b.origin.marker &&
    a.origin.valueLength === b.origin.valueLength &&
    isSameText(a.origin.line, b.origin.line)
  );
}

/** A line's text is a slice, which keeps its whole version of the file alive. Only the first may. */
function detach({ file, number, text, origin }: ProfileLine): ProfileLine {
  const copy = ` ${text}`.slice(1);
  return { file, number, text: copy, origin: origin && { ...origin, line: detach(origin.line) } };
}
