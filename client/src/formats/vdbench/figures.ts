// Turns the rows of Vdbench's reports into the figures of points, for live runs and imports.
import type { Parameters } from '#common/plan';
import type { IntervalMetrics, Metrics, Point } from '#common/record';
import { metricsOf, type Interval, IntervalTotals } from '#common/record/counts';
import {
  toAverageMetrics,
  toInterval,
  toOperationCounts,
  toRates,
  type AverageRow,
  type ReportRow,
} from './rows';
import { SectionParser, type RunLocator, type RunSection, type TableLayout } from './sections';

/** Where a point holds the figures of each wd or fwd, sd or fsd, and hd. */
export type PointPart = 'workloads' | 'storage' | 'hosts';

export interface RunTiming {
  /** The nominal length of an interval in seconds, where that is known. */
  readonly interval: number | undefined;
  /** How many intervals are left out of the figures. */
  readonly warmup: number;
  /** How long an interval really was. The work may have ended within it. */
  readonly secondsOf: (number: number) => number;
  /** Of a run that did not end: its last interval. Later rows and any average are ignored. */
  readonly cutAfter?: number | undefined;
}

/** Adds up the rows of one run in one report. */
export class RowAccumulator {
  /** Empty unless `keepsIntervals` was asked for. */
  readonly intervals: IntervalMetrics[] = [];
  readonly #timing: RunTiming;
  readonly #keepsIntervals: boolean;
  readonly #totals = new IntervalTotals();
  #average: AverageRow | undefined;

  constructor(timing: RunTiming, { keepsIntervals = false } = {}) {
    this.#timing = timing;
    this.#keepsIntervals = keepsIntervals;
  }

  /** How many intervals after the warm-up it has added. */
  get measured(): number {
    return this.#totals.count;
  }

  /** Vdbench's own average. */
  get reported(): Metrics | undefined {
    return this.#average && toAverageMetrics(this.#average, this.#timing.interval);
  }

  /** Whether the average covers intervals whose rows are missing. */
  get lacksIntervals(): boolean {
    return this.measured < (this.#average?.last ?? 0) - this.#timing.warmup;
  }

  /** Figures over only some of the intervals would pass for the run's, so the average is used. */
  toFigures(): Pick<Point, 'metrics' | 'reported' | 'operations'> {
    const { reported } = this;
    if (!this.#average || !reported || !this.lacksIntervals) {
      const { metrics, operations } = this.#totals.toFigures();
      return { metrics, reported, operations };
    }
    const counts = toOperationCounts(this.#average.figures, 1);
    const rates = Object.entries(counts ?? {}).map(([name, own]) => [name, toRates(own)] as const);
    return { metrics: reported, reported, operations: counts && Object.fromEntries(rates) };
  }

  /** Gives the counts of a row that is an interval. */
  add(row: ReportRow): Interval | undefined {
    const { interval: nominal = 1, warmup, secondsOf, cutAfter } = this.#timing;
    if (row.type === 'average' && cutAfter === undefined) this.#average = row;
    if (row.type === 'average' || row.number > (cutAfter ?? Infinity)) return undefined;
    const interval = toInterval(row, nominal, secondsOf(row.number));
    const isWarmup = row.number <= warmup;
    if (!isWarmup) this.#totals.add(interval);
    if (this.#keepsIntervals) {
      const metrics = metricsOf(interval.total, interval.seconds, interval.cpuPct);
      // Unlike objects made by a spread, these share one shape, and take less than half the memory.
      this.intervals.push(Object.assign({}, metrics, isWarmup ? ({ warmup: true } as const) : {}));
    }
    return interval;
  }
}

/** Reads one report, a line at a time, into an accumulator for each run. */
export class ReportReader {
  /** By the run's position in `timings`. */
  readonly runs = new Map<number, RowAccumulator>();
  readonly #parser: SectionParser;
  readonly #startRun: (section: RunSection) => RowAccumulator | undefined;
  #section: RunSection | undefined;
  #accumulator: RowAccumulator | undefined;

  constructor(
    timings: readonly RunTiming[],
    locate: RunLocator<RunSection>,
    options: { layout?: TableLayout; keepsIntervals?: boolean } = {},
  ) {
    this.#parser = new SectionParser(options.layout);
    this.#startRun = (section) => {
      const index = locate(section) ?? -1;
      const timing = timings[index];
      if (timing) this.runs.set(index, new RowAccumulator(timing, options));
      return this.runs.get(index);
    };
  }

  take(line: string): void {
    const row = this.#parser.take(line.trimStart());
    const section = this.#parser.sections.at(-1);
    if (section && section !== this.#section) this.#accumulator = this.#startRun(section);
    this.#section = section;
    if (row) this.#accumulator?.add(row);
  }
}

/** A run's figures, and how to find its rows in the report on one definition. */
export interface RunReports {
  readonly metrics: Metrics;
  /** How many intervals after the warm-up the run has. */
  readonly measured: number;
  readonly find: (part: PointPart, name: string) => RowAccumulator | undefined;
}

/** The figures of each workload and each storage definition that a run was planned with. */
export function splitByDefinition(
  run: RunReports,
  { wds, sds, fwds, fsds }: Parameters,
): Pick<Point, 'workloads' | 'storage'> {
  const split = (part: PointPart, definitions: readonly { name: string }[]): Point[PointPart] => {
    const names = definitions.map(({ name }) => name);
    const [only] = names.length === 1 && 'iops' in run.metrics ? names : [];
    // One that is alone in its run has the run's figures, and often no report.
    return only === undefined ? collectPart(run, part, names) : { [only]: withoutCpu(run.metrics) };
  };
  return { workloads: split('workloads', fwds ?? wds), storage: split('storage', fsds ?? sds) };
}

/**
 * The figures of those definitions whose reports cover the same time as the run. A report lists
 * every run, with zeros where its definition took no part, so zeros count only for the `active`.
 */
export function collectPart(
  { measured, find }: RunReports,
  part: PointPart,
  names: readonly string[],
  active: readonly string[] = names,
): Point[PointPart] {
  const entries = names.flatMap((name) => {
    const own = find(part, name);
    if (!own?.reported && own?.measured !== measured) return [];
    const { metrics } = own.toFigures();
    if (metrics.iops === undefined || (metrics.iops === 0 && !active.includes(name))) return [];
    return [[name, part === 'hosts' ? metrics : withoutCpu(metrics)] as const];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** The load of the CPU is the machine's, and no definition's. */
function withoutCpu({ cpuPct: _machine, ...metrics }: Metrics): Metrics {
  return metrics;
}
