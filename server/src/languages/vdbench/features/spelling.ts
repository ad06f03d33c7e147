// Edits to the way keywords are written, which leave their meaning alone.
import { spanKey, type Edit, type Span } from '#common/span';
import type { Section } from '../keywords/keyword';
import { fullSpelling } from '../keywords/table';
import { keywordSpan, type Definition, type Item } from '../model/definition';
import type { Profile } from '../model/profile';
import { readItem } from '../model/reading';
import { hasHostMarker } from '../syntax/hostMarkers';
import { isLiteral } from '../syntax/stream';
import type { Version } from '#common/configuration/vdbenchVersions';
import { forEachItem, isNear } from './cursor';

type Lines = Pick<Span, 'line' | 'endLine'>;

const ALL_LINES: Lines = { line: 1, endLine: Infinity };

/** Spells out each abbreviation whose full form means the same, in some lines or in all. */
export function spellOutEdits(
  profile: Profile,
  file: string,
  { line, endLine }: Lines = ALL_LINES,
): Edit[] {
  return keywordEdits(profile, { file, line, endLine }, (item, definition) => {
    if (!isSectionKnown(profile, definition)) return undefined;
    const full = spelledOut(item);
    const { version } = profile.surroundings;
    return full !== undefined && readsTheSame(item, full, definition.section, version)
      ? full
      : undefined;
  });
}

export function lowerCaseEdits(profile: Profile, file: string): Edit[] {
  return keywordEdits(profile, { file, ...ALL_LINES }, (item, { head }) =>
    item.keyword || item === head ? item.syntax.keyword : undefined,
  );
}

/** The full form of an abbreviated keyword. `size` for `sizes` does not count as one. */
export function spelledOut({ keyword, syntax }: Item): string | undefined {
  if (!keyword || keyword.name === syntax.keyword) return undefined;
  const full = fullSpelling(keyword, syntax.keyword);
  return full === syntax.keyword || full === `${syntax.keyword}s` ? undefined : full;
}

/** Loose items at the top of a file with no rd may be included into any section. */
export function isSectionKnown({ jobs }: Profile, { section }: Definition): boolean {
  return section !== 'general' || jobs.length > 0;
}

export function isKeywordLiteral({ statement, syntax }: Item): boolean {
  return isLiteral(statement, { start: syntax.start, end: syntax.keywordEnd });
}

/** The way a value is read can depend on how its keyword was typed. */
function readsTheSame(item: Item, keyword: string, section: Section, version: Version): boolean {
  const { statement, syntax, value } = item;
  if (value === undefined) return false;
  // Only with these keywords in full is a list not split at its hyphens.
  const keepsHyphens = /^(host|replay|misc)/.test(keyword);
  if (keepsHyphens && syntax.entries.some(({ isDash }) => isDash)) return false;
  const reading = readItem(statement.syntax.text, { ...syntax, keyword }, section, version);
  return JSON.stringify(reading.value) === JSON.stringify(value);
}

function keywordEdits(
  profile: Profile,
  { file, line, endLine }: Lines & Pick<Span, 'file'>,
  spell: (item: Item, definition: Definition) => string | undefined,
): Edit[] {
  const isHarmless = harmlessIn(profile);
  const editFor = (item: Item, text: string | undefined): Edit | undefined => {
    const typed = item.statement.syntax.text.slice(item.syntax.start, item.syntax.keywordEnd);
    if (text === undefined || text === typed || !/^\w+$/.test(typed)) return undefined;
    const isSafe = isKeywordLiteral(item) && isHarmless(item, typed, text);
    return isSafe ? { span: keywordSpan(item), text } : undefined;
  };

  // Host markers and repeated includes read one place several times, and all readings must agree.
  const edits = new Map<string, Edit | undefined>();
  forEachItem(profile, file, (item, definition) => {
    if (!isNear(item, line, endLine)) return;
    const edit = editFor(item, spell(item, definition));
    const key = spanKey(keywordSpan(item));
    const agrees = !edits.has(key) || edits.get(key)?.text === edit?.text;
    edits.set(key, agrees ? edit : undefined);
  });
  return [...edits.values()].filter((edit) => edit !== undefined);
}

/** Two steps before the parsing look at the very letters of a keyword. */
function harmlessIn(profile: Profile): (item: Item, typed: string, text: string) => boolean {
  const { variables, version } = profile.surroundings;
  // Host markers tell where a definition begins by the first letters of a line.
  const hasMarkers = profile.text.lines.some(({ text }) => hasHostMarker(text));
  const beginsGroup = (keyword: string): boolean => /^(f?sd|f?wd|rd)/.test(keyword);
  // In 5.04.05 a variable overwrites the value after any `NAME=`.
  const overwriting = version === '5.04.05' ? Object.keys(variables) : [];

  return ({ statement, syntax }, typed, text) => {
    const startsLine = statement.syntax.items[0] === syntax || statement.lines.length > 1;
    if (hasMarkers && startsLine && beginsGroup(typed) !== beginsGroup(text)) return false;
    return !overwriting.some((name) => typed.endsWith(name) || text.endsWith(name));
  };
}
