import { byPosition, type Position } from '#common/span';
import {
  fullList,
  snippetEntry,
  type Completion,
  type Suggestions,
} from '#server/languages/shared/completion';
import {
  keyOf,
  SECTIONS,
  type DefinitionKind,
  type Keyword,
  type Section,
} from '#server/languages/vdbench/keywords/keyword';
import {
  SECTION_DOCS,
  usableKeywords,
  REFUSED_ON_TEMPLATE,
} from '#server/languages/vdbench/keywords/table';
import {
  itemSpan,
  valueOf,
  itemsOf,
  type Definition,
  type Item,
} from '#server/languages/vdbench/model/definition';
import type { Profile } from '#server/languages/vdbench/model/profile';
import type { CursorContext } from '../cursor';
import { keywordDoc } from '../describe';
import SNIPPETS from '../../../../../../syntaxes/vdbench.snippets.json';

interface KeywordPlace {
  /** Its item is the one whose keyword is being written. */
  readonly context: CursorContext;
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
const KINDS_FOR: Readonly<Record<Profile['kind'] | 'undecided', readonly DefinitionKind[]>> = {
  raw: ['sd', 'wd', 'rd', 'hd', 'rg'],
  file: ['fsd', 'fwd', 'rd', 'hd'],
  undecided: ['sd', 'fsd', 'hd', 'rg', 'wd', 'fwd', 'rd'],
};

const INCLUDE: Completion = {
  label: 'include',
  kind: 'keyword',
  doc: 'Inserts another file here.',
};

export function suggestKeywords(profile: Profile, place: KeywordPlace): Suggestions {
  const entries = keywordEntries(profile, place);
  const ending = { continues: true, ...(place.isInFront && { suffix: ',' }) } as const;
  return fullList(
    entries.map((entry) =>
      entry.kind === 'snippet' ? entry : { ...entry, text: `${entry.label}=`, ...ending },
    ),
  );
}

function keywordEntries(profile: Profile, place: KeywordPlace): Completion[] {
  const { context, position, startsLine, isAlone } = place;
  const { item, next } = context;
  // `rd` on the way to `rdpct` opens a definition for the moment.
  const definition =
    item && item === context.definition.head ? context.previous : context.definition;
  const own = listUnusedKeywords(profile, definition, item).map((keyword): Completion => ({
    label: keyword.name,
    kind: 'keyword',
    doc: keywordDoc(keyword),
  }));
  if (!startsLine) return own;

  const others = profile.definitions.filter(({ head }) => head !== item);
  const kinds = rankKinds(profile, others).filter((kind) => fitsBetween(kind, definition, next));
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

function listUnusedKeywords(profile: Profile, definition: Definition, typed?: Item): Keyword[] {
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
  if (since > profile.environment.version) return false;
  // Without an sd or a wd, a raw profile may yet become a file profile.
  const { sd, wd } = profile.catalogs;
  const isDecided = profile.kind === 'file' || sd.members.length + wd.members.length > 0;
  if (only !== profile.kind && isDecided) return false;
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
function rankKinds(profile: Profile, given: readonly Definition[]): readonly DefinitionKind[] {
  const sections = new Set<string>(
    given.filter((one) => !one.isTemplate).map(({ section }) => section),
  );
  const isOpen = !['sd', 'wd', 'fsd', 'fwd'].some((kind) => sections.has(kind));
  const kinds = KINDS_FOR[isOpen ? 'undecided' : profile.kind];
  const wanted = kinds.slice(0, 2).find((kind) => !sections.has(kind)) ?? 'rd';
  return [wanted, ...kinds.filter((kind) => kind !== wanted)];
}

function fitsBetween(
  kind: DefinitionKind,
  above: Definition,
  below: Definition | undefined,
): boolean {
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

/** Those that write one of these kinds of definition, and in an empty file the whole profiles. */
function snippetEntries(
  profile: Profile,
  kinds: readonly DefinitionKind[],
  isEmpty: boolean,
): Completion[] {
  const otherWorkload = profile.kind === 'raw' ? ',fwd=' : ',wd=';
  const fitting = Object.values(SNIPPETS).filter((snippet) => {
    const [line = ''] = snippet.body;
    if ('isFileTemplate' in snippet) return isEmpty;
    return kinds.some((kind) => line.startsWith(`${kind}=`)) && !line.includes(otherWorkload);
  });
  return fitting.map(snippetEntry);
}
