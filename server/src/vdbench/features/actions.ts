import type { Finding, Fix } from '../../common/finding';
import { lineBreakOf } from '../../common/source';
import { spanInLine } from '../../common/span';
import type { Profile } from '../model/profile';

/** A finding's own fixes, then a way to silence it, unless Vdbench would refuse the profile. */
export function fixesFor(profile: Profile | undefined, finding: Finding): Fix[] {
  const { code, severity, fixes } = finding;
  const { file, line } = finding.origin ?? finding.span;
  const source = profile?.text.sources.find(({ path }) => path === file);
  if (severity === 'error' || !source) return [...fixes];
  const text = `# benchlens-ignore ${code}${lineBreakOf(source.text)}`;
  // These two stand on the first line, whatever that is.
  const isAboutFile = code === 'no-run' || code === 'encoding';
  const edit = {
    span: spanInLine(file, line, 1, 1),
    text: isAboutFile ? text.replace('ignore', 'ignore-file') : text,
  };
  return [...fixes, { title: `Ignore ${code} here`, edits: [edit] }];
}
