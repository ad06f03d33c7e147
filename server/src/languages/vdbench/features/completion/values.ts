import {
  all,
  MOST_ENTRIES,
  narrowed,
  type Choices,
  type Completion,
} from '#server/languages/shared/completion';
import { counted } from '#common/words';
import type { Section } from '#server/languages/vdbench/keywords/keyword';
import { wordsIn, type Definition, type Item } from '#server/languages/vdbench/model/definition';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { itemsSummary } from '../describe';
import { lookupOf, type Lookup } from '../mentions';
import { quotedName, stemOf } from '../names';
import { newNameChoices } from './newNames';

export interface ValuePlace {
  readonly definition: Definition;
  readonly item: Item;
  /** The two parts of the word at the cursor. */
  readonly typed: string;
  readonly rest: string;
  readonly isQuoted: boolean;
  /** It follows the `-` of a range. */
  readonly endsRange: boolean;
}

const MOST_WILDCARDS = 10;

/** The first offer for these. Together they make a profile that runs without a warning. */
const USUAL: Readonly<Partial<Record<Section, Readonly<Record<string, string>>>>> = {
  sd: { threads: '8' },
  wd: { xfersize: '4k' },
  fsd: { depth: '2', width: '4', files: '16', sizes: '1m' },
  fwd: { xfersize: '4k', threads: '8' },
  rd: { format: 'restart', warmup: '5', threads: '8', xfersize: '4k' },
};

export function valueChoices(profile: Profile, place: ValuePlace): Choices {
  const { definition, item } = place;
  if (item === definition.head) return newNameChoices(profile, definition);
  const lookup = lookupOf(item, definition.section);
  const listed = alreadyListed(place);
  const names = lookup ? nameChoices(profile, lookup, place, listed) : all([]);
  // Words such as `single`, which take the place of names, work only alone.
  const words = lookup && item.syntax.isList ? [] : wordEntries(profile, place);
  const left = words.filter(({ label }) => !listed.has(label));
  return { ...names, entries: [...names.entries, ...left] };
}

/** The other entries of the list, with each name that its ranges stand for. */
function alreadyListed({ item, typed, rest, endsRange }: ValuePlace): Set<string> {
  if (!item.syntax.isList) return new Set();
  const written = item.syntax.entries.map(({ text }) => text);
  const listed = new Set(endsRange ? written : [...written, ...wordsIn(item.value)]);
  listed.delete(typed + rest);
  return listed;
}

function wordEntries({ surroundings }: Profile, { definition, item }: ValuePlace): Completion[] {
  const { keyword, syntax } = item;
  const offers = keyword?.type.offers ?? [];
  const usual = USUAL[definition.section]?.[keyword?.name ?? ''];
  const first = usual ? [offers.find(({ word }) => word === usual) ?? { word: usual }] : [];
  return [...first, ...offers.filter(({ word }) => word !== usual)]
    .filter(({ since = '' }) => since <= surroundings.version)
    .filter(({ word }) => !syntax.isList || !(word.startsWith('(') || word === 'curve'))
    .map(({ word, doc }) => ({ label: word, kind: 'value', doc }));
}

function nameChoices(
  profile: Profile,
  { kind, by }: Lookup,
  place: ValuePlace,
  listed: ReadonlySet<string>,
): Choices {
  const { members } = profile.catalogs[kind];
  const fitting = narrowed(members, place.typed, ({ name }) => name);
  const names = fitting
    .filter(({ name }) => name !== '' && !listed.has(name))
    .slice(0, MOST_ENTRIES)
    .map(({ name, items }) => nameEntry(name, itemsSummary(profile, items), place));
  const takesWildcards = by !== 'name' && !place.endsRange;
  const wildcards = (takesWildcards ? wildcardsFor(fitting, members) : [])
    .filter(({ pattern }) => !listed.has(pattern))
    .map(({ pattern, count }) => nameEntry(pattern, counted(count, kind), place));
  const isPartial = members.length > MOST_ENTRIES;
  return { entries: isPartial ? [...wildcards, ...names] : [...names, ...wildcards], isPartial };
}

function nameEntry(label: string, detail: string, { item, isQuoted }: ValuePlace): Completion {
  const text = isQuoted ? label : quotedName(label, item.syntax.isList ? 'in a list' : 'alone');
  return { label, kind: 'name', text, detail };
}

/** One for each stem that several numbered names share, and `*` where that is not all of them. */
function wildcardsFor(
  fitting: readonly Definition[],
  members: readonly Definition[],
): { pattern: string; count: number }[] {
  const counts = new Map<string, number>();
  for (const { name } of fitting) {
    const stem = stemOf(name);
    counts.set(stem, (counts.get(stem) ?? 0) + 1);
  }
  const shared = [...counts].filter(([, count]) => count > 1).map(([stem]) => stem);
  const stems = [...shared.slice(0, MOST_WILDCARDS), ...(counts.size > 1 ? [''] : [])];
  return stems.map((stem) => ({
    pattern: `${stem}*`,
    count: members.filter(({ name }) => name.startsWith(stem)).length,
  }));
}
