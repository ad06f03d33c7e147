import type { Finding } from '#common/finding';
import { IGNORE, visibleIn, type Remark } from '../shared/visible';
import type { Analysis } from './analyse';
import type { Profile } from './model/profile';

/** The findings to show in one file of a profile. */
export function findingsIn(
  { root, profile, findings }: Analysis,
  file: string,
  disabled: readonly string[] = [],
): Finding[] {
  if (findings.length === 0) return [];
  return visibleIn(findings, file, {
    root: root.path,
    disabled,
    remarks: profile ? remarksIn(profile) : [],
    includeOf: (path) => profile?.text.includes.find((entry) => entry.file?.path === path)?.span,
  });
}

/** A comment line covers the line below it, and a remark covers its own line. */
function remarksIn({ text: { sources, lines, directives } }: Profile): Remark[] {
  if (!sources.some(({ text }) => text.includes(IGNORE))) return [];
  const remarked = lines.filter(({ text }) => text.includes(IGNORE));
  return [
    ...remarked.map(({ text, file, number }) => ({ text, file, covers: number })),
    ...directives.map(({ text, file, number }) => ({ text, file, covers: number + 1 })),
  ];
}
