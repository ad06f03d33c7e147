// What was checked and what was not, in words.
import { listed } from '#common/words';
import type { CheckCoverage } from '#results/quality/coverage';

export function describeCoverage({ passed, unchecked }: CheckCoverage): string[] {
  const subjects = new Set(
    unchecked.map(({ subject, isPartial }) => (isPartial ? `${subject} in some runs` : subject)),
  );
  return [
    ...(passed.length > 0 ? [`These checks passed: ${listed(passed, 'and', Infinity)}.`] : []),
    ...(subjects.size > 0
      ? [`These were not checked: ${listed([...subjects], 'and', Infinity)}. See the caveats.`]
      : []),
  ];
}

export function explainUnchecked({ unchecked }: CheckCoverage): string[] {
  return unchecked.map(
    ({ subject, reason, isPartial }) =>
      `The check of ${subject} could not be made${isPartial ? ' in some runs' : ''}, because ${reason}.`,
  );
}
