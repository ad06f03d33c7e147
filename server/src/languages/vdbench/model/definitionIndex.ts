// Reads each item in the section that it stands in, and groups the items into definitions.
import type { Version } from '#common/configuration/vdbenchVersions';
import { isSameList, memoize } from '#common/lists';
import { grouped } from '#common/words';
import { LimitExceeded } from '#server/languages/shared/findings';
import { SECTIONS, type Section, type DefinitionKind } from '../keywords/keyword';
import { findKeyword, isKind, KINDS } from '../keywords/table';
import { LIMITS } from '../limits';
import { wholeLine } from '../syntax/line';
import type { Statement } from '../syntax/statements';
import {
  effectiveSettings,
  itemText,
  itemsOf,
  keyBit,
  listIn,
  type Definition,
  type Item,
} from './definition';
import { readItemCached } from './meaning';

export interface DefinitionIndex {
  readonly general: Definition;
  /** In the order of the text, templates included. */
  readonly definitions: readonly Definition[];
  /** The same, by section. */
  readonly sections: Readonly<Record<Section, readonly Definition[]>>;
  /** What each section's templates add up to at the end of the file. */
  readonly templates: ReadonlyMap<Section, ReadonlyMap<string, Item>>;
}

const NO_PART: StatementPart = {
  head: undefined,
  name: '',
  isTemplate: false,
  items: [],
  keyBits: 0,
  hasBadItem: false,
  isClean: true,
  opened: undefined,
};
const PENDING = /=[$!]/;
const NOTHING: ReadonlyMap<string, Item> = new Map();
/** The same map for as long as a template is unchanged, so that its definitions stay cached. */
const templateSettings = memoize(effectiveSettings);

/** A statement's items, as they read after a definition of `section`. */
export interface ReadStatement {
  readonly section: Section;
  readonly version: Version;
  /** The kind that the statement's first item opens, though its section has ended. */
  readonly reopens: DefinitionKind | undefined;
  readonly parts: readonly StatementPart[];
  /** How many values its lists stand for. */
  readonly listValues: number;
}

/** The items of a statement that belong to one definition. */
interface StatementPart extends Pick<Definition, 'name' | 'isTemplate' | 'items'> {
  /** Absent where the part goes on with the definition above it. */
  readonly head: Item | undefined;
  readonly keyBits: number;
  readonly hasBadItem: boolean;
  readonly isClean: boolean;
  /** The definition that it last opened. Only `readDefinitions` uses this. */
  opened: Definition | undefined;
}

/** In each section, the keywords that open a definition. One of an earlier section is a reference. */
const OPENED_KINDS = new Map(
  SECTIONS.map((section, order) => {
    const kinds = KINDS.filter((kind) => SECTIONS.indexOf(kind) >= order);
    const opened = new Map<string, DefinitionKind>(kinds.map((kind) => [kind, kind]));
    if (opened.has('hd')) opened.set('host', 'hd');
    return [section, opened];
  }),
);

/**
 * Groups the stream of items into definitions. Line breaks do not matter.
 * With `hasPending` some variable has no value yet, so the items that hold one cannot be checked.
 */
export function readDefinitions(
  statements: readonly Statement[],
  version: Version,
  hasPending: boolean,
): DefinitionIndex {
  const builder = new DefinitionBuilder();
  let listValues = 0;
  statements.forEach((statement, position) => {
    const reopens = reopenedKind(builder, statements, position);
    const read = readStatement(statement, builder.section, version, reopens);
    listValues += read.listValues;
    if (listValues > LIMITS.listValues) throw tooManyValues(statement);
    const waits = hasPending && PENDING.test(statement.syntax.text);
    for (const part of waits ? read.parts.flatMap(withoutPending) : read.parts) {
      builder.add(part);
    }
  });
  return builder.finish();
}

function withoutPending(part: StatementPart): StatementPart[] {
  return splitParts(itemsOf(part).map(unlessPending));
}

function unlessPending(item: Item): Item {
  return PENDING.test(itemText(item)) ? { ...item, value: undefined, problems: [] } : item;
}

/** Gathers the items of one definition, and closes it when the next one opens. */
class DefinitionBuilder {
  section: Section = 'general';
  #opening: StatementPart = NO_PART;
  /** Most definitions are one statement and share its items. The others get a list of their own. */
  #gathered: Item[] | undefined;
  #hasBadItem = false;
  #isClean = true;
  #ownKeyBits = 0;
  #furthest = 0;
  readonly #definitions: Definition[] = [];
  readonly #templates = new Map<Section, ReadonlyMap<string, Item>>();
  readonly #latestTemplates = new Map<Section, Definition>();
  readonly #sections: Record<Section, Definition[]> = {
    general: [],
    hd: [],
    rg: [],
    fsd: [],
    sd: [],
    wd: [],
    fwd: [],
    rd: [],
  };

  get items(): readonly Item[] {
    return this.#gathered ?? this.#opening.items;
  }

  add(part: StatementPart): void {
    const opens = part.head?.opens;
    if (opens) {
      this.#close();
      this.section = opens;
      this.#opening = part;
      this.#gathered = undefined;
      this.#hasBadItem = false;
      this.#isClean = true;
      this.#ownKeyBits = 0;
    } else {
      this.#gathered ??= [...this.#opening.items];
      for (const item of part.items) this.#gathered.push(item);
    }
    this.#isClean &&= part.isClean && (this.#ownKeyBits & part.keyBits) === 0;
    this.#ownKeyBits |= part.keyBits;
    this.#hasBadItem ||= part.hasBadItem;
  }

  finish(): DefinitionIndex {
    const last = this.#close();
    const sections = this.#sections;
    const general = sections.general[0] ?? last;
    return { general, definitions: this.#definitions, sections, templates: this.#templates };
  }

  #close(): Definition {
    const { section } = this;
    const order = SECTIONS.indexOf(section);
    const definition = this.#define(order < this.#furthest);
    if (order > this.#furthest) this.#furthest = order;
    if (definition.head) this.#definitions.push(definition);
    this.#sections[section].push(definition);
    if (definition.isTemplate) {
      this.#templates.set(section, templateSettings(definition));
      this.#latestTemplates.set(section, definition);
    }
    return definition;
  }

  /** A definition stays one object while its items, its templates and its order do not change. */
  #define(isMisplaced: boolean): Definition {
    const { section, items } = this;
    const { head, name, isTemplate, opened } = this.#opening;
    const inherited = this.#templates.get(section) ?? NOTHING;
    const isKept = opened?.inherited === inherited && opened.isMisplaced === isMisplaced;
    if (isKept && isSameList(opened.items, items)) return opened;
    const template = this.#latestTemplates.get(section);
    const definition: Definition = {
      section,
      name,
      head,
      items,
      inherited,
      keyBits: this.#ownKeyBits | (template?.keyBits ?? 0),
      isTemplate,
      isMisplaced,
      hasBadItem: this.#hasBadItem || template?.hasBadItem === true,
      isClean: this.#isClean,
      copy: undefined,
      cachedJob: undefined,
    };
    if (head) this.#opening.opened = definition;
    return definition;
  }
}

/** An unchanged statement keeps its items, so that an edit allocates little. */
function readStatement(
  statement: Statement,
  section: Section,
  version: Version,
  reopens: DefinitionKind | undefined,
): ReadStatement {
  const known = statement.read;
  if (known?.section === section && known.version === version && known.reopens === reopens) {
    return known;
  }
  statement.read = readItems(statement, section, version, reopens);
  return statement.read;
}

/** A definition after its section has ended is an error. What follows tells it from a reference. */
function reopenedKind(
  current: { readonly section: Section; readonly items: readonly Item[] },
  statements: readonly Statement[],
  position: number,
): DefinitionKind | undefined {
  const { section } = current;
  const written = statements[position]?.syntax.items;
  const typed = written?.[0]?.keyword ?? '';
  if (typed === section || !isKind(typed) || openedKind(section, typed)) return undefined;
  if (!findKeyword(section, typed)) return typed;
  const repeatsWd = typed === 'wd' && current.items.some((item) => item.key === 'wd');
  if (repeatsWd && written?.[1]?.keyword === 'sd') return typed;
  const isForeign = (keyword: string): boolean =>
    !findKeyword(section, keyword) && findKeyword(typed, keyword) !== undefined;
  return followingKeywords(statements, position).some(isForeign) ? typed : undefined;
}

function readItems(
  statement: Statement,
  section: Section,
  version: Version,
  reopens: DefinitionKind | undefined,
): ReadStatement {
  const source = statement.syntax.text;
  let current = section;
  let listValues = 0;
  const items = statement.syntax.items.map((syntax, index): Item => {
    const opens = (index === 0 ? reopens : undefined) ?? openedKind(current, syntax.keyword);
    const role = opens ? 'name' : current;
    const { keyword, key, value, problems } = readItemCached(source, syntax, role, version);
    current = opens ?? current;
    if (typeof value === 'object') listValues += value.length;
    if (listValues > LIMITS.listValues) throw tooManyValues(statement);
    return { statement, syntax, opens, keyword, key, value, problems };
  });
  return { section, version, reopens, parts: splitParts(items), listValues };
}

function splitParts(items: readonly Item[]): StatementPart[] {
  if (items.length === 0) return [];
  if (!items.some(opensFurther)) return [createPart(items)];
  const starts = [...items.keys()].filter((index) => index === 0 || items[index]?.opens);
  return starts.map((start, place) => createPart(items.slice(start, starts[place + 1])));
}

function opensFurther({ opens }: Item, index: number): boolean {
  return index > 0 && opens !== undefined;
}

function createPart(items: readonly Item[]): StatementPart {
  const head = items[0]?.opens ? items[0] : undefined;
  const words = listIn(head?.value);
  let keyBits = 0;
  let hasBadItem = false;
  let isClean = true;
  for (const { key, value, problems } of items) {
    const bit = keyBit(key);
    isClean &&= value !== undefined && problems.length === 0 && (keyBits & bit) === 0;
    hasBadItem ||= value === undefined;
    keyBits |= bit;
  }
  return {
    head,
    // A faulty name still counts as defined, so that its references are no further findings.
    name: String(words[words.length - 1] ?? head?.syntax.text ?? ''),
    isTemplate: words[0] === 'default',
    items: head ? items.slice(1) : items,
    keyBits,
    hasBadItem,
    isClean,
    opened: undefined,
  };
}

function tooManyValues({ lines }: Statement): LimitExceeded {
  const message = `BenchLens handles at most ${grouped(LIMITS.listValues)} values in all the lists of a profile.`;
  return new LimitExceeded(wholeLine(lines[0]), message);
}

function openedKind(section: Section, typed: string): DefinitionKind | undefined {
  // Most keywords are longer than any that opens a definition.
  return typed.length > 'host'.length ? undefined : OPENED_KINDS.get(section)?.get(typed);
}

/** The keywords after the first item of a statement, up to the next line that opens with a kind. */
function followingKeywords(statements: readonly Statement[], position: number): string[] {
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
