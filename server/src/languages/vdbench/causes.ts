// One mistake gives one finding. To tell a cause from its consequences, the text is checked again
// without the cause, and the two lists of findings are compared.
import type { Finding } from '#common/finding';
import { groupBy } from '#common/lists';
import { touches, byPosition, type Span } from '#common/span';
import { shortened } from '#common/words';
import { MAX_FINDINGS, FindingCollector } from '../shared/findings';
import { FINDINGS } from './findings';
import type { Profile } from './model/profile';
import { isBlank, isFollowedByProse, withoutBlanks } from './syntax/blanks';
import { partOfLine, type ProfileLine } from './syntax/line';
import { parseStatement } from './syntax/parse';
import type { ProfileLines } from './syntax/readText';
import { locate } from './syntax/statements';
import { GAP } from './syntax/tokens';

export interface CheckedText {
  readonly profile: Profile;
  readonly findings: readonly Finding[];
}

/** Checks a repaired text. Returns nothing where that text is past a limit. */
export type CheckRepairedText = (text: ProfileLines) => CheckedText | undefined;

/** A line that a blank cuts short. */
interface TruncatedLine {
  readonly written: ProfileLine;
  /** The line as it was meant. Every position stays as it is. */
  readonly meant: ProfileLine;
  /** What Vdbench does not read. */
  readonly span: Span;
  /** Prose follows, so the text may be a remark that only begins like an item. */
  readonly isProse: boolean;
  /** The blank is part of a value, which the repair therefore changes. */
  readonly isInValue: boolean;
  /** No comma or other sign before the blank shows that the line goes on. */
  readonly followsItem: boolean;
}

/** A profile may be a template for Jinja or Ansible that nothing has filled in yet. */
interface Placeholder {
  readonly text: string;
  readonly span: Span;
}

/** `{{ name }}`, also with a filter or a calculation after the name, and `{% statement %}`. */
const PLACEHOLDER =
  /\$?\{\{-? {0,8}[a-z_][\w.]{0,64} {0,8}(?:[-|([*+/~][^{}]{0,256})?\}\}|\{%[^{}]{1,256}%\}/gi;

const UNSET_VARIABLE = { name: '', value: undefined, isRequired: true };

/** Where a variable without a value stays as text and spoils its item, the variable is the error. */
export function blameVariables(
  findings: readonly Finding[],
  { variableUses }: ProfileLines,
): readonly Finding[] {
  if (variableUses.every(({ value }) => value !== undefined)) return findings;
  const variables = findings.filter(({ code }) => code === 'undefined-variable');
  const causes = new Set<Finding>();
  const others = findings.filter((finding) => {
    const cause = isError(finding) && variables.find(({ span }) => touches(finding.span, span));
    if (cause) causes.add(cause);
    return !cause;
  });
  return others.map((finding) =>
    causes.has(finding) ? { ...finding, severity: 'error' } : finding,
  );
}

/** Drops what is wrong only because of a blank, and adds the mistakes that a blank hides. */
export function blameBlanks(
  { profile, findings }: CheckedText,
  recheck: CheckRepairedText,
): readonly Finding[] {
  if (!findings.some(isBlank)) return findings;
  const check = (cuts: readonly TruncatedLine[]): readonly Finding[] | undefined => {
    const meant = new Map(cuts.map((cut) => [cut.written, cut.meant]));
    const lines = profile.text.lines.map((line) => meant.get(line) ?? line);
    return recheck({ ...profile.text, lines })?.findings.map(withoutGaps);
  };
  const cuts = findTruncatedLines(profile);
  const meant = check(cuts);
  if (!meant) return findings;
  const strays = cuts.filter(({ isProse }) => !isProse);
  const blamed = dropConsequences(findings, meant);
  if (strays.length === 0) return blamed;
  const withoutStrays = strays.length === cuts.length ? meant : (check(strays) ?? []);
  return [...blamed, ...findHidden(findings, withoutStrays, strays)];
}

/** Names each placeholder, and drops its consequences. Returns nothing for a profile without any. */
export function blamePlaceholders(
  written: CheckedText,
  recheck: CheckRepairedText,
): Finding[] | undefined {
  const { text } = written.profile;
  if (!text.sources.some((file) => file.text.includes('{'))) return undefined;
  // Each placeholder becomes a variable without a value, whose item the checks skip.
  const placeholders: Placeholder[] = [];
  const lines = text.lines.map((line) => fillLine(line, placeholders));
  const uses = placeholders.map(({ span }) => ({ ...UNSET_VARIABLE, span }));
  const filled = { ...text, lines, variableUses: [...text.variableUses, ...uses] };
  const checked = placeholders.length > 0 ? recheck(filled) : undefined;
  if (!checked) return undefined;

  const byLine = groupBy(placeholders, ({ span }) => span.line);
  const isOnPlaceholder = ({ span }: Finding): boolean =>
    [span.line, span.endLine].some((line) =>
      byLine.get(line)?.some((placeholder) => overlaps(span, placeholder.span)),
    );
  const others = blameBlanks(checked, recheck)
    .filter((finding) => isBlank(finding) || !isOnPlaceholder(finding))
    .map((finding) => (isBlank(finding) ? inWrittenWords(finding, written) : withoutGaps(finding)));

  const remaining = new Set(others.map(findingKey));
  const isRefused = written.findings.some(
    (finding) =>
      // In `${{ name }}`, Vdbench sees a variable without a value.
      (isRefusal(finding) || finding.code === 'undefined-variable') &&
      !remaining.has(findingKey(finding)),
  );
  const report = new FindingCollector(FINDINGS);
  for (const { text: typed, span } of placeholders) {
    const message = `${shortened(typed)} is an unfilled placeholder of a template. Fill in the template first, or use a variable such as $name.`;
    report.add('unfilled-placeholder', span, message, isRefused ? { severity: 'error' } : {});
  }
  if (written.findings.some(isError)) return [...report.findings, ...others];
  // A blank in a placeholder hides the rest of its line, so a mistake there stops nothing yet.
  const existing = new Set(written.findings.map(findingKey));
  const shown = others.flatMap((finding) =>
    existing.has(findingKey(finding)) ? [finding] : asWarning(finding),
  );
  return [...report.findings, ...shown];
}

function findingKey({ code, severity, span }: Finding): string {
  return `${code}:${severity}:${span.line}:${span.column}:${span.file}`;
}

function isError({ severity }: Finding): boolean {
  return severity === 'error';
}

function isRefusal(finding: Finding): boolean {
  return isError(finding) || finding.code === 'no-run';
}

/** For a mistake in text that Vdbench does not read yet. It must not keep the profile from running. */
function asWarning(finding: Finding): Finding[] {
  const { code, severity } = finding;
  if (code === 'no-run' || code === 'too-many-runs') return [];
  return severity === 'error' || severity === 'warning'
    ? [{ ...finding, severity: 'warning' }]
    : [];
}

/** A repaired text has gaps that keep its positions. No message shows one, and no fix writes one. */
function withoutGaps(finding: Finding): Finding {
  const fixes = finding.fixes.filter(({ edits }) => !edits.some(({ text }) => text.includes(GAP)));
  return { ...finding, message: finding.message.replaceAll(GAP, ''), fixes };
}

function findTruncatedLines({ text, statements }: Profile): TruncatedLine[] {
  const lineKey = ({ file, number }: ProfileLine): string => `${number}:${file}`;
  const keys = new Set<string>();
  for (const statement of statements) {
    for (const problem of statement.syntax.problems.filter(isBlank)) {
      keys.add(lineKey(locate(statement, problem.start).line));
    }
  }
  return text.lines
    .filter((line) => keys.has(lineKey(line)))
    .flatMap((line) => repairLine(line) ?? []);
}

function repairLine(written: ProfileLine): TruncatedLine | undefined {
  // A line from the middle of a list is read as it would be there.
  const opening = /^[^(]*\)/.test(written.text) ? '(' : '';
  const source = opening + written.text;
  const lost = parseStatement(source).problems.find(isBlank);
  if (!lost) return undefined;
  const text = source.slice(0, lost.start) + withoutBlanks(source, lost) + source.slice(lost.end);
  return {
    written,
    meant: { ...written, text: text.slice(opening.length) },
    span: partOfLine(written, lost.start - opening.length, lost.end - opening.length),
    isProse: isFollowedByProse(source, lost),
    isInValue: !lost.fix,
    followsItem: !/[,=(]/.test(source.charAt(lost.start - 1)),
  };
}

/** Keeps what is wrong even without the blanks. A blank that makes Vdbench fail is an error. */
function dropConsequences(written: readonly Finding[], meant: readonly Finding[]): Finding[] {
  const remaining = new Set(meant.map(findingKey));
  const caused = written.filter(
    (finding) => isRefusal(finding) && !remaining.has(findingKey(finding)),
  );
  const blanks = written.filter(isBlank);
  const causes = new Set(caused.map((error) => nearestBlank(blanks, error.span)));
  const existing = new Set(written.map(findingKey));
  const others = meant.filter((finding) => existing.has(findingKey(finding)) && !isBlank(finding));
  const blamed = blanks.map((blank): Finding => {
    if (!causes.has(blank)) return blank;
    return {
      ...blank,
      severity: 'error',
      message: `${blank.message} Vdbench refuses the profile without the ignored text.`,
    };
  });
  return [...others, ...blamed];
}

function findHidden(
  written: readonly Finding[],
  meant: readonly Finding[],
  cuts: readonly TruncatedLine[],
): Finding[] {
  const existing = new Set(written.map(findingKey));
  const byLine = groupBy(cuts, ({ span }) => span.line);
  const isDoubtful = (finding: Finding): boolean =>
    (byLine.get(finding.span.line) ?? []).some(
      (cut) => cut.span.file === finding.span.file && mayBeIntended(finding, cut),
    );
  return meant
    .filter((finding) => !existing.has(findingKey(finding)) && !isBlank(finding))
    .filter((finding) => !isDoubtful(finding))
    .flatMap(asWarning)
    .map((finding) => ({
      ...finding,
      message: `${finding.message} This will apply when you remove the space before this text.`,
    }));
}

/** A remark may hold a note such as `owner=lab`, or another value for an item before it. */
function mayBeIntended({ code, span, fixes }: Finding, cut: TruncatedLine): boolean {
  if (cut.isInValue && touches(span, cut.span)) return true;
  if (!cut.followsItem) return false;
  return code === 'repeated-keyword' || (code === 'unknown-keyword' && fixes.length === 0);
}

function nearestBlank(blanks: readonly Finding[], { file, line }: Span): Finding | undefined {
  const apart = ({ span }: Finding): number =>
    span.file === file ? Math.abs(span.line - line) : Infinity;
  return blanks.reduce((best, blank) => (apart(blank) < apart(best) ? blank : best));
}

function fillLine(line: ProfileLine, placeholders: Placeholder[]): ProfileLine {
  if (!line.text.includes('{') || placeholders.length >= MAX_FINDINGS) return line;
  const { problems, remarks } = parseStatement(line.text.replace(PLACEHOLDER, asVariable));
  const remarkStart = problems.find(isBlank)?.end ?? remarks[0]?.start ?? Infinity;
  const text = line.text.replace(PLACEHOLDER, (typed, at: number) => {
    if (at >= remarkStart || placeholders.length === MAX_FINDINGS) return typed;
    placeholders.push({ text: typed, span: partOfLine(line, at, at + typed.length) });
    return asVariable(typed);
  });
  return { ...line, text };
}

/** As long as the placeholder, so that no position shifts. */
function asVariable(placeholder: string): string {
  return `${'$'.padEnd(placeholder.length - 1, GAP)}_`;
}

/** The message and the fix of a blank quote the text after it, which may hold a placeholder. */
function inWrittenWords(blank: Finding, { findings }: CheckedText): Finding {
  const isAtSamePlace = ({ span }: Finding): boolean =>
    span.file === blank.span.file && byPosition(span, blank.span) === 0;
  const own = findings.find((other) => isBlank(other) && isAtSamePlace(other));
  return own && blank.message.includes(GAP)
    ? { ...own, severity: blank.severity }
    : withoutGaps(blank);
}

/** `inLine` lies within one line. */
function overlaps(span: Span, inLine: Span): boolean {
  const startsBefore = span.line < inLine.line || span.column < inLine.endColumn;
  const endsAfter = span.endLine > inLine.line || span.endColumn > inLine.column;
  return span.file === inLine.file && startsBefore && endsAfter;
}
