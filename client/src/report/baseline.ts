// The change against the baseline, after a line and in its hover.
import { groupBy } from '#common/lists';
import { counted, listed } from '#common/words';
import type { PointVsBaseline, BaselineComparison } from '#results/compare/baseline';
import type { Point } from '#common/record';
import { changeText, OUTCOME_WORDS } from '#results/compare/wording';

/** `shown` is the point whose figures stand before it. */
export function baselineInline(vsBaseline: BaselineComparison, shown: Point): string {
  if (vsBaseline.isBaseline) return 'baseline';
  const own = vsBaseline.points.get(shown.fingerprint);
  const change = own ? `${vsBaselineText(own)} on baseline` : 'on baseline';
  return `${change} (${outcomesText([...vsBaseline.points.values()])})`;
}

export function baselineSentences(vsBaseline: BaselineComparison, shown: Point): string[] {
  if (vsBaseline.isBaseline) return ['This is the baseline.'];
  const { name, points, differences } = vsBaseline;
  const own = points.get(shown.fingerprint);
  const outcomes = outcomesText([...points.values()]);
  const figures =
    own && points.size === 1
      ? `${vsBaselineText(own)}, ${outcomes} (${counted(own.runs.b, 'run')} against ${own.runs.a})`
      : outcomes;
  return [
    `Against the baseline ${name}: ${figures}.`,
    ...(differences.length > 0 ? [`It also differs in ${listed(differences, 'and', 4)}.`] : []),
  ];
}

export function vsBaselineText({ figure, change }: PointVsBaseline): string {
  return figure === 'iops' ? changeText(change) : `latency ${changeText(change)}`;
}

function outcomesText(points: readonly PointVsBaseline[]): string {
  const kinds = groupBy(points, ({ verdict }) => verdict);
  if (points.length === 1 || (kinds.size === 1 && kinds.has('cannot-tell'))) {
    return OUTCOME_WORDS[points[0]?.verdict ?? 'cannot-tell'];
  }
  const counts = (['better', 'worse', 'mixed', 'within-noise', 'cannot-tell'] as const).flatMap(
    (outcome) => {
      const words = outcome === 'cannot-tell' ? 'not repeated' : OUTCOME_WORDS[outcome];
      return kinds.has(outcome) ? `${kinds.get(outcome)?.length} ${words}` : [];
    },
  );
  return counts.join(', ');
}
