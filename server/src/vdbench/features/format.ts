import { spanInLine, spanKey, type Edit } from '../../common/span';
import { fullSpelling } from '../keywords/table';
import { keywordSpan, type Definition, type Item } from '../model/definition';
import type { Profile } from '../model/profile';
import { readItem } from '../model/reading';
import { hasHostMarker } from '../syntax/hostMarkers';
import { isComment } from '../syntax/lines';
import { indentOf, trimmedLength } from '../syntax/quotes';
import { isLiteral } from '../syntax/stream';
import { itemsIn, linesOf } from './cursor';

/**
 * Changes only what Vdbench never sees: indentation, trailing white space, runs of empty lines
 * and the case of keywords. It leaves a blank inside a line alone, since that one has a meaning.
 */
export function formatEdits(profile: Profile, file: string, indent: string): Edit[] {
  const lines = linesOf(profile, file);
  const end = profile.text.ends.find((span) => span.file === file)?.line ?? lines.length;
  const continuing = continuationLines(profile, file);
  const edits: Edit[] = [];
  const replace = (line: number, start: number, stop: number, text: string): void => {
    if (lines[line - 1]?.slice(start, stop) !== text)
      edits.push({ span: spanInLine(file, line, start + 1, stop + 1), text });
  };

  let followsGap = true;
  lines.slice(0, end).forEach((text, index) => {
    const line = index + 1;
    const length = trimmedLength(text);
    if (length > 0) {
      if (!isComment(text)) replace(line, 0, indentOf(text), continuing.has(line) ? indent : '');
      replace(line, length, text.length, '');
    } else if (followsGap && line < lines.length) {
      edits.push({ span: { file, line, column: 1, endLine: line + 1, endColumn: 1 }, text: '' });
    } else {
      replace(line, 0, text.length, '');
    }
    followsGap = length <= 0;
  });
  return [...edits, ...keywordEdits(profile, file, ({ syntax }) => syntax.keyword)];
}

/** Spells out each abbreviation whose full form means the same. */
export function spellOutEdits(profile: Profile, file: string): Edit[] {
  return keywordEdits(profile, file, (item, { section }) => {
    const { keyword, syntax, statement, value } = item;
    if (!keyword || value === undefined) return undefined;
    const full = fullSpelling(keyword, syntax.keyword);
    if (full === syntax.keyword || full === `${syntax.keyword}s`) return undefined;
    // The way a value is read can depend on how its keyword was typed.
    const spelled = readItem(
      statement.syntax.text,
      { ...syntax, keyword: full },
      section,
      profile.surroundings.version,
    );
    const keepsList =
      !syntax.isList || !/^(host|replay|misc)/.test(full) || !syntax.text.includes('-');
    return keepsList && JSON.stringify(spelled.value) === JSON.stringify(value) ? full : undefined;
  });
}

function keywordEdits(
  profile: Profile,
  file: string,
  spell: (item: Item, definition: Definition) => string | undefined,
): Edit[] {
  // Host markers tell definitions apart by the first letters of a line, in lower case.
  const keepsLineStarts = profile.text.lines.some(({ text }) => hasHostMarker(text));
  const edits = new Map<string, Edit>();
  for (const { definition, item } of itemsIn(profile, file)) {
    const { statement, syntax } = item;
    const extent = { start: syntax.start, end: syntax.keywordEnd };
    const typed = statement.syntax.text.slice(extent.start, extent.end);
    const isKnown = item.keyword !== undefined || item === definition.head;
    if (
      !isKnown ||
      !/^\w+$/.test(typed) ||
      (keepsLineStarts && statement.syntax.items[0] === syntax)
    )
      continue;
    const text = spell(item, definition);
    if (text === undefined || text === typed || !isLiteral(statement, extent)) continue;
    const span = keywordSpan(item);
    edits.set(spanKey(span), { span, text });
  }
  return [...edits.values()];
}

/** The lines that go on with a definition which began on an earlier line of the same file. */
function continuationLines({ definitions }: Profile, file: string): Set<number> {
  const continuing = new Set<number>();
  for (const { head, items } of definitions) {
    const start = head?.statement.lines[0];
    if (!head || start?.file !== file) continue;
    for (const statement of new Set([head, ...items].map((item) => item.statement))) {
      for (const line of statement.lines) {
        if (line.file === file && line.number > start.number) continuing.add(line.number);
      }
    }
  }
  return continuing;
}
