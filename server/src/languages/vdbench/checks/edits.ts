// The edits behind quick fixes that reach beyond one value.
import type { Fix } from '#common/finding';
import { lineBreakOf, splitLines } from '#common/source';
import { endOf, spanInLine, type Edit, type Span } from '#common/span';
import { firstItem, itemSpan, lastItem, type Definition, type Item } from '../model/definition';
import type { Profile } from '../model/profile';
import { isLiteral, spanOf } from '../syntax/statements';

export function appendItem(definition: Definition, text: string): Fix | undefined {
  const last = lastItem(definition);
  if (last.syntax.isUnclosed || last.syntax.text === '') return undefined;
  return { title: `Add ${text}`, edits: [{ span: endOf(itemSpan(last)), text: `,${text}` }] };
}

export function removeItem(item: Item): Fix | undefined {
  const edit = removalEdit(item);
  return edit && { title: `Remove ${item.syntax.keyword}=`, edits: [edit] };
}

/** Takes out an item with one comma, or its whole line if it stands alone. */
export function removalEdit({ statement, syntax }: Item): Edit | undefined {
  const { items, text } = statement.syntax;
  if (!isLiteral(statement, syntax)) return undefined;
  if (items.length === 1) {
    const { file, number } = statement.lines[0];
    return { span: wholeLines(file, number, number), text: '' };
  }
  const isFirst = items[0] === syntax;
  const extent = { start: syntax.start - (isFirst ? 0 : 1), end: syntax.end + (isFirst ? 1 : 0) };
  if (text[isFirst ? syntax.end : extent.start] !== ',') return undefined;
  return { span: spanOf(statement, extent), text: '' };
}

/** Inserts whole lines above the line on which a definition begins. */
export function insertAbove(
  profile: Profile,
  definition: Definition,
  lines: string[],
): Edit | undefined {
  const { statement, syntax } = firstItem(definition);
  if (statement.syntax.items[0] !== syntax) return undefined;
  const { file, number } = statement.lines[0];
  const lineBreak = lineBreakOf(sourceText(profile, file));
  return { span: spanInLine(file, number, 1, 1), text: lines.join(lineBreak) + lineBreak };
}

export function moveAbove(
  profile: Profile,
  moved: Definition,
  above: Definition,
): Edit[] | undefined {
  const first = firstItem(moved);
  const last = lastItem(moved);
  const from = itemSpan(first);
  const to = itemSpan(last);
  const ownsItsLines =
    first.statement.syntax.items[0] === first.syntax &&
    last.statement.syntax.items.at(-1) === last.syntax;
  if (!ownsItsLines || from.file !== to.file) return undefined;
  const lines = splitLines(sourceText(profile, from.file)).slice(from.line - 1, to.endLine);
  const insertion = insertAbove(profile, above, lines);
  return insertion && [insertion, { span: wholeLines(from.file, from.line, to.endLine), text: '' }];
}

function wholeLines(file: string, line: number, lastLine: number): Span {
  return { file, line, column: 1, endLine: lastLine + 1, endColumn: 1 };
}

function sourceText({ text }: Profile, file: string): string {
  return text.sources.find(({ path }) => path === file)?.text ?? '';
}
