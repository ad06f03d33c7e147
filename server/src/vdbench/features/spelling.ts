// Edits to the way keywords are written, which leave their meaning alone.
import { spanKey, type Edit, type Span } from '../../common/span';
import type { Section } from '../keywords/keyword';
import { fullSpelling } from '../keywords/table';
import { keywordSpan, type Definition, type Item } from '../model/definition';
import type { Profile } from '../model/profile';
import { readItem } from '../model/reading';
import { hasHostMarker } from '../syntax/hostMarkers';
import { isLiteral } from '../syntax/stream';
import type { Version } from '../versions';
import { forEachItem, isNear } from './cursor';

/** Spells out each abbreviation whose full form means the same, in some lines or in all. */
export function spellOutEdits(
  profile: Profile,
  file: string,
  { line, endLine }: Pick<Span, 'line' | 'endLine'> = { line: 1, endLine: Infinity },
): Edit[] {
  return keywordEdits(profile, file, (item, { section }) => {
    const full = isNear(item, line, endLine) ? spelledOut(item) : undefined;
    if (full === undefined) return undefined;
    return readsTheSame(item, full, section, profile.surroundings.version) ? full : undefined;
  });
}

export function lowerCaseEdits(profile: Profile, file: string): Edit[] {
  return keywordEdits(profile, file, (item, { head }) =>
    item.keyword || item === head ? item.syntax.keyword : undefined,
  );
}

/** The full form of an abbreviated keyword. `size` for `sizes` does not count as one. */
export function spelledOut({ keyword, syntax }: Item): string | undefined {
  if (!keyword || keyword.name === syntax.keyword) return undefined;
  const full = fullSpelling(keyword, syntax.keyword);
  return full === syntax.keyword || full === `${syntax.keyword}s` ? undefined : full;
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
  file: string,
  spell: (item: Item, definition: Definition) => string | undefined,
): Edit[] {
  const isHarmless = harmlessIn(profile);
  const edits = new Map<string, Edit>();
  forEachItem(profile, file, (item, definition) => {
    const text = spell(item, definition);
    if (text === undefined) return;
    const typed = item.statement.syntax.text.slice(item.syntax.start, item.syntax.keywordEnd);
    if (text === typed || !/^\w+$/.test(typed)) return;
    if (!isKeywordLiteral(item) || !isHarmless(item, typed, text)) return;
    // Host markers repeat a line, and its items with it.
    const span = keywordSpan(item);
    edits.set(spanKey(span), { span, text });
  });
  return [...edits.values()];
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
