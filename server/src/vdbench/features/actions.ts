import type { Finding, Fix } from '../../common/finding';
import { lineBreakOf, type SourceFile } from '../../common/source';
import { spanInLine, type Edit } from '../../common/span';
import type { Profile } from '../model/profile';
import { isComment } from '../syntax/lines';
import { indentOf } from '../syntax/quotes';
import { linesOf } from './cursor';

const IGNORE = 'benchlens-ignore';

/** These stand on the first line, whatever that is. */
const ABOUT_THE_FILE = new Set(['no-run', 'encoding']);

/** A finding's own fixes, then ways to silence it, unless Vdbench would refuse the profile. */
export function fixesFor(profile: Profile | undefined, finding: Finding): Fix[] {
  const { code, severity, fixes } = finding;
  const { file, line } = finding.origin ?? finding.span;
  const source = profile?.text.sources.find(({ path }) => path === file);
  if (severity === 'error' || !profile || !source) return [...fixes];

  const inFile = {
    title: `Ignore ${code} in this file`,
    edits: [lineAbove(source, 1, `# ${IGNORE}-file ${code}`)],
  };
  if (ABOUT_THE_FILE.has(code)) return [...fixes, inFile];
  const edit = ignoreEdit(source, linesOf(profile, file), line, code);
  return [...fixes, { title: `Ignore ${code} here`, edits: [edit] }, inFile];
}

/** A comment covers only the line right below it, so one that is there already takes the code. */
function ignoreEdit(
  source: SourceFile,
  lines: readonly string[],
  line: number,
  code: string,
): Edit {
  const above = lines[line - 2] ?? '';
  const at = isComment(above) ? above.indexOf(`${IGNORE} `) : -1;
  if (at >= 0) {
    const column = at + IGNORE.length + 1;
    return { span: spanInLine(source.path, line - 1, column, column), text: ` ${code}` };
  }
  const text = lines[line - 1] ?? '';
  return lineAbove(source, line, `${text.slice(0, indentOf(text))}# ${IGNORE} ${code}`);
}

function lineAbove(source: SourceFile, line: number, text: string): Edit {
  return { span: spanInLine(source.path, line, 1, 1), text: text + lineBreakOf(source.text) };
}
