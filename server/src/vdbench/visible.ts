import { basename } from 'node:path';
import type { Finding } from '../common/finding';
import { byPosition } from '../common/span';
import type { Analysis } from './analyse';
import type { Profile } from './model/profile';
import type { Line } from './syntax/line';

const DIRECTIVE = /benchlens-ignore(-file)?\b([\w\s,-]*)/;

/**
 * The findings to show in one file of a profile, less those switched off by code or by comment.
 * Those of an included file also show on the line that includes it.
 */
export function findingsIn(
  analysis: Analysis,
  file: string,
  disabled: readonly string[] = [],
): Finding[] {
  const { profile } = analysis;
  if (analysis.findings.length === 0) return [];
  const isIgnored = profile ? ignoredByComment(profile) : (): boolean => false;
  const shown = analysis.findings.filter(
    (finding) => !disabled.includes(finding.code) && !isIgnored(finding),
  );
  const own = shown.filter(({ span }) => span.file === file);
  const isRoot = file === analysis.root.path;
  const included = isRoot ? shown.filter(({ span }) => span.file !== file) : [];
  const repeated = included.map((finding) => onIncludeLine(finding, analysis));
  return [...own, ...repeated].toSorted((a, b) => byPosition(a.span, b.span));
}

function onIncludeLine(finding: Finding, { profile, root }: Analysis): Finding {
  const { file, line } = finding.span;
  const include = profile?.text.includes.find((entry) => entry.file?.path === file);
  const span = include?.span ?? { file: root.path, line: 1, column: 1, endLine: 1, endColumn: 1 };
  const message = `In ${basename(file)}, line ${line}: ${finding.message}`;
  return { ...finding, span, message, origin: finding.span };
}

/** A comment line covers the line below it, and a remark covers its own line. */
function ignoredByComment({ text }: Profile): (finding: Finding) => boolean {
  if (!text.sources.some((source) => source.text.includes('benchlens-ignore'))) return () => false;
  const ignored = new Set<string>();
  const note = (directive: Line, covered: number): void => {
    const [, wholeFile, codes = ''] = DIRECTIVE.exec(directive.text) ?? [];
    const place = wholeFile === undefined ? covered : 'all';
    for (const code of codes.split(/[\s,]+/)) ignored.add(`${code}:${place}:${directive.file}`);
  };
  for (const line of text.lines) {
    if (line.text.includes('benchlens-ignore')) note(line, line.number);
  }
  for (const directive of text.directives) note(directive, directive.number + 1);
  return ({ code, span }) =>
    ignored.has(`${code}:${span.line}:${span.file}`) || ignored.has(`${code}:all:${span.file}`);
}
