import type { Finding, Fix } from '#common/finding';
import { ignoreFixes } from '#server/languages/shared/ignoring';
import { spanKey } from '#common/span';
import type { Profile } from '../model/profile';
import { isComment } from '../syntax/lines';
import { linesOf } from './cursor';

/** A finding's own fixes, then ways to silence it, unless Vdbench would refuse the profile. */
export function fixesFor(profile: Profile | undefined, finding: Finding): Fix[] {
  const { severity, fixes } = finding;
  const { file } = finding.origin ?? finding.span;
  const source = profile?.text.sources.find(({ path }) => path === file);
  if (severity === 'error' || !profile || !source) return [...fixes];
  const lineText = (line: number): string => linesOf(profile, file)[line - 1] ?? '';
  return [...fixes, ...ignoreFixes(finding, { source, sign: '#', lineText, isComment })];
}

/** The variable that a finding is about, if giving it a value would clear the finding. */
export function missingVariableOf({ text }: Profile, finding: Finding): string | undefined {
  if (finding.code !== 'undefined-variable') return undefined;
  const place = spanKey(finding.origin ?? finding.span);
  const use = text.variableUses.find(
    ({ span, value }) => value === undefined && spanKey(span) === place,
  );
  return use && /^\w+$/.test(use.name) ? use.name : undefined;
}
