// A profile may be a template for Jinja or Ansible that nothing has filled in yet.
import type { Finding } from '#common/finding';
import { groupBy } from '#common/lists';
import { byPosition, type Span } from '#common/span';
import { shortened } from '#common/words';
import { MAX_FINDINGS, FindingCollector } from '#server/languages/shared/findings';
import { FINDINGS } from '../findings';
import { isBlank } from '../syntax/blanks';
import { partOfLine, type Line } from '../syntax/line';
import { parseStatement } from '../syntax/parse';
import type { ProfileLines } from '../syntax/readText';
import { GAP } from '../syntax/tokens';
import { blameBlanks } from './blanks';
import {
  asWarning,
  findingKey,
  isError,
  isRefusal,
  withoutGaps,
  type CheckedText,
  type Recheck,
} from './compare';

interface Placeholder {
  readonly text: string;
  readonly span: Span;
}

/** `{{ name }}`, also with a filter or a calculation after the name, and `{% statement %}`. */
const PLACEHOLDER =
  /\$?\{\{-? {0,8}[a-z_][\w.]{0,64} {0,8}(?:[-|([*+/~][^{}]{0,256})?\}\}|\{%[^{}]{1,256}%\}/gi;

/** Names each placeholder, and drops its consequences. Returns nothing for a profile without any. */
export function blamePlaceholders(written: CheckedText, recheck: Recheck): Finding[] | undefined {
  const { text } = written.profile;
  if (!text.sources.some((file) => file.text.includes('{'))) return undefined;
  const { filled, placeholders } = fill(text);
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
    (finding) => mayRefuse(finding) && !remaining.has(findingKey(finding)),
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

/** Turns each placeholder into a variable without a value, whose item the checks skip. */
function fill(text: ProfileLines): { filled: ProfileLines; placeholders: Placeholder[] } {
  const placeholders: Placeholder[] = [];
  const lines = text.lines.map((line) =>
    line.text.includes('{') && placeholders.length < MAX_FINDINGS
      ? fillLine(line, placeholders)
      : line,
  );
  const uses = placeholders.map(({ span }) => ({
    name: '',
    span,
    value: undefined,
    isRequired: true,
  }));
  return {
    filled: { ...text, lines, variableUses: [...text.variableUses, ...uses] },
    placeholders,
  };
}

function fillLine(line: Line, placeholders: Placeholder[]): Line {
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

/** In `${{ name }}`, Vdbench sees a variable without a value. */
function mayRefuse(finding: Finding): boolean {
  return isRefusal(finding) || finding.code === 'undefined-variable';
}

/** `inLine` lies within one line. */
function overlaps(span: Span, inLine: Span): boolean {
  const startsBefore = span.line < inLine.line || span.column < inLine.endColumn;
  const endsAfter = span.endLine > inLine.line || span.endColumn > inLine.column;
  return span.file === inLine.file && startsBefore && endsAfter;
}
