import { SECTIONS, type Section } from '../keywords/keyword';
import { LIMITS } from '../limits';
import type { Statement } from '../syntax/stream';
import type { Version } from '../versions';
import { effectiveSettings, itemText, listIn, type Definition, type Item } from './definition';
import { readStatement, reopenedKind, tooManyValues } from './items';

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
    for (const item of read.items) sorter.add(hasPending ? unlessPending(item) : item);
  });
  return sorter.finish();
}

function unlessPending(item: Item): Item {
  return /=[$!]/.test(itemText(item)) ? { ...item, value: undefined, problems: [] } : item;
}

/** Gathers the items of one definition, and closes it when the next one opens. */
class Sorter {
  section: Section = 'general';
  readonly items: Item[] = [];
  #head: Item | undefined;
  #isDamaged = false;
  #furthest = 0;
  readonly #definitions: Definition[] = [];
  readonly #templates = new Map<Section, ReadonlyMap<string, Item>>();
  readonly #damagedTemplates = new Set<Section>();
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

  add(item: Item): void {
    if (item.opens) {
      this.#close();
      this.section = item.opens;
      this.#head = item;
      this.#isDamaged = this.#damagedTemplates.has(item.opens);
    } else {
      this.items.push(item);
    }
    if (item.value === undefined) this.#isDamaged = true;
  }

  finish(): Definitions {
    const last = this.#close();
    const sections = this.#sections;
    const general = sections.general[0] ?? last;
    return { general, definitions: this.#definitions, sections, templates: this.#templates };
  }

  #close(): Definition {
    const { section } = this;
    const head = this.#head;
    const words = listIn(head?.value);
    const order = SECTIONS.indexOf(section);
    const definition: Definition = {
      section,
      // A faulty name still counts as defined, so that its references are no further findings.
      name: String(words[words.length - 1] ?? head?.syntax.text ?? ''),
      head,
      items: this.items.splice(0),
      inherited: this.#templates.get(section) ?? NOTHING,
      isTemplate: words[0] === 'default',
      isMisplaced: order < this.#furthest,
      isDamaged: this.#isDamaged,
      copy: undefined,
    };
    if (order > this.#furthest) this.#furthest = order;
    if (head) this.#definitions.push(definition);
    this.#sections[section].push(definition);
    if (definition.isTemplate) {
      this.#templates.set(section, effectiveSettings(definition));
      if (definition.isDamaged) this.#damagedTemplates.add(section);
    }
    return definition;
  }
}
