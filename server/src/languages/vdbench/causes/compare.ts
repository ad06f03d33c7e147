// One mistake gives one finding. To tell a cause from its consequences, the text is checked again
// without the cause, and the two lists of findings are compared.
import type { Finding } from '#common/finding';
import { touches } from '#common/span';
import type { Profile } from '../model/profile';
import type { ProfileLines } from '../syntax/readText';
import { GAP } from '../syntax/tokens';

export interface CheckedText {
  readonly profile: Profile;
  readonly findings: readonly Finding[];
}

/** Checks a repaired text. Returns nothing where that text is past a limit. */
export type Recheck = (text: ProfileLines) => CheckedText | undefined;

export function findingKey({ code, severity, span }: Finding): string {
  return `${code}:${severity}:${span.line}:${span.column}:${span.file}`;
}

export function isError({ severity }: Finding): boolean {
  return severity === 'error';
}

export function isRefusal(finding: Finding): boolean {
  return isError(finding) || finding.code === 'no-run';
}

/** For a mistake in text that Vdbench does not read yet. It must not keep the profile from running. */
export function asWarning(finding: Finding): Finding[] {
  const { code, severity } = finding;
  if (code === 'no-run' || code === 'too-many-runs') return [];
  return severity === 'error' || severity === 'warning'
    ? [{ ...finding, severity: 'warning' }]
    : [];
}

/** A repaired text has gaps that keep its positions. No message shows one, and no fix writes one. */
export function withoutGaps(finding: Finding): Finding {
  const fixes = finding.fixes.filter(({ edits }) => !edits.some(({ text }) => text.includes(GAP)));
  return { ...finding, message: finding.message.replaceAll(GAP, ''), fixes };
}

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
