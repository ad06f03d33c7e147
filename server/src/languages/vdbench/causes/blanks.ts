import type { Finding } from '#common/finding';
import { groupBy } from '#common/lists';
import { touches, type Span } from '#common/span';
import type { Profile } from '../model/profile';
import { isBlank, isFollowedByProse, withoutBlanks } from '../syntax/blanks';
import { partOfLine, type Line } from '../syntax/line';
import { parseStatement } from '../syntax/parse';
import { locate } from '../syntax/statements';
import {
  asWarning,
  findingKey,
  isRefusal,
  withoutGaps,
  type CheckedText,
  type Recheck,
} from './compare';

/** A line that a blank cuts short. */
interface TruncatedLine {
  readonly written: Line;
  /** The line as it was meant. Every position stays as it is. */
  readonly meant: Line;
  /** What Vdbench does not read. */
  readonly span: Span;
  /** Prose follows, so the text may be a remark that only begins like an item. */
  readonly isProse: boolean;
  /** The blank is part of a value, which the repair therefore changes. */
  readonly isInValue: boolean;
  /** No comma or other sign before the blank shows that the line goes on. */
  readonly followsItem: boolean;
}

/** Drops what is wrong only because of a blank, and adds the mistakes that a blank hides. */
export function blameBlanks(
  { profile, findings }: CheckedText,
  recheck: Recheck,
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

function findTruncatedLines({ text, statements }: Profile): TruncatedLine[] {
  const lineKey = ({ file, number }: Line): string => `${number}:${file}`;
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

function repairLine(written: Line): TruncatedLine | undefined {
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
      message: `${blank.message} Without it, the profile is refused.`,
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
      message: `${finding.message} This applies once Vdbench reads the text after the blank.`,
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
