// The figures of a whole SPEC run, which come from its valid points alone.
import type { BenchmarkPoint, SpecLoad } from '#common/record/benchmark';
import { rounded } from '#common/record/counts';
import { counted } from '#common/words';

export type LoadPoint = BenchmarkPoint<SpecLoad>;

/** "3,400 streams", or "1 build". */
export function loadText({ load, unit }: Pick<SpecLoad, 'load' | 'unit'>): string {
  return counted(load, unit.replace(/s$/, ''));
}

/** By rising load. The last is the peak. */
export function validPoints(points: readonly LoadPoint[]): LoadPoint[] {
  return points
    .filter(({ benchmark }) => benchmark.isValid)
    .toSorted((a, b) => a.benchmark.load - b.benchmark.load);
}

/** The area under latency against achieved operations, divided by its width. It needs two points. */
export function overallResponseMs(points: readonly LoadPoint[]): number | undefined {
  const curve = validPoints(points).map(({ metrics }) => ({
    x: metrics.iops ?? NaN,
    y: metrics.latencyMs ?? NaN,
  }));
  let area = 0;
  let width = 0;
  curve.forEach(({ x, y }, index) => {
    const before = curve[index - 1] ?? { x, y };
    area += ((x - before.x) * (y + before.y)) / 2;
    width += x - before.x;
  });
  return width > 0 && area >= 0 ? rounded(area / width) : undefined;
}
