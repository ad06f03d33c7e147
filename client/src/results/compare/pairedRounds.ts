// What the paired rounds of two sides can tell: how sure an outcome must be, and how precise it is.
import type { Turns } from '#common/record';
import { counted } from '#common/words';
import { withoutCached } from '../quality/pageCache';
import type { ComparedPoint, FigureChange, PairedRounds } from './comparison';
import { hasFixedRate, SUSPECT_PCT } from './figures';
import type { Pair } from './pairs';
import { pairRounds } from './rounds';
import { ALPHA, countMoreRounds } from './statistics';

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
  const changes = withoutCached(compared, ({ point }) => point.doubts).map(findMainChange);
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
  const sides = pairs > 1 ? ` and ${pairs} pairs of sides` : '';
  return `The sides took turns in a random order (seed ${turns.seed}), and the ratio in each round is one sample. Each interval is at 95%. Better and worse are corrected for all ${counted(tests, 'test')}${sides}, so equal sides get either in at most 1 comparison of 20.`;
}

function countSidePairs({ sides: { length } }: Turns): number {
  return (length * (length - 1)) / 2;
}

/** At a fixed rate, storage differs only in its latency. */
function findMainChange({
  pair,
  point: { changes, mainFigure },
}: ComparedPair): FigureChange | undefined {
  return hasFixedRate(pair.b) ? changes.latencyMs : (changes[mainFigure] ?? changes.elapsedSec);
}
