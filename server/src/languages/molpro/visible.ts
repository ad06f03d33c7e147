import type { Finding } from '#common/finding';
import { IGNORE, visibleIn, type Remark } from '../shared/visible';
import type { Analysis } from './analyse';
import type { Card } from './syntax/card';
import { lineAt, lineOf } from './syntax/page';

/** The findings to show in one file of an input. */
export function findingsIn(
  { root, input, findings }: Analysis,
  file: string,
  disabled: readonly string[] = [],
): Finding[] {
  const comments = input?.cards.filter(
    ({ kind, text }) => kind === 'comment' && text.includes(IGNORE),
  );
  return visibleIn(findings, file, {
    root: root.path,
    disabled,
    remarks: comments?.flatMap(remarksOf) ?? [],
    includeOf: (path) => input?.references.find((entry) => entry.file?.path === path)?.via,
  });
}

/** A comment covers its own line, and if it has that to itself, the line below. */
function remarksOf({ page, start, text }: Card): Remark[] {
  const line = lineAt(page, start);
  const isAlone = lineOf(page, line).text.trim() === text.trim();
  return (isAlone ? [line, line + 1] : [line]).map((covers) => ({ text, file: page.path, covers }));
}
