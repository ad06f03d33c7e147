import type { Finding } from '#common/finding';
import { touches } from '#common/span';
import type { Text } from '../syntax/lines';
import { isError } from './compare';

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
