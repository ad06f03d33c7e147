// How far the runs of a point, or the points of one workload, lie apart.
import { mean } from 'simple-statistics';
import { percentText } from '#common/numberText';
import { counted } from '#common/words';
import { NOT_IN_TURNS, sideTitle } from '#results/compare/wording';
import type { Sample } from '#results/compare/pairs';
import { findTies } from '#results/compare/figures';
import { tookTurns } from '#results/compare/sides';
import { rateUnit } from '#languages';
import { FIGURES } from './tables';
import type { Cell } from './view';

type TitledSample = Sample & { readonly title: string };

export function describeRepeats({ runs, point }: Sample): string | undefined {
  const spread = measureSpread(runs);
  if (!spread) return undefined;
  return `The figures are the mean of ${listRates(runs).length} runs. These measured ${spread.detail} ${rateUnit(point)}, a spread of ${spread.text}.`;
}

/** Absent where nothing else has the workload of the peak. `noun` is what each of them is. */
export function describePeers(
  peak: TitledSample,
  all: readonly TitledSample[],
  noun: 'point' | 'result',
): string | undefined {
  const peers = all.filter(({ workload }) => workload === peak.workload);
  const cell = measureSpread(peers);
  if (!cell) return undefined;
  const which =
    peers.length < all.length ? 'the workload of the highest rate' : 'the same workload';
  const spread = `${counted(peers.length, noun)} with ${which} measured ${cell.detail} ${rateUnit(peak.point)}, a spread of ${cell.text}.`;
  if (peers.every(({ runs }) => runs.length === 1)) {
    return `${spread} Each was run only once, so the differences may be random variation.`;
  }
  if (findTies(peak, peers, 'iops').length > 1) {
    return `${spread} None is significantly faster than all the others.`;
  }
  const recordsOf = ({ runs }: Sample): Sample['record'][] => runs.map(({ record }) => record);
  // The points of one record run in turns, pass by pass.
  const isInterleaved = peers.every(
    (peer) => peer.record === peak.record || tookTurns(recordsOf(peer), recordsOf(peak)),
  );
  const best = noun === 'point' ? `the point "${peak.title}"` : sideTitle(peak.title);
  return `${spread} The fastest is ${best}.${isInterleaved ? '' : ` ${NOT_IN_TURNS}`}`;
}

function listRates(all: readonly Pick<Sample, 'point'>[]): number[] {
  return all.map(({ point }) => point.metrics.iops ?? 0).filter((iops) => iops > 0);
}

/** The range of the IOPS, as a share of their mean. The range itself is the detail. */
export function measureSpread(all: readonly Pick<Sample, 'point'>[]): Cell | undefined {
  const sorted = listRates(all).toSorted((a, b) => a - b);
  if (sorted.length < 2) return undefined;
  const [low = 0, high = 0] = [sorted[0], sorted.at(-1)];
  const ends = [low, high].map((iops) => FIGURES.iops.cell({ metrics: { iops } }).text);
  const percent = (100 * (high - low)) / mean(sorted);
  return { text: percentText(percent), value: percent, detail: [...new Set(ends)].join(' to ') };
}
