import type { Version } from '#common/configuration/vdbenchVersions';
import { isSameList, memoize } from '#common/lists';
import { SECTIONS, type Section } from '../keywords/keyword';
import { LIMITS } from '../limits';
import type { Statement } from '../syntax/statements';
import { effectiveSettings, itemText, itemsOf, type Definition, type Item } from './definition';
import {
  splitParts,
  readStatement,
  reopenedKind,
  tooManyValues,
  type StatementPart,
} from './items';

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
