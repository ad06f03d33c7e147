import { spanInLine, type Edit } from '#common/span';
import type { Profile } from '../model/profile';
import { isComment } from '../syntax/lines';
import { indentOf, trimmedLength } from '#common/plan/vdbenchText';
import { endLineOf, forEachItem, linesOf } from './cursor';
import { lowerCaseEdits } from './spelling';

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
  return [...edits, ...lowerCaseEdits(profile, file)];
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
