// Which findings a file shows, and the comments that switch a finding off.
import { basename } from 'node:path';
import type { Finding, Fix } from '#common/finding';
import { lineBreakOf, type SourceFile } from '#common/source';
import { byPosition, spanInLine, type Edit } from '#common/span';
import { sourceLines, type Analysis } from './analysis';

export const IGNORE = 'benchlens-ignore';

const DIRECTIVE = /benchlens-ignore(-file)?\b([\w\s,-]*)/;

/** These are reported on the first line, but are about the whole file. */
const ABOUT_THE_FILE = new Set(['no-run', 'encoding']);

/** A comment that may switch findings off, with the line that it covers. */
export interface IgnoreComment {
  readonly text: string;
  readonly file: string;
  readonly covers: number;
}

export interface CommentSyntax {
  readonly sign: string;
  readonly isComment: (line: string) => boolean;
  /** The warnings that prevent a run. As with errors, no fix offers to ignore them. */
  readonly neverIgnored?: readonly string[];
}

/**
 * The findings to show in one file, less those switched off by code or by comment. Those of an
 * included file also show on the line that includes it.
 */
export function listVisibleFindings(
  analysis: Analysis,
  file: string,
  disabled: readonly string[] = [],
): Finding[] {
  const isIgnored = createIgnoreTest(analysis.ignoreComments);
  const shown = analysis.findings.filter(
    (finding) => !disabled.includes(finding.code) && !isIgnored(finding),
  );
  const own = shown.filter(({ span }) => span.file === file);
  const included =
    file === analysis.root.path ? shown.filter(({ span }) => span.file !== file) : [];
  const repeated = included.map((finding) => moveToIncludeLine(finding, analysis));
  return [...own, ...repeated].toSorted((a, b) => byPosition(a.span, b.span));
}

/** A finding's own fixes, then the ways to switch it off. */
export function listFixes({ sources }: Analysis, finding: Finding, syntax: CommentSyntax): Fix[] {
  const { code, severity, fixes } = finding;
  const { file, line } = finding.origin ?? finding.span;
  const source = sources.find(({ path }) => path === file);
  if (!source || severity === 'error' || syntax.neverIgnored?.includes(code)) return [...fixes];
  const inFile = {
    title: `Ignore ${code} in this file`,
    edits: [insertLineAbove(source, 1, `${syntax.sign} ${IGNORE}-file ${code}`)],
  };
  if (ABOUT_THE_FILE.has(code)) return [...fixes, inFile];
  const here = { title: `Ignore ${code} here`, edits: [ignoreEdit(source, line, code, syntax)] };
  return [...fixes, here, inFile];
}

export function insertLineAbove(source: SourceFile, line: number, text: string): Edit {
  return { span: spanInLine(source.path, line, 1, 1), text: text + lineBreakOf(source.text) };
}

function moveToIncludeLine(finding: Finding, { root, includes }: Analysis): Finding {
  const { file, line } = finding.span;
  const include = includes.find((entry) => entry.file?.path === file);
  const span = include?.via ?? include?.span ?? spanInLine(root.path, 1, 1, 1);
  const message = `In ${basename(file)}, line ${line}: ${finding.message}`;
  return { ...finding, span, message, origin: finding.span };
}

function createIgnoreTest(comments: readonly IgnoreComment[]): (finding: Finding) => boolean {
  const ignored = new Set<string>();
  for (const { text, file, covers } of comments) {
    const [, wholeFile, codes = ''] = DIRECTIVE.exec(text) ?? [];
    const place = wholeFile === undefined ? covers : 'all';
    for (const code of codes.split(/[\s,]+/)) ignored.add(`${code}:${place}:${file}`);
  }
  return ({ code, span }) =>
    ignored.has(`${code}:${span.line}:${span.file}`) || ignored.has(`${code}:all:${span.file}`);
}

/** A comment covers only the line right below it, so the code joins one that is there already. */
function ignoreEdit(source: SourceFile, line: number, code: string, syntax: CommentSyntax): Edit {
  const lines = sourceLines(source);
  const above = lines[line - 2] ?? '';
  const at = syntax.isComment(above) ? above.indexOf(`${IGNORE} `) : -1;
  if (at >= 0) {
    const column = at + IGNORE.length + 1;
    return { span: spanInLine(source.path, line - 1, column, column), text: ` ${code}` };
  }
  const indent = /^[ \t]*/.exec(lines[line - 1] ?? '')?.[0] ?? '';
  return insertLineAbove(source, line, `${indent}${syntax.sign} ${IGNORE} ${code}`);
}
