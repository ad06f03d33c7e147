import type { Finding, Fix } from '../../common/finding';
import { ignoreFixes } from '../../common/ignoring';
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
