// Completions for values: words, names, paths, variables and the codes of findings.
import { dirname, isAbsolute, resolve } from 'node:path';
import { groupBy } from '#common/lists';
import { touches, type Position } from '#common/span';
import { counted } from '#common/words';
import {
  filterByPrefix,
  fullList,
  MAX_ENTRIES,
  type Completion,
  type Suggestions,
  type Word,
} from '#server/languages/shared/completion';
import { FINDINGS } from '#server/languages/vdbench/findings';
import type { Section, DefinitionKind } from '#server/languages/vdbench/keywords/keyword';
import { wordsIn, type Definition, type Item } from '#server/languages/vdbench/model/definition';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { getSecrets } from '#server/languages/vdbench/secrets';
import { stemOf } from '#server/languages/vdbench/syntax/ranges';
import { itemsSummary } from '../describe';
import {
  listMentions,
  lookUp,
  lookupRule,
  quotedName,
  successorOf,
  type ReferenceLookup,
} from '../mentions';

interface ValuePlace extends Word {
  readonly definition: Definition;
  readonly item: Item;
  readonly isQuoted: boolean;
  /** It follows the `-` of a range. */
  readonly endsRange: boolean;
}

const MAX_WILDCARDS = 10;

/** The first offer for these. Together they make a profile that runs without a warning. */
const USUAL: Readonly<Partial<Record<Section, Readonly<Record<string, string>>>>> = {
  sd: { threads: '8' },
  wd: { xfersize: '4k' },
  fsd: { depth: '2', width: '4', files: '16', sizes: '1m' },
  fwd: { xfersize: '4k', threads: '8' },
  rd: { format: 'restart', warmup: '5', threads: '8', xfersize: '4k' },
};

const MAX_MISSING = 10;

/** No wildcard or variable, and none of the words by which an rd splits its sds. */
const NAME = /^(?!single$|range$|setsof)[a-z_][\w.-]*$/i;

/** Vdbench reads a meaning into these, even between quotes. */
const SPECIAL_CHARACTERS = /["$!()[^{}\p{Cc}]/u;

interface PathPlace {
  /** The path up to the word at the cursor. It starts at the profile's own folder. */
  readonly folder: string;
  readonly typed: string;
  readonly isQuoted?: boolean;
}

export function suggestValues(profile: Profile, place: ValuePlace): Suggestions {
  const { definition, item } = place;
  if (item === definition.head) return suggestNewNames(profile, definition);
  const lookup = lookupRule(item, definition.section);
  const listed = findListedNames(place);
  const names = lookup ? suggestNames(profile, lookup, place, listed) : fullList([]);
  // Words such as `single`, which take the place of names, work only alone.
  const words = lookup && item.syntax.isList ? [] : wordEntries(profile, place);
  const left = words.filter(({ label }) => !listed.has(label));
  return { ...names, entries: [...names.entries, ...left] };
}

export function suggestVariables(profile: Profile, sign: string, position: Position): Suggestions {
  const details = new Map(
    Object.entries(getSecrets(profile).hideVariables(profile.environment.variables)),
  );
  for (const { name, span } of profile.text.variableUses) {
    const isOffered = /^\w+$/.test(name) && !touches(span, position);
    if (isOffered && !details.has(name)) details.set(name, 'no value yet');
  }
  if (!details.has('host')) details.set('host', 'repeats the line for each host');
  return fullList(
    [...details].map(([name, detail]) => ({ label: sign + name, kind: 'variable', detail })),
  );
}

export function suggestIncludes(profile: Profile, place: PathPlace): Suggestions {
  const { names, isPartial } = listFolder(profile, place);
  return { entries: names.map(pathEntry), isPartial };
}

/** For a lun or an anchor: a new name first, since what exists may hold data. Never a device. */
export function suggestStoragePaths(
  profile: Profile,
  owner: Definition,
  place: PathPlace,
): Suggestions {
  if (/^\/+dev\/(?!shm\/)/.test(place.folder)) return fullList([]);
  const isAnchor = owner.section === 'fsd';
  const { names, isPartial } = listFolder(profile, place);
  const existing = names
    .filter((name) => (!isAnchor || name.endsWith('/')) && !SPECIAL_CHARACTERS.test(name))
    .map((name): Completion => {
      const [, stem = '', slash = ''] = /^(.*?)(\/?)$/.exec(name) ?? [];
      return {
        ...pathEntry(name),
        text: (place.isQuoted ? stem : quotedName(stem, 'alone')) + slash,
      };
    });
  const label = findNewName(profile, owner, place.folder);
  const kind = isAnchor ? 'folder' : 'file';
  return { entries: [{ label, kind, detail: `a new ${kind}` }, ...existing], isPartial };
}

export function suggestCodes(): Suggestions {
  const findings = Object.entries(FINDINGS);
  return fullList(
    findings.map(([label, kind]) => ({ label, kind: 'value', doc: kind.explanation })),
  );
}

/** The other entries of the list, with each name that its ranges stand for. */
function findListedNames({ item, typed, rest, endsRange }: ValuePlace): Set<string> {
  if (!item.syntax.isList) return new Set();
  const written = item.syntax.entries.map(({ text }) => text);
  const listed = new Set(endsRange ? written : [...written, ...wordsIn(item.value)]);
  listed.delete(typed + rest);
  return listed;
}

function wordEntries({ environment }: Profile, { definition, item }: ValuePlace): Completion[] {
  const { keyword, syntax } = item;
  const offers = keyword?.type.offers ?? [];
  const usual = USUAL[definition.section]?.[keyword?.name ?? ''];
  const first = usual ? [offers.find(({ word }) => word === usual) ?? { word: usual }] : [];
  return [...first, ...offers.filter(({ word }) => word !== usual)]
    .filter(({ since = '' }) => since <= environment.version)
    .filter(({ word }) => !syntax.isList || !(word.startsWith('(') || word === 'curve'))
    .map(({ word, doc }) => ({ label: word, kind: 'value', doc }));
}

function suggestNames(
  profile: Profile,
  { kind, by }: ReferenceLookup,
  place: ValuePlace,
  listed: ReadonlySet<string>,
): Suggestions {
  const { members } = profile.catalogs[kind];
  const fitting = filterByPrefix(members, place.typed, ({ name }) => name);
  const names = fitting
    .filter(({ name }) => name !== '' && !listed.has(name))
    .slice(0, MAX_ENTRIES)
    .map(({ name, items }) => nameEntry(name, itemsSummary(profile, items), place));
  const takesWildcards = by !== 'name' && !place.endsRange;
  const wildcards = (takesWildcards ? listWildcards(fitting, members) : [])
    .filter(({ pattern }) => !listed.has(pattern))
    .map(({ pattern, count }) => nameEntry(pattern, counted(count, kind), place));
  const isPartial = members.length > MAX_ENTRIES;
  return { entries: isPartial ? [...wildcards, ...names] : [...names, ...wildcards], isPartial };
}

function nameEntry(label: string, detail: string, { item, isQuoted }: ValuePlace): Completion {
  const text = isQuoted ? label : quotedName(label, item.syntax.isList ? 'in a list' : 'alone');
  return { label, kind: 'name', text, detail };
}

/** One for each stem that several numbered names share, and `*` where that is not all of them. */
function listWildcards(
  fitting: readonly Definition[],
  members: readonly Definition[],
): { pattern: string; count: number }[] {
  const byStem = groupBy(fitting, ({ name }) => stemOf(name));
  const shared = [...byStem].filter(([, group]) => group.length > 1).map(([stem]) => stem);
  const stems = [...shared.slice(0, MAX_WILDCARDS), ...(byStem.size > 1 ? [''] : [])];
  return stems.map((stem) => ({
    pattern: `${stem}*`,
    count: members.filter(({ name }) => name.startsWith(stem)).length,
  }));
}

function suggestNewNames(profile: Profile, definition: Definition): Suggestions {
  const { section } = definition;
  if (section === 'general') return fullList([]);
  const missing = findUndefinedNames(profile, section);
  const entries = missing.map((label): Completion => ({
    label,
    kind: 'name',
    detail: 'used, but not defined',
  }));
  const next = nextName(profile, section, definition);
  if (next !== undefined && !missing.includes(next)) entries.push({ label: next, kind: 'name' });
  if (section === 'rg') return fullList(entries);
  const doc = `Defaults for the ${section}s below it.`;
  return fullList([...entries, { label: 'default', kind: 'value', doc }]);
}

function findUndefinedNames(profile: Profile, kind: DefinitionKind): string[] {
  const missing = new Set<string>();
  for (const { lookup, patterns } of listMentions(profile, kind)) {
    for (const name of patterns) {
      if (!NAME.test(name) || lookUp(profile, lookup, name).length > 0) continue;
      if (missing.add(name).size === MAX_MISSING) return [...missing];
    }
  }
  return [...missing];
}

function nextName(
  profile: Profile,
  kind: DefinitionKind,
  definition: Definition,
): string | undefined {
  const others = profile.sections[kind];
  const above = others[others.indexOf(definition) - 1];
  const isFirst = others.every((other) => other === definition || other.isTemplate);
  const next = isFirst ? `${kind}1` : above && successorOf(above.name);
  return next !== undefined && !isFirst && profile.catalogs[kind].find(next) ? undefined : next;
}

function findNewName({ root, environment }: Profile, owner: Definition, folder: string): string {
  const stem = /^[a-z_][\w.-]*$/i.test(owner.name) ? owner.name : 'scratch';
  const ending = owner.section === 'fsd' ? 'tree' : 'dat';
  for (let number = 1; ; number++) {
    const name = `${stem}${number > 1 ? `_${number}` : ''}.${ending}`;
    if (!environment.files.exists(resolve(dirname(root.path), folder, name))) return name;
  }
}

function listFolder(
  { root, environment }: Profile,
  { folder, typed }: PathPlace,
): { names: readonly string[]; isPartial: boolean } {
  // An untitled profile has no folder to start from.
  if (!isAbsolute(root.path) && !isAbsolute(folder)) return { names: [], isPartial: false };
  const path = resolve(dirname(root.path), folder);
  const names = environment.files
    .list(path)
    .filter((name) => !name.startsWith('.') && resolve(path, name) !== root.path);
  const shown = filterByPrefix(names, typed, (name) => name).slice(0, MAX_ENTRIES);
  return { names: shown, isPartial: names.length > MAX_ENTRIES };
}

function pathEntry(label: string): Completion {
  return label.endsWith('/') ? { label, kind: 'folder', continues: true } : { label, kind: 'file' };
}
