import { fingerprint, type Parameters } from '#common/plan';
import { describePoint } from '#languages';
import { metricsOf, type Interval, IntervalTotals } from '#common/record/counts';
import type { IntervalMetrics, IoInterface, Point, Problem } from '#common/record';
import type { RunEvent, Setup } from './engines/engine';
import { pointKindOf, type JobRun } from './job';
import { isSurplus, listNeededRuns, listSeries, type Series } from './rounds';

const FILL_NAME = 'SD_format';

/** A point that is being measured. */
export interface LivePoint {
  readonly run: JobRun | undefined;
  /** Its position in the job. */
  readonly index: number | undefined;
  readonly seconds: number;
  readonly bytes: number;
  readonly intervals: readonly IntervalMetrics[];
  readonly latest: IntervalMetrics | undefined;
  readonly step: string | undefined;
  /** The runs after this one, without the rounds that are known to be needless. */
  readonly upcoming: readonly JobRun[];
  /** It is part of a round that began before the target heard that its rd is steady. */
  readonly isSurplus: boolean;
}

/** Where a point's lines end in the log, in bytes. The sampler notes when the log had each size. */
export interface LogPositions {
  start: number;
  readonly intervals: number[];
  /** The warm-up that the engine has left out of its intervals. */
  skippedSeconds: number;
  /** Its figures are those of its intervals. */
  isWhole: boolean;
}

interface OpenPoint {
  readonly index: number | undefined;
  readonly ioInterface: IoInterface | undefined;
  readonly intervals: IntervalMetrics[];
  /** Over all intervals. */
  seconds: number;
  bytes: number;
  /** Over those after the warm-up. */
  readonly totals: IntervalTotals;
  step?: string;
  /** The point's age, where its intervals come only at its end. */
  age?: number | undefined;
  workloadSeconds?: Readonly<Record<string, number>> | undefined;
  validation?: Point['validation'];
}

/** Turns any engine's events into points, so that every figure is computed in the same way. */
export class PointCollector {
  readonly problems: Problem[] = [];
  /** One for each of `points`. */
  readonly positions: LogPositions[] = [];
  readonly #setup: Setup;
  readonly #closed: Point[] = [];
  #open: OpenPoint | undefined;
  #judged: { readonly count: number; readonly series: readonly Series[] } | undefined;

  constructor(setup: Setup) {
    this.#setup = setup;
  }

  /** The finished points, and the one under way as far as it has come. */
  get points(): Point[] {
    return this.#open ? [...this.#closed, this.#toPoint(this.#open, false)] : [...this.#closed];
  }

  get finished(): readonly Point[] {
    return this.#closed;
  }

  /** The steady rds, as far as their finished rounds tell. */
  get series(): readonly Series[] {
    const { length: count } = this.#closed;
    if (this.#judged?.count !== count)
      this.#judged = { count, series: listSeries(this.#setup.job, this.#closed) };
    return this.#judged.series;
  }

  get live(): LivePoint | undefined {
    if (!this.#open) return undefined;
    const { index, bytes, intervals, step, age = 0 } = this.#open;
    const seconds = Math.max(this.#open.seconds, age);
    const run = this.#runOf(this.#open);
    const { series } = this;
    return {
      run,
      index,
      seconds,
      bytes,
      step,
      intervals,
      latest: intervals.at(-1),
      upcoming: listNeededRuns(this.#setup.job.runs.slice((index ?? -1) + 1), series),
      isSurplus: run !== undefined && isSurplus({ ...run, rd: run.definition }, series),
    };
  }

  /** `position` is where the event's line ends in the log. */
  take(event: RunEvent, position = 0): void {
    const open = this.#open;
    this.#notePosition(event, position);
    if (event.type === 'problem') {
      this.problems.push({ code: event.code, message: event.message, span: event.span });
    } else if (event.type === 'start') {
      if (open) this.#closed.push(this.#toPoint(open, false));
      const totals = new IntervalTotals();
      const { run: index, ioInterface } = event;
      this.#open = { index, ioInterface, intervals: [], seconds: 0, bytes: 0, totals };
    } else if (open && event.type === 'interval') {
      addInterval(open, event, warmupIntervals(this.#runOf(open)));
    } else if (event.type === 'validation') {
      const last = open ? undefined : this.#closed.pop();
      if (open) open.validation = event.validation;
      if (last) this.#closed.push({ ...last, validation: event.validation });
    } else if (open && event.type === 'skipped') {
      this.positions.pop();
      this.#open = undefined;
    } else if (open && event.type === 'step') {
      open.step = event.name;
      open.age = event.seconds;
    } else if (open && event.type === 'done') {
      open.workloadSeconds = event.workloadSeconds;
      // Figures over only some of the intervals would pass for those of the whole point.
      const { reported, lacksIntervals, figures } = event;
      const metrics = lacksIntervals ? reported : undefined;
      const point = this.#toPoint(metrics ? { ...open, totals: new IntervalTotals() } : open, true);
      const { cpuPct } = point.metrics;
      const final = figures && {
        ...figures,
        metrics: { ...figures.metrics, ...(cpuPct !== undefined && { cpuPct }) },
      };
      this.#closed.push({ ...point, metrics: metrics ?? point.metrics, reported, ...final });
      this.#open = undefined;
    }
  }

  #notePosition(event: RunEvent, position: number): void {
    if (event.type === 'start')
      this.positions.push({ start: position, intervals: [], skippedSeconds: 0, isWhole: true });
    const [open, own] = [this.#open, this.positions.at(-1)];
    if (!open || !own) return;
    if (event.type === 'step' && event.seconds === 0) own.start = position;
    if (event.type === 'done' && event.lacksIntervals) own.isWhole = false;
    if (event.type !== 'interval') return;
    const run = this.#runOf(open);
    if (own.intervals.push(position) === 1 && event.number > warmupIntervals(run))
      own.skippedSeconds = warmupIntervals(run) * (run?.interval ?? 0);
  }

  #runOf({ index }: OpenPoint): JobRun | undefined {
    return index === undefined ? undefined : this.#setup.job.runs[index];
  }

  #toPoint(open: OpenPoint, complete: boolean): Point {
    const run = this.#runOf(open);
    const parameters = run?.parameters ?? fillParameters(this.#setup);
    return {
      name: run?.rd ?? FILL_NAME,
      rd: run?.definition,
      kind: run ? pointKindOf(this.#setup.job.plan, run) : 'format',
      loops: run?.loops ?? {},
      repeat: run?.repeat ?? 1,
      ...(run?.round && { round: run.round }),
      complete,
      parameters,
      fingerprint: fingerprint(parameters),
      ...open.totals.toFigures(open.workloadSeconds),
      ioInterface: open.ioInterface,
      validation: open.validation,
      intervals: [...open.intervals],
      verdicts: [],
    };
  }
}

/** A pass that fills or formats files has no warm-up. */
export function warmupIntervals(run: JobRun | undefined): number {
  return run?.kind === 'measure' ? describePoint(run).warmupIntervals : 0;
}

function addInterval(open: OpenPoint, interval: Interval, warmup: number): void {
  const { number, seconds, total, cpuPct } = interval;
  const metrics = metricsOf(total, seconds, cpuPct);
  open.intervals.push(number <= warmup ? { ...metrics, warmup: true } : metrics);
  open.seconds += seconds;
  open.bytes += total.bytes;
  if (number > warmup) open.totals.add(interval);
}

function fillParameters({ luns }: Setup): Parameters {
  const filled = Object.entries(luns).filter(([, { fillFrom }]) => fillFrom !== undefined);
  const sds = filled.map(([lun, { size }]) => ({
    name: lun,
    lun,
    size,
    threads: 1,
    openflags: [],
  }));
  return { rd: { iorate: 'max', interval: 1, warmup: 0 }, wds: [], sds };
}
