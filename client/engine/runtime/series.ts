// Runs a profile's runs in order, with what carries over between them: rates in percent and `stopcurve`.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { percentOfRate, type RelativeRate } from '#common/plan/rates';
import type { Counts } from '#common/record/counts';
import { now, sleepUntil } from './clock';
import type { IntervalSample } from './phase';
import type { RunSettings } from './protocol';
import type { Runtime } from './runtime';

type BaseRuns = Partial<Record<RelativeRate['of'], RunTotals>>;

/** `measure` logs the run's start and its intervals. Its `run` no longer has a rate in percent. */
export async function runSeries<Run extends RunSettings>(
  { folder, guard, log, cancelled }: Runtime,
  runs: readonly Run[],
  measure: (run: Run, index: number, curveMaxTotals: RunTotals | undefined) => Promise<RunTotals>,
): Promise<void> {
  const bases: BaseRuns = {};
  let stoppedRepeat: number | undefined;
  for (const [index, run] of runs.entries()) {
    if (run.repeat === stoppedRepeat) continue;
    if (run.skipFile !== undefined && existsSync(join(folder, run.skipFile))) continue;
    cancelled.throwIfAborted();
    guard.begin(run.written);
    const isOnCurve = run.rate.type === 'relative' && run.rate.of === 'curve';
    const curveTop = isOnCurve ? bases.curve : undefined;
    const totals = await measure(resolveRate(run, bases), index, curveTop);
    cancelled.throwIfAborted();
    log({ type: 'done' });
    guard.end();

    if (!run.isFormat) bases.previous = totals;
    if (!run.isFormat && run.rate.type === 'max') bases.curve = totals;
    if (totals.latencyMs > (run.stopAboveMs ?? Infinity)) stoppedRepeat = run.repeat;
    else if (index < runs.length - 1) await sleepUntil(now() + run.pauseSeconds * 1000, cancelled);
  }
}

export function resolveRate<Run extends RunSettings>(run: Run, bases: BaseRuns): Run {
  if (run.rate.type !== 'relative') return run;
  const base = bases[run.rate.of];
  if (!base) throw new Error('a rate in percent needs a point before it');
  const iops = percentOfRate(base.iops, run.rate.percent);
  return { ...run, rate: { type: 'fixed', bySecond: [iops] } };
}

/** The totals of a run so far. They leave out the warm-up, unless the run has ended within it. */
export class RunTotals {
  readonly #run: RunSettings;
  readonly #iosByWd = new Map<string | undefined, number>();
  #sums = { seconds: 0, ios: 0, totalMs: 0, read: 0, written: 0 };

  constructor(run: RunSettings) {
    this.#run = run;
  }

  get ios(): number {
    return this.#sums.ios;
  }

  get iops(): number {
    return this.ios / this.#sums.seconds || 0;
  }

  get latencyMs(): number {
    return this.#sums.totalMs / this.ios;
  }

  shareOf(wd: string): number {
    return (this.#iosByWd.get(wd) ?? 0) / this.ios || 0;
  }

  /** `requested` has the operations that count towards the rate. Returns whether `maxdata` is passed. */
  add(sample: IntervalSample<unknown>, requested: readonly (Counts & { wd?: string })[]): boolean {
    const { warmupIntervals, maxData } = this.#run;
    if (sample.number === warmupIntervals + 1) {
      this.#iosByWd.clear();
      this.#sums = { seconds: 0, ios: 0, totalMs: 0, read: 0, written: 0 };
    }
    const sums = this.#sums;
    sums.seconds += sample.seconds;
    sums.read += sample.bytesRead;
    sums.written += sample.bytesWritten;
    for (const { wd, ios, totalMs } of requested) {
      this.#iosByWd.set(wd, (this.#iosByWd.get(wd) ?? 0) + ios);
      sums.ios += ios;
      sums.totalMs += totalMs;
    }
    const isPastLimit =
      sums.read + sums.written > (maxData.total ?? Infinity) ||
      sums.read > (maxData.read ?? Infinity) ||
      sums.written > (maxData.written ?? Infinity);
    return isPastLimit && sample.number > warmupIntervals;
  }
}
