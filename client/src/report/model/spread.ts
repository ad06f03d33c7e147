// How far the runs of a point, or the points of one workload, lie apart.
import { mean } from 'simple-statistics';
import { percentText } from '#common/numberText';
import { counted } from '#common/words';
import { DRIFT } from '#results/compare/wording';
import type { Sample } from '#results/compare/pairs';
import { findTies } from '#results/compare/figures';
import { tookTurns } from '#results/compare/sides';
import { rateUnit } from '#languages';
import { BLANK, FIGURES } from './tables';
import type { Cell } from './view';

type TitledSample = Sample & { readonly title: string };

/** The range of a point's IOPS over its runs, as a share of their mean. */
export function spreadCell(sample: Sample): Cell {
  const rates = listRates(sample.runs);
  if (rates.length < 2) return BLANK;
  const { percent, range } = measureSpread(rates);
  return { text: percentText(percent), value: percent, detail: range };
}

export function describeRepeats(sample: Sample): string | undefined {
  const rates = listRates(sample.runs);
  if (rates.length < 2) return undefined;
  const { percent, range } = measureSpread(rates);
  return `The figures are the mean of ${rates.length} runs, which did ${range} ${rateUnit(sample.point)}, a spread of ${percentText(percent)}.`;
}

/** Absent where nothing else has the workload of the peak. `noun` is what each of them is. */
export function describePeers(
  peak: TitledSample,
  all: readonly TitledSample[],
  noun: string,
): string | undefined {
  const peers = all.filter(({ workload }) => workload === peak.workload);
  const rates = listRates(peers);
  if (rates.length < 2) return undefined;
  const { percent, range } = measureSpread(rates);
  const which = peers.length < all.length ? "the peak's workload" : 'the same workload';
  const spread = `${counted(peers.length, noun)} with ${which} did ${range} ${rateUnit(peak.point)}, a spread of ${percentText(percent)}.`;
  if (peers.every(({ runs }) => runs.length === 1)) {
    return `${spread} With one run each, none can be called the best.`;
  }
  if (findTies(peak, peers, 'iops').length > 1) {
    return `${spread} None is ahead of all the others by more than noise.`;
  }
  const recordsOf = ({ runs }: Sample): Sample['record'][] => runs.map(({ record }) => record);
  // The points of one record run in turns, pass by pass.
  const isInterleaved = peers.every(
    (peer) => peer.record === peak.record || tookTurns(recordsOf(peer), recordsOf(peak)),
  );
  return `${spread} The best is ${peak.title}${isInterleaved ? '' : `; but ${DRIFT}`}.`;
}

function listRates(all: readonly Pick<Sample, 'point'>[]): number[] {
  return all.map(({ point }) => point.metrics.iops ?? 0).filter((iops) => iops > 0);
}

function measureSpread(rates: readonly number[]): { percent: number; range: string } {
  const sorted = rates.toSorted((a, b) => a - b);
  const [low = 0, high = 0] = [sorted[0], sorted.at(-1)];
  const ends = [low, high].map((iops) => FIGURES.iops.cell({ metrics: { iops } }).text);
  const percent = (100 * (high - low)) / mean(sorted);
  return { percent, range: [...new Set(ends)].join(' to ') };
}
