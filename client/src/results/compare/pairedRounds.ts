// What the paired rounds of two sides can tell: how sure an outcome must be, and how precise it is.
import type { Turns } from '#common/record';
import { withoutCached } from '../quality/pageCache';
import { findMainChange } from './changeText';
import type { ComparedPoint, PairedRounds } from './comparison';
import { SUSPECT_PCT } from './figures';
import type { Pair } from './pairs';
import { pairRounds } from './rounds';
import { ALPHA, countMoreRounds } from './statistics';
import { describeTests } from './wording';

interface ComparedPair {
  readonly pair: Pair;
  readonly point: ComparedPoint;
}

/** The level of Haybittle and Peto for a look before the end, which leaves the final level almost whole. */
const INTERIM_ALPHA = 0.001;

/** Each pair of sides gets its share, so two sides compare alike with the others and without them. */
export function chooseAlpha(turns: Turns, isFinished: boolean): number {
  return (isFinished ? ALPHA : INTERIM_ALPHA) / countSidePairs(turns);
}

export function summarizeRounds(
  compared: readonly ComparedPair[],
  turns: Turns,
  { isFinished, tests }: { readonly isFinished: boolean; readonly tests: number },
): PairedRounds {
  const rounds = Math.min(...compared.map(({ pair }) => pairRounds(pair, turns).length));
  const counts = { rounds, plannedRounds: turns.rounds, isFinished };
  const changes = withoutCached(compared, ({ point }) => point.doubts).map(
    ({ point }) => findMainChange(point)?.change,
  );
  const known = changes.flatMap((change) =>
    change?.intervalPct ? { ...change, intervalPct: change.intervalPct } : [],
  );
  if (!isFinished || known.length < changes.length) return counts;

  const toLog = (percent: number): number => Math.log1p(percent / 100);
  const isOpen = ({ intervalPct }: (typeof known)[number]): boolean =>
    intervalPct.some((end) => Math.abs(end) > SUSPECT_PCT);
  const needed = known
    .filter((change) => change.verdict === 'within-noise' && isOpen(change))
    .map(({ changePct, intervalPct: [, high] }) => {
      const [size, width] = [Math.abs(toLog(changePct)), toLog(high) - toLog(changePct)];
      return Math.min(
        countMoreRounds(rounds, width, { width: size, tests: tests * countSidePairs(turns) }),
        countMoreRounds(rounds, width, { width: toLog(SUSPECT_PCT) - size, tests: 1 }),
      );
    });
  const most = Math.max(0, ...needed);
  const boundPct = Math.max(...known.flatMap(({ intervalPct }) => intervalPct.map(Math.abs)));
  // Each side must still have each place in a round equally often.
  const { length } = turns.sides;
  const moreRounds = length * Math.ceil((turns.rounds + most) / length) - turns.rounds;
  return {
    ...counts,
    boundPct,
    moreRounds: most > 0 && Number.isFinite(most) ? moreRounds : undefined,
  };
}

export function describePairedTest(turns: Turns, tests: number): string {
  const pairs = countSidePairs(turns);
  const sides = pairs > 1 ? ` for each of ${pairs} pairs of sides` : '';
  return `The sides took turns in a random order (seed ${turns.seed}), and are compared round by round. ${describeTests(tests, sides)}`;
}

function countSidePairs({ sides: { length } }: Turns): number {
  return (length * (length - 1)) / 2;
}
