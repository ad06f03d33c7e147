// The fixes that switch a finding off by a comment.
import type { Finding, Fix } from '#common/finding';
import { lineBreakOf, type SourceFile } from '#common/source';
import { spanInLine, type Edit } from '#common/span';
import { IGNORE } from './visible';

/** These stand on the first line, whatever that is. */
const ABOUT_THE_FILE = new Set(['no-run', 'encoding']);

/** A file, with how its language writes comments. */
export interface Commentable {
  readonly source: SourceFile;
  readonly sign: string;
  readonly lineText: (line: number) => string;
  readonly isComment: (text: string) => boolean;
}

export function ignoreFixes(finding: Finding, file: Commentable): Fix[] {
  const { code } = finding;
  const inFile = {
    title: `Ignore ${code} in this file`,
    edits: [lineAbove(file.source, 1, `${file.sign} ${IGNORE}-file ${code}`)],
  };
  if (ABOUT_THE_FILE.has(code)) return [inFile];
  const { line } = finding.origin ?? finding.span;
  return [{ title: `Ignore ${code} here`, edits: [ignoreEdit(file, line, code)] }, inFile];
}

/** A comment covers only the line right below it, so one that is there already takes the code. */
function ignoreEdit(file: Commentable, line: number, code: string): Edit {
  const { source, sign, lineText, isComment } = file;
  const above = line > 1 ? lineText(line - 1) : '';
  const at = isComment(above) ? above.indexOf(`${IGNORE} `) : -1;
  if (at >= 0) {
    const column = at + IGNORE.length + 1;
    return { span: spanInLine(source.path, line - 1, column, column), text: ` ${code}` };
  }
  const indent = /^[ \t]*/.exec(lineText(line))?.[0] ?? '';
  return lineAbove(source, line, `${indent}${sign} ${IGNORE} ${code}`);
}

export function lineAbove(source: SourceFile, line: number, text: string): Edit {
  return { span: spanInLine(source.path, line, 1, 1), text: text + lineBreakOf(source.text) };
}
