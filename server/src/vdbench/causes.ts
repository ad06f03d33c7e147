// One mistake gives one finding: these put the blame on a cause, and drop its consequences.
import type { Finding } from '../common/finding';
import { touches, type Span } from '../common/span';
import type { Profile } from './model/profile';
import { withoutBlanks } from './syntax/blanks';
import type { Line } from './syntax/line';
import type { Text } from './syntax/lines';
import { parseStatement } from './syntax/statement';
import { locate } from './syntax/stream';

/** The text as it was meant, if a blank cut some of it off. Every position stays as it is. */
export function textWithoutBlanks(
  { text, statements }: Profile,
  findings: readonly Finding[],
): Text | undefined {
  if (!findings.some(isBlank) || findings.every(isBlank)) return undefined;
  const cut = new Set<string>();
  for (const statement of statements) {
    for (const problem of statement.syntax.problems.filter(isBlank)) {
      cut.add(lineKey(locate(statement, problem.start).line));
    }
  }
  const lines = text.lines.map((line) => (cut.has(lineKey(line)) ? repaired(line) : line));
  return { ...text, lines };
}

/** Keeps what is wrong even without the blanks. A blank that makes Vdbench fail is an error. */
export function blameBlanks(written: readonly Finding[], meant: readonly Finding[]): Finding[] {
  const remaining = new Set(meant.map(findingKey));
  const caused = written.filter(
    (finding) => isRefusal(finding) && !remaining.has(findingKey(finding)),
  );
  const blanks = written.filter(isBlank);
  const culprits = new Set(caused.map((error) => nearestBlank(blanks, error.span)));
  // An error in text that Vdbench never reads is none yet.
  const existing = new Set(written.map(findingKey));
  const others = meant.filter((finding) => existing.has(findingKey(finding)) && !isBlank(finding));
  const blamed = blanks.map((blank): Finding => {
    if (!culprits.has(blank)) return blank;
    return {
      ...blank,
      severity: 'error',
      message: `${blank.message} Without it, the profile is refused.`,
    };
  });
  return [...others, ...blamed];
}

/** Where a variable without a value stays as text and spoils its item, the variable is the error. */
export function blameVariables(
  findings: readonly Finding[],
  { variableUses }: Text,
): readonly Finding[] {
  if (variableUses.every(({ value }) => value !== undefined)) return findings;
  const variables = findings.filter(({ code }) => code === 'undefined-variable');
  const culprits = new Set<Finding>();
  const others = findings.filter((finding) => {
    const culprit = isError(finding) && variables.find(({ span }) => touches(finding.span, span));
    if (culprit) culprits.add(culprit);
    return !culprit;
  });
  return others.map((finding) =>
    culprits.has(finding) ? { ...finding, severity: 'error' } : finding,
  );
}

function repaired(line: Line): Line {
  // A line from the middle of a list is read as it would be there.
  const opening = /^[^(]*\)/.test(line.text) ? '(' : '';
  const source = opening + line.text;
  const lost = parseStatement(source).problems.find(isBlank);
  if (!lost) return line;
  const text = source.slice(0, lost.start) + withoutBlanks(source, lost) + source.slice(lost.end);
  return { ...line, text: text.slice(opening.length) };
}

function nearestBlank(blanks: readonly Finding[], { file, line }: Span): Finding | undefined {
  const apart = ({ span }: Finding): number =>
    span.file === file ? Math.abs(span.line - line) : Infinity;
  return blanks.reduce((best, blank) => (apart(blank) < apart(best) ? blank : best));
}

function isBlank({ code }: { readonly code: string }): boolean {
  return code === 'text-after-blank';
}

function isRefusal(finding: Finding): boolean {
  return isError(finding) || finding.code === 'no-run';
}

function isError({ severity }: Finding): boolean {
  return severity === 'error';
}

function lineKey({ file, number }: Line): string {
  return `${number}:${file}`;
}

function findingKey({ code, severity, span }: Finding): string {
  return `${code}:${severity}:${span.line}:${span.column}:${span.file}`;
}
