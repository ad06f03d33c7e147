// What a run has done so far, as far as that decides when it ends and what the runs after it do.
import type { StreamCounts, WorkRun } from '../block/work';
import type { RunShift } from '../block/runShift';

interface Gauges {
  readonly read: number;
  readonly written: number;
  readonly queuedMs: number;
}

/** Its figures leave out the warm-up, unless the run has ended within that. */
export class Outcome {
  readonly #run: WorkRun;
  readonly #shift: RunShift;
  readonly #iosByWd = new Map<string, number>();
  #ios = 0;
  #totalMs = 0;
  #seconds = 0;
  #first: Gauges = { read: 0, written: 0, queuedMs: 0 };
  #latest = this.#first;

  constructor(run: WorkRun, shift: RunShift) {
    this.#run = run;
    this.#shift = shift;
  }

  get iops(): number {
    return this.#ios / this.#seconds || 0;
  }

  get latencyMs(): number {
    return this.#totalMs / this.#ios;
  }

  /** The part of `latencyMs` that passed in the engine's queues. */
  get queuedMs(): number {
    return (this.#latest.queuedMs - this.#first.queuedMs) / this.#ios;
  }

  shareOf(wd: string): number {
    return (this.#iosByWd.get(wd) ?? 0) / this.#ios || 0;
  }

  /** Gives whether the run has moved its `maxdata`. */
  add(number: number, seconds: number, streams: readonly StreamCounts[]): boolean {
    const { warmupIntervals, maxData } = this.#run;
    if (number === warmupIntervals + 1) {
      this.#iosByWd.clear();
      this.#ios = this.#totalMs = this.#seconds = 0;
      this.#first = this.#latest;
    }
    this.#seconds += seconds;
    for (const { wd, ios, totalMs } of streams) {
      this.#iosByWd.set(wd, (this.#iosByWd.get(wd) ?? 0) + ios);
      this.#ios += ios;
      this.#totalMs += totalMs;
    }
    this.#latest = this.#gauges();

    const read = this.#latest.read - this.#first.read;
    const written = this.#latest.written - this.#first.written;
    const hasEnough =
      read + written > (maxData.total ?? Infinity) ||
      read > (maxData.read ?? Infinity) ||
      written > (maxData.written ?? Infinity);
    return hasEnough && number > warmupIntervals;
  }

  #gauges(): Gauges {
    const tallies = this.#shift.streams.flatMap((stream) => stream.tallies);
    return {
      read: tallies.reduce((sum, { bytesRead }) => sum + bytesRead, 0),
      written: tallies.reduce((sum, { bytesWritten }) => sum + bytesWritten, 0),
      queuedMs: this.#shift.queuedMs?.() ?? 0,
    };
  }
}

export type Base = Pick<Outcome, 'iops' | 'shareOf'>;

/** The run with its rate in percent worked out, and rounded up as Vdbench does it. */
export function settled(run: WorkRun, bases: Partial<Record<'curve' | 'previous', Base>>): WorkRun {
  if (run.rate.type !== 'relative') return run;
  const base = bases[run.rate.of];
  if (!base) throw new Error('a rate in percent has no run before it');
  const exact = Math.max(1, Math.floor((Math.round(base.iops) * run.rate.percent) / 100));
  const step = exact > 1000 ? 100 : 10;
  const rate = { type: 'fixed', bySecond: [Math.ceil(exact / step) * step] } as const;
  if (run.rate.of === 'previous' || run.keepsShares) return { ...run, rate };

  // Without `skew`, the points of a curve keep the mix that came about at its top.
  const all = run.pools.flatMap(({ streams }) => streams);
  const shareOf = (wd: string): number =>
    base.shareOf(wd) / all.filter((stream) => stream.wd === wd).length;
  const pools = run.pools.map((pool) => ({
    ...pool,
    streams: pool.streams.map((stream) => ({ ...stream, share: shareOf(stream.wd) })),
  }));
  return { ...run, rate, pools };
}
