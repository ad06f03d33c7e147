// Whether two sides took turns, so that drift fell on both alike.
import { groupedBy } from '#common/lists';
import type { RunRecord } from '#common/record';

type Timed = Pick<RunRecord, 'startedAt' | 'imported'>;

/** In A, B, A, B, the run of A is the earlier in three of the four pairs. More rounds give less. */
const MOST_IN_ONE_ORDER = 0.75;

/** Takes the record of each run. Runs with one start time are in no known order. */
export function tookTurns(a: readonly Timed[], b: readonly Timed[]): boolean {
  if ([...a, ...b].some(({ imported }) => imported?.datePrecision)) return false;
  const group = (runs: readonly Timed[]): Map<number, Timed[]> =>
    groupedBy(runs, ({ startedAt }) => Date.parse(startedAt));
  const [ofA, ofB] = [group(a), group(b)];
  const earlier = { a: 0, b: 0 };
  const pairsLedBy = { a: 0, b: 0 };
  for (const time of [...new Set([...ofA.keys(), ...ofB.keys()])].toSorted((x, y) => x - y)) {
    const now = { a: ofA.get(time)?.length ?? 0, b: ofB.get(time)?.length ?? 0 };
    pairsLedBy.a += earlier.a * now.b;
    pairsLedBy.b += earlier.b * now.a;
    earlier.a += now.a;
    earlier.b += now.b;
  }
  return Math.min(pairsLedBy.a, pairsLedBy.b) / (a.length * b.length) >= 1 - MOST_IN_ONE_ORDER;
}
