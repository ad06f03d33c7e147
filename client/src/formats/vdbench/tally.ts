// Adds up the rows of one run, by the rules by which a live run's are added up.
import type { Run } from '#common/plan';
import { Clock } from './clock';
import { toAverageMetrics, toCounts, cpuOf, toOperationCounts, toRates } from './rows';
import type { AverageRow, RowFigures, ReportRow } from './rows';
import { addCounts, metricsOf, type Counts } from '#common/record/counts';
import type { IntervalMetrics, Metrics, Point } from '#common/record';
import { isFormat } from './heading';
import type { OutputRun } from './runs';

export interface Timing {
  readonly interval: number | undefined;
  /** How many intervals are left out of the figures. */
  readonly warmup: number;
  /** The last interval, in which the work may have ended, and how long it really was. */
  readonly last: { readonly number: number; readonly seconds: number } | undefined;
}

export class Tally {
  readonly #timing: Timing;
  #total: Counts | undefined;
  readonly #operations = new Map<string, Counts>();
  #seconds = 0;
  #cpuSeconds: number | undefined;
  #average: AverageRow | undefined;
  #measured = 0;

  constructor(timing: Timing) {
    this.#timing = timing;
  }

  /** How many intervals after the warm-up it has taken. */
  get measured(): number {
    return this.#measured;
  }

  /** Figures over only some of the intervals would pass for those of the whole run. */
  get figures(): Pick<Point, 'metrics' | 'reported' | 'operations'> {
    const average = this.#average;
    const reported = average && toAverageMetrics(average, this.#timing.interval);
    if (reported && this.#measured < average.last - this.#timing.warmup) {
      const counts = Object.entries(toOperationCounts(average.figures, 1) ?? {});
      return { metrics: reported, reported, operations: byName(counts, (own) => toRates(own)) };
    }
    const seconds = this.#seconds;
    const cpuPct = this.#cpuSeconds === undefined ? undefined : this.#cpuSeconds / seconds;
    return {
      metrics: this.#total ? metricsOf(this.#total, seconds, cpuPct) : {},
      reported,
      operations: byName([...this.#operations], (own) => metricsOf(own, seconds)),
    };
  }

  take(row: ReportRow): void {
    if (row.type === 'average') this.#average = row;
    else if (row.number > this.#timing.warmup)
      this.#add(row.figures, lengthOf(row.number, this.#timing));
  }

  #add(figures: RowFigures, seconds: number): void {
    const { interval = 1 } = this.#timing;
    const cpuPct = cpuOf(figures);
    this.#measured++;
    this.#seconds += seconds;
    if (cpuPct !== undefined) this.#cpuSeconds = (this.#cpuSeconds ?? 0) + cpuPct * seconds;
    this.#total = sum(this.#total, toCounts(figures, interval));
    for (const [name, counts] of Object.entries(toOperationCounts(figures, interval) ?? {})) {
      this.#operations.set(name, sum(this.#operations.get(name), counts));
    }
  }
}

export function intervalMetricsOf(
  number: number,
  figures: RowFigures,
  timing: Timing,
): IntervalMetrics {
  const counts = toCounts(figures, timing.interval ?? 1);
  const metrics = metricsOf(counts, lengthOf(number, timing), cpuOf(figures));
  // Unlike objects made by a spread, these share one shape, and take less than half the memory.
  return Object.assign({}, metrics, number <= timing.warmup ? ({ warmup: true } as const) : {});
}

/** `isPlanned` says that the execution has a plan, as it may though the fill has no planned run. */
export function timingOf(run: OutputRun, planned: Run | undefined, isPlanned: boolean): Timing {
  const { name, heading, section } = run;
  const interval = planned?.interval ?? run.interval;
  const warmupSeconds = planned?.warmup ?? heading?.warmup ?? 0;
  const byHeading = Math.max(1, Math.round(warmupSeconds / (interval ?? Infinity)));
  const warmup = isFormat(name) ? 0 : section.average ? section.average.first - 1 : byHeading;
  // A log has the start of the run, and its rows are nearer to their time than a flatfile's.
  const timed = run.sections.find(
    (other) => other.heading && other.last?.number === section.last?.number,
  );
  const { last, beforeLast } = timed ?? section;
  if (!last || !beforeLast || !section.average || interval === undefined) {
    return { interval, warmup, last: undefined };
  }
  const from = timed?.heading ? { number: 0, line: timed.heading.line } : beforeLast;
  const clock = new Clock(from.line, interval, planned);
  // Only a plan tells whether any workload went on after the passes had ended.
  const passEnd = isPlanned ? run.sections.find((other) => other.passEnd)?.passEnd : undefined;
  if (timed && passEnd !== undefined) clock.take(passEnd);
  const isTimed = timed !== undefined || section.isFileSystem;
  const seconds = isTimed ? clock.lengthOf(last.number - from.number, last.line) : interval;
  return { interval, warmup, last: { number: last.number, seconds } };
}

function lengthOf(number: number, { interval = 1, last }: Timing): number {
  return number === last?.number ? last.seconds : interval;
}

function sum(before: Counts | undefined, added: Counts): Counts {
  return before ? addCounts([before, added]) : added;
}

function byName(
  counts: readonly (readonly [string, Counts])[],
  metrics: (counts: Counts) => Metrics,
): Record<string, Metrics> | undefined {
  if (counts.length === 0) return undefined;
  return Object.fromEntries(counts.map(([name, own]) => [name, metrics(own)]));
}
