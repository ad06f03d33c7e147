import { indentOf, trimmedLength } from '#common/plan/vdbenchText';
import { spanInLine, spanKey, type Edit, type Span } from '#common/span';
import type { Section } from '../keywords/keyword';
import { fullSpelling } from '../keywords/table';
import { keywordSpan, type Definition, type Item } from '../model/definition';
import { readItem } from '../model/meaning';
import type { Profile } from '../model/profile';
import { isComment } from '../syntax/readText';
import { isLiteral } from '../syntax/statements';
import { hasHostMarker } from '../syntax/substitution';
import { endLineOf, forEachItem, isNear, linesOf } from './cursor';

type LineRange = Pick<Span, 'line' | 'endLine'>;

const ALL_LINES: LineRange = { line: 1, endLine: Infinity };

/**
 * Changes only what Vdbench never sees: indentation, trailing white space, runs of empty lines
 * and the case of keywords. It leaves a blank inside a line alone, since that one has a meaning.
 */
export function formatEdits(profile: Profile, file: string, indent: string): Edit[] {
  const lines = linesOf(profile, file);
  const lastWritten = lines.findLastIndex((text) => !isEmpty(text));
  const continuing = continuationLines(profile, file);

  const edits = lines.slice(0, endLineOf(profile, file)).flatMap((text, index): Edit[] => {
    const line = index + 1;
    if (!isEmpty(text)) return marginEdits(file, line, text, continuing.has(line) ? indent : '');
    const isSurplus = index > lastWritten || isEmpty(lines[index - 1] ?? '');
    if (isSurplus && line < lines.length) {
      return [{ span: { file, line, column: 1, endLine: line + 1, endColumn: 1 }, text: '' }];
    }
    return text === '' ? [] : [{ span: spanInLine(file, line, 1, text.length + 1), text: '' }];
  });
  const lowerCase = keywordEdits(profile, file, ALL_LINES, (item, { head }) =>
    item.keyword || item === head ? item.syntax.keyword : undefined,
  );
  return [...edits, ...lowerCase];
}

/** Spells out each abbreviation whose full form means the same, in some lines or in all. */
export function spellOutEdits(
  profile: Profile,
  file: string,
  lines: LineRange = ALL_LINES,
): Edit[] {
  return keywordEdits(profile, file, lines, (item, definition) => {
    if (!isSectionKnown(profile, definition)) return undefined;
    const full = fullKeyword(item);
    return full && readsTheSame(item, full, definition.section, profile) ? full : undefined;
  });
}

/** The full form of an abbreviated keyword. `size` for `sizes` does not count as one. */
export function fullKeyword({ keyword, syntax }: Item): string | undefined {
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

/** A comment keeps its indentation, which may line it up with anything. */
function marginEdits(file: string, line: number, text: string, indent: string): Edit[] {
  const edits: Edit[] = [];
  const start = indentOf(text);
  const end = trimmedLength(text);
  if (!isComment(text) && text.slice(0, start) !== indent) {
    edits.push({ span: spanInLine(file, line, 1, start + 1), text: indent });
  }
  if (end < text.length) {
    edits.push({ span: spanInLine(file, line, end + 1, text.length + 1), text: '' });
  }
  return edits;
}

/** The lines that go on with a list, or with a definition that began earlier in the same file. */
function continuationLines(profile: Profile, file: string): Set<number> {
  const continuing = new Set<number>();
  forEachItem(profile, file, ({ statement, syntax }, { head }) => {
    if (syntax !== statement.syntax.items[0]) return;
    const [first, ...others] = statement.lines;
    const opening = head?.statement.lines[0];
    if (opening?.file === file && opening.number < first.number) continuing.add(first.number);
    for (const line of others) {
      if (line.file === file) continuing.add(line.number);
    }
  });
  return continuing;
}

function isEmpty(text: string): boolean {
  return indentOf(text) >= text.length;
}

/** The way a value is read can depend on how its keyword was typed. */
function readsTheSame(item: Item, keyword: string, section: Section, profile: Profile): boolean {
  const { statement, syntax, value } = item;
  if (value === undefined) return false;
  // Only with these keywords in full is a list not split at its hyphens.
  const keepsHyphens = /^(host|replay|misc)/.test(keyword);
  if (keepsHyphens && syntax.entries.some(({ isDash }) => isDash)) return false;
  const { version } = profile.environment;
  const reading = readItem(statement.syntax.text, { ...syntax, keyword }, section, version);
  return JSON.stringify(reading.value) === JSON.stringify(value);
}

function keywordEdits(
  profile: Profile,
  file: string,
  { line, endLine }: LineRange,
  spell: (item: Item, definition: Definition) => string | undefined,
): Edit[] {
  const isHarmless = createSafetyTest(profile);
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

/** Host markers and the variables of 5.04.05 depend on how a keyword is spelled. */
function createSafetyTest(profile: Profile): (item: Item, typed: string, text: string) => boolean {
  const { variables, version } = profile.environment;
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
