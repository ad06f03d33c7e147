import { groupBy } from '#common/lists';
import type { RunRecord } from '#common/record';
import { winsatPoints } from '#common/record/benchmark';
import { listed } from '#common/words';
import { describeDifference } from './figure';
import type { BenchmarkFigure, BenchmarkMatch, Sides } from './figure';

export const BRIEF_STEPS =
  "WinSAT's tests often last only about a second, which is too short for a disk to reach a steady state.";

/** The derived IOPS get no row, since their advantage is that of the MB/s. */
export function matchWinsat(records: Sides<readonly RunRecord[]>): BenchmarkMatch {
  const points = { a: records.a.flatMap(winsatPoints), b: records.b.flatMap(winsatPoints) };
  const a = groupBy(points.a, ({ name }) => name);
  const b = groupBy(points.b, ({ name }) => name);
  const figures = [...b].flatMap(([name, ofB]): BenchmarkFigure[] => {
    const ofA = a.get(name);
    const unit = ofB[0]?.benchmark.unit ?? '';
    const values = (all: typeof ofB): number[] => all.map(({ benchmark }) => benchmark.figure);
    const better = unit === 'ms' ? 'lower' : 'higher';
    return ofA ? [{ name, unit, better, a: values(ofA), b: values(ofB) }] : [];
  });
  const lone = [...a.keys(), ...b.keys()].filter((name) => !a.has(name) || !b.has(name));
  return {
    figures,
    differences: describeDifference('drive', points, ({ benchmark }) => benchmark.drive),
    notes: [
      ...(lone.length > 0
        ? [`These figures are left out, because only one side has them: ${listed(lone)}.`]
        : []),
      BRIEF_STEPS,
    ],
  };
}
