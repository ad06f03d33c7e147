// What makes `--fail-on-regression` fail. A gate that cannot tell does not open.
import { changeText, FIGURE_NAMES } from '../../report/change';
import type { Change, Compared, Comparison, Side } from './comparison';
import { IS_HIGHER_BETTER } from './figures';

/** A sentence for each way in which B is, or may be, worse than A by more than a percentage. */
export function regressionsIn(comparison: Comparison, b: Side, limitPct: number): string[] {
  const { points, overall, advantage, unmatched } = comparison;
  const sentenceOn = (title: string, figure: Compared, change: Change | undefined): string[] => {
    if (!change) return [];
    const lossPct = IS_HIGHER_BETTER[figure] ? -change.changePct : change.changePct;
    const text = `${title}: ${new Map(FIGURE_NAMES).get(figure)} ${changeText(change)}`;
    if (!(lossPct > limitPct)) return [];
    if (change.verdict === 'worse') return [`${text}.`];
    // The tail of one run is too fickle to stop a pipeline for.
    const isOpen = change.verdict === 'cannot-tell' && figure !== 'latencyP99Ms';
    return isOpen ? [`${text}, but with one run each it may be noise. Use --repeat 3.`] : [];
  };
  const [latest] = b.records;
  const isCutShort = latest && latest.status !== 'completed';
  return [
    ...(isCutShort
      ? [`${latest.id} is ${latest.status}, and lacks ${unmatched.a.length} of A's points.`]
      : []),
    ...sentenceOn('All repeated points together', 'iops', overall),
    ...points.flatMap(({ title, changes }) =>
      FIGURE_NAMES.filter(([figure]) => figure !== 'mibPerSec' || !changes.iops).flatMap(
        ([figure]) => sentenceOn(title, figure, changes[figure]),
      ),
    ),
    ...(advantage?.points ?? []).flatMap(({ name, a, b: figure, better }) => {
      const lossPct = 100 * (better === 'higher' ? 1 - figure / a : figure / a - 1);
      return lossPct > limitPct ? [`${name}: worse by ${lossPct.toFixed(1)}%.`] : [];
    }),
  ];
}
