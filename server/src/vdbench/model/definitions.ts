import { grouped } from '../../common/words';
import { SECTIONS, type Kind, type Section } from '../keywords/keyword';
import { findKeyword, isKind } from '../keywords/table';
import { LIMITS } from '../limits';
import { LimitExceeded } from '../report';
import { spanOf, type Statement } from '../syntax/stream';
import type { ItemSyntax } from '../syntax/tree';
import type { Version } from '../versions';
import { effectiveSettings, wordsIn, type Definition, type Item } from './definition';
import { readerOf } from './reading';

export interface Definitions {
  readonly general: Definition;
  /** In the order of the text, templates included. */
  readonly definitions: readonly Definition[];
  /** What each section's templates add up to at the end of the file. */
  readonly templates: ReadonlyMap<Section, ReadonlyMap<string, Item>>;
}

export interface ReadOptions {
  readonly version: Version;
  /** Whether an item holds a variable that has no value yet. */
  readonly isPending: (statement: Statement, item: ItemSyntax) => boolean;
}

interface Draft extends Definition {
  readonly items: Item[];
  isDamaged: boolean;
}

const NOTHING: ReadonlyMap<string, Item> = new Map();

/** Sorts the stream of items into definitions. Line breaks play no part in that. */
export function readDefinitions(
  statements: readonly Statement[],
  { version, isPending }: ReadOptions,
): Definitions {
  const general = draft('general', undefined, NOTHING, false);
  const definitions: Definition[] = [];
  const templates = new Map<Section, ReadonlyMap<string, Item>>();
  const damagedTemplates = new Set<Section>();
  let current = general;
  let furthest = 0;
  let values = 0;

  const close = (): void => {
    if (!current.isTemplate) return;
    templates.set(current.section, effectiveSettings(current));
    if (current.isDamaged) damagedTemplates.add(current.section);
  };

  statements.forEach((statement, position) => {
    const read = readerOf(statement.syntax, version);
    statement.syntax.items.forEach((syntax, index) => {
      const opened = openedKind(current, statements, position, index);
      const { keyword, key, value, problems } = read(
        syntax,
        index,
        opened ? 'name' : current.section,
      );
      const item: Item = isPending(statement, syntax)
        ? { statement, syntax, keyword, key, value: undefined, problems: [] }
        : { statement, syntax, keyword, key, value, problems };
      if (opened) {
        close();
        const order = SECTIONS.indexOf(opened);
        current = draft(opened, item, templates.get(opened) ?? NOTHING, order < furthest);
        current.isDamaged = damagedTemplates.has(opened);
        furthest = Math.max(furthest, order);
        definitions.push(current);
      } else {
        current.items.push(item);
      }
      current.isDamaged ||= item.value === undefined;
      values += typeof value === 'object' ? value.length : 0;
      if (values > LIMITS.listValues) {
        const message = `All lists together may stand for ${grouped(LIMITS.listValues)} values.`;
        throw new LimitExceeded(spanOf(statement, syntax), message);
      }
    });
  });
  close();
  return { general, definitions, templates };
}

function draft(
  section: Section,
  head: Item | undefined,
  inherited: ReadonlyMap<string, Item>,
  isMisplaced: boolean,
): Draft {
  const words = wordsIn(head?.value);
  // A faulty name still counts as defined, so that its references are no further findings.
  const name = words.at(-1) ?? head?.syntax.text ?? '';
  const isTemplate = words[0] === 'default';
  const items: Item[] = [];
  return {
    section,
    name,
    head,
    items,
    inherited,
    isTemplate,
    isMisplaced,
    isDamaged: false,
    copy: undefined,
  };
}

/** The kind of definition that an item opens. An earlier section's keyword is mostly a reference. */
function openedKind(
  current: Definition,
  statements: readonly Statement[],
  position: number,
  index: number,
): Kind | undefined {
  const typed = statements[position]?.syntax.items[index]?.keyword ?? '';
  if (typed.length > 4) return undefined;
  const { section } = current;
  if (typed === 'host') return section === 'general' || section === 'hd' ? 'hd' : undefined;
  if (!isKind(typed)) return undefined;
  if (SECTIONS.indexOf(typed) >= SECTIONS.indexOf(section)) return typed;

  // From here on, a definition is an error. It is told from other errors by what follows it.
  const isReference = findKeyword(section, typed) !== undefined;
  if (index > 0) return undefined;
  if (!isReference) return typed;
  const repeatsWd = typed === 'wd' && current.items.some((item) => item.key === 'wd');
  const hasForeign = followers(statements, position).some(
    (keyword) => !findKeyword(section, keyword) && findKeyword(typed, keyword),
  );
  const hasTargets = statements[position]?.syntax.items[1]?.keyword === 'sd';
  return hasForeign || (repeatsWd && hasTargets) ? typed : undefined;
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
