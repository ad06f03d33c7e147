import { addCounts, metricsOf, type Counts, type Interval } from './counts';
import { bucketsOf } from './histogram';
import type { Point } from './index';

const PARTS = ['workloads', 'storage', 'operations', 'hosts'] as const;

type Part = (typeof PARTS)[number];

/** Adds up the intervals after a point's warm-up, in the same way for live runs and imports. */
export class IntervalTotals {
  /** How many intervals have been added. */
  count = 0;
  #seconds = 0;
  #total: Counts | undefined;
  #cpuSeconds = 0;
  /** The seconds that have a sample of the CPU. */
  #sampledSeconds = 0;
  readonly #parts = new Map(PARTS.map((part) => [part, new Map<string, Counts>()]));

  add(interval: Interval): void {
    const { seconds, total, cpuPct } = interval;
    this.count++;
    this.#seconds += seconds;
    this.#total = sum(this.#total, total);
    if (cpuPct !== undefined) {
      this.#cpuSeconds += cpuPct * seconds;
      this.#sampledSeconds += seconds;
    }
    for (const [part, sums] of this.#parts) {
      for (const [name, counts] of Object.entries(interval[part] ?? {})) {
        sums.set(name, sum(sums.get(name), counts));
      }
    }
  }

  /** `workloadSeconds` has how long each workload took, where they ended one by one. */
  toFigures(
    workloadSeconds: Readonly<Record<string, number>> = {},
  ): Pick<Point, 'metrics' | 'histogram' | Part> {
    const total = this.#total;
    const cpuPct = this.#sampledSeconds > 0 ? this.#cpuSeconds / this.#sampledSeconds : undefined;
    return {
      metrics: total ? metricsOf(total, this.#seconds, cpuPct) : {},
      workloads: this.#metricsByName('workloads', new Map(Object.entries(workloadSeconds))),
      storage: this.#metricsByName('storage'),
      operations: this.#metricsByName('operations'),
      hosts: this.#metricsByName('hosts'),
      histogram: total?.histogram && bucketsOf(total.histogram),
    };
  }

  #metricsByName(part: Part, ownSeconds?: ReadonlyMap<string, number>): Point[Part] {
    const entries = [...(this.#parts.get(part) ?? [])].map(
      ([name, counts]) =>
        [name, metricsOf(counts, ownSeconds?.get(name) ?? this.#seconds)] as const,
    );
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }
}

function sum(before: Counts | undefined, added: Counts): Counts {
  return before ? addCounts([before, added]) : added;
}
