import { all, type Choices, type Completion } from '#server/languages/shared/completion';
import { byPosition, type Position } from '#common/span';
import {
  keyOf,
  SECTIONS,
  type Keyword,
  type Kind,
  type Section,
} from '#server/languages/vdbench/keywords/keyword';
import { SECTION_DOCS, usableKeywords } from '#server/languages/vdbench/keywords/table';
import {
  itemSpan,
  valueOf,
  type Definition,
  type Item,
} from '#server/languages/vdbench/model/definition';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { itemsOf, type Spot } from '../cursor';
import { keywordDoc } from '../describe';
import { snippetEntries } from './snippets';

export interface KeywordPlace {
  /** Its item is the one whose keyword is being written. */
  readonly spot: Spot;
  readonly position: Position;
  readonly startsLine: boolean;
  /** Nothing else stands on its line, so a snippet can take its place. */
  readonly isAlone: boolean;
  /** It is put in front of another item. */
  readonly isInFront: boolean;
}

/** The keywords that most definitions need come first. */
const COMMON: Readonly<Record<Section, readonly string[]>> = {
  general: ['compratio', 'dedupratio', 'dedupunit', 'validate', 'create_anchors', 'data_errors'],
  hd: ['system', 'shell', 'user', 'vdbench', 'jvms'],
  rg: [],
  fsd: ['anchor', 'depth', 'width', 'files', 'sizes', 'openflags'],
  sd: ['lun', 'size', 'openflags', 'threads'],
  wd: ['sd', 'xfersize', 'rdpct', 'seekpct'],
  fwd: ['fsd', 'operation', 'xfersize', 'fileio', 'fileselect', 'threads'],
  rd: ['wd', 'fwd', 'iorate', 'fwdrate', 'format', 'elapsed', 'interval', 'warmup', 'threads'],
};

/** The definitions of each kind of profile, the likeliest first. */
const KINDS_FOR: Readonly<Record<Profile['kind'] | 'undecided', readonly Kind[]>> = {
  raw: ['sd', 'wd', 'rd', 'hd', 'rg'],
  file: ['fsd', 'fwd', 'rd', 'hd'],
  undecided: ['sd', 'fsd', 'hd', 'rg', 'wd', 'fwd', 'rd'],
};

const REFUSED_ON_TEMPLATE: Readonly<Partial<Record<Section, string>>> = { sd: 'lun', rd: 'format' };

const INCLUDE: Completion = {
  label: 'include',
  kind: 'keyword',
  doc: 'Reads another file in this place.',
};

export function keywordChoices(profile: Profile, place: KeywordPlace): Choices {
  const entries = keywordEntries(profile, place);
  const ending = { continues: true, ...(place.isInFront && { suffix: ',' }) } as const;
  return all(
    entries.map((entry) =>
      entry.kind === 'snippet' ? entry : { ...entry, text: `${entry.label}=`, ...ending },
    ),
  );
}

function keywordEntries(profile: Profile, place: KeywordPlace): Completion[] {
  const { spot, position, startsLine, isAlone } = place;
  const { item, next } = spot;
  // `rd` on the way to `rdpct` opens a definition for the moment.
  const definition = item && item === spot.definition.head ? spot.previous : spot.definition;
  const own = keywordsLeft(profile, definition, item).map((keyword): Completion => ({
    label: keyword.name,
    kind: 'keyword',
    doc: keywordDoc(keyword),
  }));
  if (!startsLine) return own;

  const others = profile.definitions.filter(({ head }) => head !== item);
  const kinds = kindsFor(profile, others).filter((kind) => fitsBetween(kind, definition, next));
  const openers = kinds.map((kind): Completion => {
    const { title, doc } = SECTION_DOCS[kind];
    return { label: kind, kind: 'definition', detail: title, doc };
  });
  // Includes do not nest.
  const include = position.file === profile.root.path ? [INCLUDE] : [];
  if (followsComma(definition, item, position)) return [...own, ...openers, ...include];
  const snippets = isAlone ? snippetEntries(profile, kinds, others.length === 0) : [];
  return [...openers, ...own, ...include, ...snippets];
}

function keywordsLeft(profile: Profile, definition: Definition, typed?: Item): Keyword[] {
  const { section, items } = definition;
  const others = items.filter((item) => item !== typed);
  const given = new Set(others.map(({ keyword }) => keyword && keyOf(keyword)));
  return usableKeywords(section)
    .filter((keyword) => !given.has(keyOf(keyword)) || keyword.type.isCommand)
    .filter((keyword) => isAccepted(keyword, definition, profile))
    .toSorted((a, b) => rankOf(a, section) - rankOf(b, section));
}

function isAccepted(keyword: Keyword, definition: Definition, profile: Profile): boolean {
  const { name, since = '', only = profile.kind, repeats } = keyword;
  const { section, isTemplate, inherited } = definition;
  if (since > profile.surroundings.version) return false;
  if (only !== profile.kind && !isUndecided(profile)) return false;
  if (isTemplate && name === REFUSED_ON_TEMPLATE[section]) return false;
  if (repeats === 'fail' && inherited.has(keyOf(keyword))) return false;
  const needsConcatenation = section === 'wd' && name === 'threads';
  return !needsConcatenation || valueOf(profile.general, 'concatenatesds') === true;
}

function rankOf({ name }: Keyword, section: Section): number {
  const rank = COMMON[section].indexOf(name);
  return rank < 0 ? COMMON[section].length : rank;
}

/** The one that the profile lacks comes first: storage, then a workload, then a run. */
function kindsFor(profile: Profile, given: readonly Definition[]): readonly Kind[] {
  const sections = new Set<string>(
    given.filter((one) => !one.isTemplate).map(({ section }) => section),
  );
  const isOpen = !['sd', 'wd', 'fsd', 'fwd'].some((kind) => sections.has(kind));
  const kinds = KINDS_FOR[isOpen ? 'undecided' : profile.kind];
  const wanted = kinds.slice(0, 2).find((kind) => !sections.has(kind)) ?? 'rd';
  return [wanted, ...kinds.filter((kind) => kind !== wanted)];
}

/** Nothing says yet whether this will be a raw profile or a file profile. */
function isUndecided({ kind, catalogs }: Profile): boolean {
  return kind === 'raw' && catalogs.sd.members.length + catalogs.wd.members.length === 0;
}

function fitsBetween(kind: Kind, above: Definition, below: Definition | undefined): boolean {
  const earliest = SECTIONS.indexOf(above.section);
  const latest = Math.max(earliest, SECTIONS.indexOf(below?.section ?? 'rd'));
  const order = SECTIONS.indexOf(kind);
  return earliest <= order && order <= latest;
}

/** A comma at the end of the line above shows that the user means to go on with its definition. */
function followsComma(definition: Definition, typed: Item | undefined, at: Position): boolean {
  const above = itemsOf(definition).findLast(
    (item) => item !== typed && byPosition(itemSpan(item), at) < 0,
  );
  return above?.statement.syntax.endsWithComma ?? false;
}
