// What makes `--fail-on-regression` fail. A gate that cannot tell does not open.
import { counted } from '../../../../server/src/common/words';
import { changeText, FIGURE_NAMES } from '../../report/change';
import type { Change, Compared, Comparison, Side } from './comparison';
import { isSuspect, lossPctOf } from './figures';

/** A sentence for each way in which B is, or may be, worse than A by more than a percentage. */
export function regressionsIn(
  comparison: Comparison,
  sides: Readonly<Record<'a' | 'b', Side>>,
  limitPct: number,
): string[] {
  const { points, overall, advantage } = comparison;
  const sentenceOn = (title: string, figure: Compared, change: Change | undefined): string[] => {
    if (!change || !(lossPctOf(figure, change.changePct) > limitPct)) return [];
    const text = `${title}: ${new Map(FIGURE_NAMES).get(figure)} ${changeText(change)}`;
    if (change.verdict === 'worse') return [`${text}.`];
    if (!isSuspect(figure, change, limitPct)) return [];
    return change.intervalPct
      ? [`${text}, which takes more runs to confirm or rule out.`]
      : [`${text}, but with one run each it may be noise. Use --repeat 3.`];
  };
  return [
    ...failuresOf(comparison, sides),
    ...sentenceOn('All repeated points together', 'iops', overall),
    ...points.flatMap(({ title, changes }) =>
      FIGURE_NAMES.filter(([figure]) => figure !== 'mibPerSec' || !changes.iops).flatMap(
        ([figure]) => sentenceOn(title, figure, changes[figure]),
      ),
    ),
    ...(advantage?.points ?? []).flatMap(({ name, a, b, better }) => {
      const lossPct = 100 * (better === 'higher' ? 1 - b / a : b / a - 1);
      return lossPct > limitPct ? [`${name}: worse by ${lossPct.toFixed(1)}%.`] : [];
    }),
  ];
}

function failuresOf(
  { unmatched, broken }: Comparison,
  { a, b }: Readonly<Record<'a' | 'b', Side>>,
): string[] {
  const isSmoke = ({ records }: Side): boolean => records.every(({ request }) => request.smoke);
  const missing = unmatched.a.length;
  // An earlier attempt does not matter where a later one has measured all that it lacked.
  const unfinished = b.records.find(
    ({ status }, index) => status !== 'completed' && (index === 0 || missing > 0),
  );
  const lack = missing > 0 ? `, and B lacks ${counted(missing, 'point')} of A` : '';
  return [
    ...broken.map((title) => `${title}: I/O errors, or no I/O at all.`),
    ...(unfinished ? [`${unfinished.id} is ${unfinished.status}${lack}.`] : []),
    ...(isSmoke(b) && !isSmoke(a)
      ? [`${b.name} has only smoke tests, and ${a.name} full runs.`]
      : []),
  ];
}
