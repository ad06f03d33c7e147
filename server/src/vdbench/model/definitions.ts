import { SECTIONS, type Section } from '../keywords/keyword';
import { LIMITS } from '../limits';
import type { Statement } from '../syntax/stream';
import type { Version } from '../versions';
import { effectiveSettings, itemText, type Definition, type Item } from './definition';
import { partsOf, readStatement, reopenedKind, tooManyValues, type Part } from './items';

export interface Definitions {
  readonly general: Definition;
  /** In the order of the text, templates included. */
  readonly definitions: readonly Definition[];
  /** The same, by section. */
  readonly sections: Readonly<Record<Section, readonly Definition[]>>;
  /** What each section's templates add up to at the end of the file. */
  readonly templates: ReadonlyMap<Section, ReadonlyMap<string, Item>>;
}

export interface ReadOptions {
  readonly version: Version;
  /** Some variable has no value yet, so the items that hold one cannot be judged. */
  readonly hasPending: boolean;
}

const NO_PART: Part = {
  head: undefined,
  name: '',
  isTemplate: false,
  items: [],
  keyBits: 0,
  isDamaged: false,
};
const NOTHING: ReadonlyMap<string, Item> = new Map();

/** Sorts the stream of items into definitions. Line breaks play no part in that. */
export function readDefinitions(
  statements: readonly Statement[],
  { version, hasPending }: ReadOptions,
): Definitions {
  const sorter = new Sorter();
  let listValues = 0;
  statements.forEach((statement, position) => {
    const reopens = reopenedKind(sorter, statements, position);
    const read = readStatement(statement, { section: sorter.section, version, reopens });
    listValues += read.listValues;
    if (listValues > LIMITS.listValues) throw tooManyValues(statement);
    for (const part of hasPending ? read.parts.flatMap(withoutPending) : read.parts) {
      sorter.add(part);
    }
  });
  return sorter.finish();
}

function withoutPending({ head, items }: Part): Part[] {
  return partsOf((head ? [head, ...items] : items).map(unlessPending));
}

function unlessPending(item: Item): Item {
  return /=[$!]/.test(itemText(item)) ? { ...item, value: undefined, problems: [] } : item;
}

/** Gathers the items of one definition, and closes it when the next one opens. */
class Sorter {
  section: Section = 'general';
  #opening: Part = NO_PART;
  /** Most definitions are one statement and share its items. The others get a list of their own. */
  #gathered: Item[] | undefined;
  #keyBits = 0;
  #isDamaged = false;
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

  add(part: Part): void {
    const opens = part.head?.opens;
    if (opens) {
      this.#close();
      this.section = opens;
      this.#opening = part;
      this.#gathered = undefined;
      const template = this.#latestTemplates.get(opens);
      this.#keyBits = template?.keyBits ?? 0;
      this.#isDamaged = template?.isDamaged ?? false;
    } else {
      this.#gathered ??= [...this.#opening.items];
      for (const item of part.items) this.#gathered.push(item);
    }
    this.#keyBits |= part.keyBits;
    this.#isDamaged ||= part.isDamaged;
  }

  finish(): Definitions {
    const last = this.#close();
    const sections = this.#sections;
    const general = sections.general[0] ?? last;
    return { general, definitions: this.#definitions, sections, templates: this.#templates };
  }

  #close(): Definition {
    const { section } = this;
    const { head, name, isTemplate } = this.#opening;
    const order = SECTIONS.indexOf(section);
    const definition: Definition = {
      section,
      name,
      head,
      items: this.items,
      inherited: this.#templates.get(section) ?? NOTHING,
      keyBits: this.#keyBits,
      isTemplate,
      isMisplaced: order < this.#furthest,
      isDamaged: this.#isDamaged,
      copy: undefined,
    };
    if (order > this.#furthest) this.#furthest = order;
    if (head) this.#definitions.push(definition);
    this.#sections[section].push(definition);
    if (definition.isTemplate) {
      this.#templates.set(section, effectiveSettings(definition));
      this.#latestTemplates.set(section, definition);
    }
    return definition;
  }
}
