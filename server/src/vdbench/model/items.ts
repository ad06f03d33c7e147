// Gives each item of the stream its meaning, which depends on the section that it stands in.
import { grouped } from '../../common/words';
import { SECTIONS, type Kind, type Section } from '../keywords/keyword';
import { findKeyword, isKind } from '../keywords/table';
import { LIMITS } from '../limits';
import { LimitExceeded } from '../report';
import { wholeLine } from '../syntax/line';
import type { Statement } from '../syntax/stream';
import type { Version } from '../versions';
import { keyBit, listIn, type Item } from './definition';
import { readingOf } from './reading';

/** A statement's items, as they read after a definition of `section`. */
export interface ReadStatement {
  readonly section: Section;
  readonly version: Version;
  readonly parts: readonly Part[];
  /** How many values its lists stand for. */
  readonly listValues: number;
}

/** The items of a statement that belong to one definition. */
export interface Part {
  /** Absent where the part goes on with the definition above it. */
  readonly head: Item | undefined;
  readonly name: string;
  readonly isTemplate: boolean;
  readonly items: readonly Item[];
  readonly keyBits: number;
  readonly isDamaged: boolean;
}

export interface Context {
  readonly section: Section;
  readonly version: Version;
  /** The kind that the statement's first item opens, though its section has ended. */
  readonly reopens: Kind | undefined;
}

const remembered = new WeakMap<Statement, ReadStatement>();

/** An unchanged statement keeps its items, so that an edit allocates little. */
export function readStatement(statement: Statement, context: Context): ReadStatement {
  if (context.reopens) return read(statement, context);
  const known = remembered.get(statement);
  if (known?.section === context.section && known.version === context.version) return known;
  const fresh = read(statement, context);
  remembered.set(statement, fresh);
  return fresh;
}

/** A definition after its section has ended is an error. What follows tells it from a reference. */
export function reopenedKind(
  current: { readonly section: Section; readonly items: readonly Item[] },
  statements: readonly Statement[],
  position: number,
): Kind | undefined {
  const { section } = current;
  const written = statements[position]?.syntax.items;
  const typed = written?.[0]?.keyword ?? '';
  if (typed === section || !isKind(typed) || openedKind(section, typed)) return undefined;
  if (!findKeyword(section, typed)) return typed;
  const repeatsWd = typed === 'wd' && current.items.some((item) => item.key === 'wd');
  if (repeatsWd && written?.[1]?.keyword === 'sd') return typed;
  const isForeign = (keyword: string): boolean =>
    !findKeyword(section, keyword) && findKeyword(typed, keyword) !== undefined;
  return followers(statements, position).some(isForeign) ? typed : undefined;
}

function read(statement: Statement, { section, version, reopens }: Context): ReadStatement {
  const source = statement.syntax.text;
  let current = section;
  let listValues = 0;
  const items = statement.syntax.items.map((syntax, index): Item => {
    const opens = (index === 0 ? reopens : undefined) ?? openedKind(current, syntax.keyword);
    const role = opens ? 'name' : current;
    const { keyword, key, value, problems } = readingOf(source, syntax, role, version);
    current = opens ?? current;
    if (typeof value === 'object') listValues += value.length;
    if (listValues > LIMITS.listValues) throw tooManyValues(statement);
    return { statement, syntax, opens, keyword, key, value, problems };
  });
  return { section, version, parts: partsOf(items), listValues };
}

export function partsOf(items: readonly Item[]): Part[] {
  const starts = [...items.keys()].filter((index) => index === 0 || items[index]?.opens);
  return starts.map((start, place) => {
    const own = items.slice(start, starts[place + 1]);
    const head = own[0]?.opens ? own[0] : undefined;
    const words = listIn(head?.value);
    return {
      head,
      // A faulty name still counts as defined, so that its references are no further findings.
      name: String(words.at(-1) ?? head?.syntax.text ?? ''),
      isTemplate: words[0] === 'default',
      items: head ? own.slice(1) : own,
      keyBits: own.reduce((bits, { key }) => bits | keyBit(key), 0),
      isDamaged: own.some(({ value }) => value === undefined),
    };
  });
}

export function tooManyValues({ lines }: Statement): LimitExceeded {
  const message = `All lists together may stand for ${grouped(LIMITS.listValues)} values.`;
  return new LimitExceeded(wholeLine(lines[0]), message);
}

/** The kind of definition that a keyword opens. That of an earlier section is a reference. */
function openedKind(section: Section, typed: string): Kind | undefined {
  if (typed === 'host') return section === 'general' || section === 'hd' ? 'hd' : undefined;
  return isKind(typed) && SECTIONS.indexOf(typed) >= SECTIONS.indexOf(section) ? typed : undefined;
}

/** The keywords after the first item of a statement, up to the next line that opens with a kind. */
function followers(statements: readonly Statement[], position: number): string[] {
  const keywords: string[] = [];
  for (const [offset, { syntax }] of statements.slice(position, position + 8).entries()) {
    if (offset > 0 && isKind(syntax.items[0]?.keyword ?? '')) break;
    for (const { keyword } of syntax.items.slice(offset === 0 ? 1 : 0, 32)) {
      if (keyword === 'rd') return keywords;
      keywords.push(keyword);
    }
  }
  return keywords;
}
