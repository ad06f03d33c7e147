import { dirname, resolve } from 'node:path';
import { spanInLine, type Position, type Span } from '../../common/span';
import { counted } from '../../common/words';
import { FINDINGS } from '../findings';
import { keyOf, SECTIONS, type Keyword, type Kind, type Section } from '../keywords/keyword';
import { findKeyword, KINDS, SECTION_DOCS, usableKeywords } from '../keywords/table';
import { itemText, type Definition, type Item } from '../model/definition';
import type { Profile } from '../model/profile';
import { isComment } from '../syntax/lines';
import { maskLine } from '../syntax/quotes';
import { linesOf, spotAt } from './cursor';
import { keywordDoc } from './describe';

export interface Completion {
  readonly label: string;
  readonly kind: 'keyword' | 'definition' | 'value' | 'name' | 'variable' | 'file' | 'folder';
  /** The label, unless given. */
  readonly text?: string;
  readonly detail?: string;
  /** Markdown. */
  readonly doc?: string | undefined;
  /** Accepting it leaves the cursor where there is more to complete. */
  readonly continues?: true;
}

export interface Completions {
  /** What a completion replaces. */
  readonly span: Span;
  /** The likeliest first. */
  readonly entries: readonly Completion[];
  /** There are more, which typing on will bring. */
  readonly isPartial: boolean;
}

const MOST_NAMES = 100;

/** The keywords that most definitions need come first. */
const COMMON = [
  'lun',
  'anchor',
  'sd',
  'fsd',
  'wd',
  'fwd',
  'iorate',
  'fwdrate',
  'size',
  'openflags',
  'xfersize',
  'rdpct',
  'seekpct',
  'operation',
  'elapsed',
  'interval',
  'warmup',
  'threads',
];

export function completionsAt(profile: Profile, position: Position): Completions {
  const line = linesOf(profile, position.file)[position.line - 1] ?? '';
  const before = line.slice(0, position.column - 1);
  const after = line.slice(position.column - 1);
  const offer = (
    typed: string,
    entries: readonly Completion[],
    rest = /^[\w.*]*/.exec(after)?.[0] ?? '',
  ): Completions => ({
    span: spanInLine(
      position.file,
      position.line,
      position.column - typed.length,
      position.column + rest.length,
    ),
    entries: entries.slice(0, MOST_NAMES),
    isPartial: entries.length > MOST_NAMES,
  });
  const word = /[^\s,=()"]*$/.exec(before.slice(-256))?.[0] ?? '';

  if (/benchlens-ignore(-file)?\s[\w\s,-]*$/.test(before)) return offer(word, findingCodes());
  if (isComment(before)) return offer('', []);
  const variable = /[$!]\w*$/.exec(word)?.[0];
  if (variable !== undefined) return offer(variable, variables(profile, variable.charAt(0)));
  const path = /^\s*include=(.*)$/.exec(before)?.[1];
  if (path !== undefined) return offer(path.replace(/^.*[\\/]/, ''), includePaths(profile, path));
  if (maskLine(`${before}.`).text.includes(' ')) return offer('', []);

  const { definition, item } = spotAt(profile, position);
  const isInValue =
    /[=(]$/.test(before.slice(0, before.length - word.length)) || isInList(item, before, word);
  if (!isInValue) {
    const context = item && item === definition.head ? previous(profile, definition) : definition;
    const startsLine = before.trim() === word;
    return offer(
      word,
      keywords(profile, context, { item, startsLine, hasEquals: /^\w*=/.test(after) }),
    );
  }
  if (!item) return offer('', []);
  if (item === definition.head)
    return offer(word, [
      {
        label: 'default',
        kind: 'value',
        doc: `What the ${definition.section}s below it start from.`,
      },
    ]);
  const typed = item.syntax.isList ? word.replace(/^.*-/, '') : word;
  return offer(typed, item.keyword ? values(profile, item, item.keyword, typed) : []);
}

function isInList(item: Item | undefined, before: string, word: string): boolean {
  const continuesList =
    item !== undefined && item.statement.lines.length > 1 && before.trim() === word;
  return (
    item?.syntax.isList === true && (continuesList || /\([^)]*$|^[^=]*$/.test(before.slice(-4096)))
  );
}

function previous({ general, definitions }: Profile, definition: Definition): Definition {
  return definitions[definitions.indexOf(definition) - 1] ?? general;
}

function keywords(
  { kind, surroundings, definitions }: Profile,
  definition: Definition,
  {
    item,
    startsLine,
    hasEquals,
  }: { item: Item | undefined; startsLine: boolean; hasEquals: boolean },
): Completion[] {
  const { section } = definition;
  const given = new Set(definition.items.filter((other) => other !== item).map(({ key }) => key));
  const isOffered = (keyword: Keyword): boolean =>
    (!given.has(keyOf(keyword)) || keyword.type.isCommand === true) &&
    (keyword.only ?? kind) === kind &&
    (keyword.since ?? '') <= surroundings.version;
  const rank = ({ name }: Keyword): number =>
    COMMON.includes(name) ? COMMON.indexOf(name) : COMMON.length;
  const entry = (label: string): Pick<Completion, 'label' | 'text' | 'continues'> =>
    hasEquals ? { label } : { label, text: `${label}=`, continues: true };

  const own = usableKeywords(section)
    .filter(isOffered)
    .toSorted((a, b) => rank(a) - rank(b))
    .map((keyword): Completion => ({
      ...entry(keyword.name),
      kind: 'keyword',
      doc: keywordDoc(keyword),
    }));
  if (!startsLine) return own;
  const next = definitions[definitions.indexOf(definition) + 1];
  const openers = KINDS.filter((opened) =>
    canOpen(opened, section, next?.head === item ? undefined : next),
  ).map((opened): Completion => ({
    ...entry(opened),
    kind: 'definition',
    detail: SECTION_DOCS[opened].title,
    doc: SECTION_DOCS[opened].doc,
  }));
  const include: Completion = {
    ...entry('include'),
    kind: 'keyword',
    doc: 'Reads another file in this place.',
  };
  const lastLine = (definition.items.findLast((other) => other !== item) ?? definition.head)
    ?.statement.syntax;
  return lastLine?.endsWithComma ? [...own, ...openers, include] : [...openers, ...own, include];
}

/** A definition fits between its neighbours if the order of the sections holds. */
function canOpen(opened: Kind, section: Section, next: Definition | undefined): boolean {
  const order = SECTIONS.indexOf(opened);
  return (
    order >= SECTIONS.indexOf(section) &&
    (!next || order <= Math.max(SECTIONS.indexOf(next.section), SECTIONS.indexOf(section)))
  );
}

function values(profile: Profile, item: Item, keyword: Keyword, typed: string): Completion[] {
  const { offers = [], refersTo } = keyword.type;
  const listed = new Set(
    item.syntax.entries.map(({ text }) => text).filter((text) => text !== typed),
  );
  const offered = offers
    .filter(
      ({ word, since = '' }) =>
        since <= profile.surroundings.version && !(item.syntax.isList && word.startsWith('(')),
    )
    .map(({ word, doc }): Completion => ({ label: word, kind: 'value', doc }));
  const takesWildcards = keyword.name !== 'target' && findKeyword('fwd', 'host') !== keyword;
  const named = refersTo ? names(profile, refersTo, typed, takesWildcards) : [];
  return [...named, ...offered].filter(({ label }) => !listed.has(label));
}

function names(
  { catalogs }: Profile,
  kind: Kind,
  typed: string,
  takesWildcards: boolean,
): Completion[] {
  const { members } = catalogs[kind];
  // In a short list the editor's own fuzzy matching does better than a prefix.
  const fitting =
    members.length > MOST_NAMES ? members.filter(({ name }) => name.startsWith(typed)) : members;
  const stems = new Map<string, number>();
  for (const { name } of takesWildcards ? fitting : []) {
    const stem = name.replace(/\d+$/, '');
    stems.set(stem, (stems.get(stem) ?? 0) + 1);
  }
  if (stems.size > 1) stems.set('', members.length);
  const wildcards = [...stems]
    .filter(([, count]) => count > 1)
    .slice(0, 10)
    .map(([stem]): Completion => {
      const count = members.filter(({ name }) => name.startsWith(stem)).length;
      return { label: `${stem}*`, kind: 'name', detail: counted(count, kind) };
    });
  const plain = fitting.slice(0, MOST_NAMES + 1).map(({ name, items }): Completion => ({
    label: name,
    kind: 'name',
    detail: items
      .slice(0, 4)
      .filter(({ key }) => key !== 'cloud')
      .map(itemText)
      .join(','),
  }));
  return plain.length > MOST_NAMES / 2 ? [...wildcards, ...plain] : [...plain, ...wildcards];
}

function variables({ surroundings, text }: Profile, sign: string): Completion[] {
  const given = Object.entries(surroundings.variables).map(([name, detail]) => ({ name, detail }));
  const used = text.variableUses
    .filter(({ value }) => value === undefined)
    .map(({ name }) => ({ name, detail: 'no value yet' }));
  const host = { name: 'host', detail: 'repeats the line for each host' };
  const byName = new Map(
    [...given, host, ...used].map(({ name, detail }) => [name, detail] as const).toReversed(),
  );
  return [...byName]
    .toReversed()
    .filter(([name]) => name !== '')
    .map(([name, detail]) => ({ label: sign + name, kind: 'variable', detail }));
}

function includePaths({ root, surroundings }: Profile, typed: string): Completion[] {
  const start = typed.replace(/[^\\/]*$/, '');
  const folder = resolve(dirname(root.path), start);
  return surroundings.files
    .list(folder)
    .filter(
      (name) =>
        !name.startsWith('.') &&
        name.startsWith(typed.slice(start.length, start.length + 1)) &&
        resolve(folder, name) !== root.path,
    )
    .map((label) =>
      label.endsWith('/') ? { label, kind: 'folder', continues: true } : { label, kind: 'file' },
    );
}

function findingCodes(): Completion[] {
  return Object.entries(FINDINGS).map(([label, { explanation }]) => ({
    label,
    kind: 'value',
    doc: explanation,
  }));
}
