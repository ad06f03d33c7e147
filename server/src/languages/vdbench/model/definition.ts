import type { Plain } from '#common/plan/plan';
import type { Span } from '#common/span';
import type { Keyword, DefinitionKind, Section } from '../keywords/keyword';
import { keywordFor } from '../keywords/table';
import { spanOf, type Statement } from '../syntax/statements';
import type { ItemSyntax, ItemProblem } from '../syntax/tree';
import type { CachedJob } from './jobs';

/** A `keyword=value` in its place. */
export interface Item {
  readonly statement: Statement;
  readonly syntax: ItemSyntax;
  /** The kind of definition that it names, if it names one. */
  readonly opens?: DefinitionKind | undefined;
  /** Absent for an unknown keyword, and for the item that names a definition. */
  readonly keyword: Keyword | undefined;
  /** The parameter that it sets. Empty where it sets none. */
  readonly key: string;
  /** Absent where the item has an error, or a variable without a value. */
  readonly value: Plain | undefined;
  readonly problems: readonly ItemProblem[];
}

export interface Definition {
  readonly section: Section;
  readonly name: string;
  /** The item that names it. The general parameters have none. */
  readonly head: Item | undefined;
  readonly items: readonly Item[];
  /** What the templates above it gave, by parameter and in the order in which loops nest. */
  readonly inherited: ReadonlyMap<string, Item>;
  /** Has the `keyBit` of each own or inherited parameter, so that most searches end at once. */
  readonly keyBits: number;
  readonly isTemplate: boolean;
  /** It stands after a definition of a later section. */
  readonly isMisplaced: boolean;
  /** Some item of it has no value. Checks skip it, to avoid follow-on findings. */
  readonly hasBadItem: boolean;
  /** Each own item has a value, has no problem and repeats no other. False may mean unknown. */
  readonly isClean: boolean;
  /** For a copy made by `count=` or `clients=`: its number, and what it was copied from. */
  readonly copy: { readonly number: number; readonly of: Definition } | undefined;
  /** Only `resolveJob` uses this, for an rd. */
  cachedJob: CachedJob | undefined;
}

/** Every bit, for a definition that is not worth the exact ones. */
export const ANY_KEY = -1;

/** Keys may share a bit, so only a missing bit is proof. */
export function keyBit(key: string): number {
  return key.length < 2 ? 0 : 1 << ((key.charCodeAt(0) * 7 + key.charCodeAt(1) + key.length) % 29);
}

export function ownSetting({ items, keyBits }: Definition, key: string): Item | undefined {
  return (keyBits & keyBit(key)) === 0 ? undefined : lastWithKey(items, key);
}

/** The item that decides a parameter: the definition's own last one, or else its template's. */
export function setting(definition: Definition, key: string): Item | undefined {
  // This is the most frequent call, and is mostly for a parameter that is not set.
  if ((definition.keyBits & keyBit(key)) === 0) return undefined;
  return lastWithKey(definition.items, key) ?? definition.inherited.get(key);
}

/** For keywords that add up: the template's item, then each of the definition's own. */
export function allSettings(definition: Definition, key: string): Item[] {
  const own = definition.items.filter((item) => item.key === key);
  const inherited = definition.inherited.get(key);
  return inherited ? [inherited, ...own] : own;
}

/** The deciding item of every parameter that is set. Giving one again moves it to the end. */
export function effectiveSettings(definition: Definition): Map<string, Item> {
  const settings = new Map(definition.inherited);
  for (const item of definition.items) {
    if (item.key === '') continue;
    settings.delete(item.key);
    settings.set(item.key, item);
  }
  return settings;
}

export function valueOf(definition: Definition, key: string): Plain | undefined {
  return setting(definition, key)?.value ?? keywordFor(definition.section, key)?.initial;
}

/** The item of a yes-or-no parameter, if it says yes. */
export function enabledSetting(definition: Definition, key: string): Item | undefined {
  return valueOf(definition, key) === true ? setting(definition, key) : undefined;
}

export function numberOf(definition: Definition, key: string): number | undefined {
  const value = valueOf(definition, key);
  return typeof value === 'number' ? value : undefined;
}

export function textOf(definition: Definition, key: string): string | undefined {
  const value = valueOf(definition, key);
  return typeof value === 'string' ? value : undefined;
}

export function listIn(value: Plain | undefined): readonly (number | string)[] {
  if (typeof value === 'object') return value;
  return value === undefined || typeof value === 'boolean' ? [] : [value];
}

export function numbersIn(value: Plain | undefined): number[] {
  return listIn(value).filter((entry) => typeof entry === 'number');
}

export function wordsIn(value: Plain | undefined): string[] {
  return listIn(value).filter((entry) => typeof entry === 'string');
}

/** The words of a keyword that adds up. */
export function allWords(definition: Definition, key: string): string[] {
  return allSettings(definition, key).flatMap((item) => wordsIn(item.value));
}

/** The definition as it stands in the text. */
export function original(definition: Definition): Definition {
  return definition.copy?.of ?? definition;
}

export function label({ section, name }: Definition): string {
  return section === 'general' ? 'the general parameters' : `${section}=${name}`;
}

export function itemSpan({ statement, syntax }: Item): Span {
  return spanOf(statement, syntax);
}

export function keywordSpan({ statement, syntax }: Item): Span {
  return spanOf(statement, { start: syntax.start, end: syntax.keywordEnd });
}

export function valueSpan({ statement, syntax }: Item): Span {
  return spanOf(statement, { start: syntax.valueStart, end: syntax.end });
}

export function itemText({ statement, syntax }: Item): string {
  return statement.syntax.text.slice(syntax.start, syntax.end);
}

/** A definition's items, beginning with the one that names it. */
export function itemsOf({ head, items }: Pick<Definition, 'head' | 'items'>): readonly Item[] {
  return head ? [head, ...items] : items;
}

/** The item on which a finding about the whole definition is reported. */
export function firstItem(definition: Definition): Item {
  const item = definition.head ?? definition.items[0];
  if (!item) throw new Error('General parameters without an item have no place.');
  return item;
}

export function lastItem(definition: Definition): Item {
  return definition.items.at(-1) ?? firstItem(definition);
}

/** The place of the first of these parameters that is set, or else of the definition's name. */
export function settingSpan(definition: Definition, ...keys: string[]): Span {
  const own = keys.map((key) => ownSetting(definition, key));
  const inherited = keys.map((key) => definition.inherited.get(key));
  return itemSpan([...own, ...inherited].find(Boolean) ?? firstItem(definition));
}

/** Several times faster than `findLast`. */
function lastWithKey(items: readonly Item[], key: string): Item | undefined {
  for (let index = items.length - 1; index >= 0; index--) {
    const item = items[index];
    if (item?.key === key) return item;
  }
  return undefined;
}
