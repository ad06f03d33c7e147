// The change against the baseline, after a line and in its hover.
import { groupBy } from '#common/lists';
import { rateUnit } from '#languages';
import { counted } from '#common/words';
import type { PointVsBaseline, BaselineComparison } from '#results/compare/baseline';
import type { Point } from '#common/record';
import {
  CHANCE_NOTE,
  changeText,
  excludesZeroByChance,
  COUNTED_OUTCOME_WORDS,
  outcomeText,
  shownOutcome,
} from '#results/compare/changeText';
import { differencesText } from '#results/compare/differences';

/** `shown` is the point whose figures stand before it. */
export function baselineInline(vsBaseline: BaselineComparison, shown: Point): string {
  if (vsBaseline.isBaseline) return 'baseline';
  const own = vsBaseline.points.get(shown.fingerprint);
  const change = own ? `${vsBaselineText(own)} vs baseline` : 'vs baseline';
  return `${change}: ${outcomesText([...vsBaseline.points.values()])}`;
}

export function baselineSentences(vsBaseline: BaselineComparison, shown: Point): string[] {
  if (vsBaseline.isBaseline) return ['This is the baseline.'];
  const { name, points, differences } = vsBaseline;
  const own = points.get(shown.fingerprint);
  const outcomes = outcomesText([...points.values()]);
  const figures =
    own && points.size === 1
      ? `${outcomes}. The change in ${own.figure === 'iops' ? rateUnit(shown) : 'latency'} is ${changeText(own.change)}, from ${counted(own.runs.b, 'run')} against ${own.runs.a} of the baseline`
      : outcomes;
  return [
    `Compared with the baseline ${name}: ${figures}.`,
    ...(own && excludesZeroByChance(own.change) ? [CHANCE_NOTE] : []),
    ...(differences.length > 0
      ? [`The set-up also differs in these ways: ${differencesText(differences, 4)}.`]
      : []),
  ];
}

export function vsBaselineText({ figure, change }: PointVsBaseline): string {
  return figure === 'iops' ? changeText(change) : `latency ${changeText(change)}`;
}

function outcomesText(points: readonly PointVsBaseline[]): string {
  const [first] = points;
  if (points.every(({ verdict }) => verdict === 'cannot-tell')) return outcomeText('cannot-tell');
  if (first && points.length === 1) return outcomeText(first.verdict, first.change);
  const kinds = groupBy(points, ({ verdict, change }) => shownOutcome(verdict, change));
  const counts = (['better', 'worse', 'mixed', 'within-noise', 'cannot-tell'] as const).flatMap(
    (outcome) => {
      const count = kinds.get(outcome)?.length;
      return count ? [{ count, words: COUNTED_OUTCOME_WORDS[outcome] }] : [];
    },
  );
  return counts
    .map(({ count, words }, at) => `${at === 0 ? counted(count, 'point') : count} ${words}`)
    .join(', ');
}
