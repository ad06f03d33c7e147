// Which findings a file shows.
import { basename } from 'node:path';
import type { Finding } from '#common/finding';
import { byPosition, spanInLine, type Span } from '#common/span';

export const IGNORE = 'benchlens-ignore';

const DIRECTIVE = /benchlens-ignore(-file)?\b([\w\s,-]*)/;

/** A comment that may switch findings off, with the line that it covers. */
export interface Remark {
  readonly text: string;
  readonly file: string;
  readonly covers: number;
}

export interface Visibility {
  /** The path of the file that includes the others. */
  readonly root: string;
  readonly disabled: readonly string[];
  readonly remarks: readonly Remark[];
  /** Where the root includes a file. */
  includeOf(file: string): Span | undefined;
}

/**
 * The findings to show in one file, less those switched off by code or by comment. Those of an
 * included file also show on the line that includes it.
 */
export function visibleIn(
  findings: readonly Finding[],
  file: string,
  visibility: Visibility,
): Finding[] {
  const { root, disabled, remarks } = visibility;
  const isIgnored = ignoredBy(remarks);
  const shown = findings.filter(
    (finding) => !disabled.includes(finding.code) && !isIgnored(finding),
  );
  const own = shown.filter(({ span }) => span.file === file);
  const included = file === root ? shown.filter(({ span }) => span.file !== file) : [];
  const repeated = included.map((finding) => onIncludeLine(finding, visibility));
  return [...own, ...repeated].toSorted((a, b) => byPosition(a.span, b.span));
}

function onIncludeLine(finding: Finding, visibility: Visibility): Finding {
  const { file, line } = finding.span;
  const span = visibility.includeOf(file) ?? spanInLine(visibility.root, 1, 1, 1);
  const message = `In ${basename(file)}, line ${line}: ${finding.message}`;
  return { ...finding, span, message, origin: finding.span };
}

function ignoredBy(remarks: readonly Remark[]): (finding: Finding) => boolean {
  const ignored = new Set<string>();
  for (const { text, file, covers } of remarks) {
    const [, wholeFile, codes = ''] = DIRECTIVE.exec(text) ?? [];
    const place = wholeFile === undefined ? covers : 'all';
    for (const code of codes.split(/[\s,]+/)) ignored.add(`${code}:${place}:${file}`);
  }
  return ({ code, span }) =>
    ignored.has(`${code}:${span.line}:${span.file}`) || ignored.has(`${code}:all:${span.file}`);
}
