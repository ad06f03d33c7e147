// Lays out, for each pool of a run, what its threads need in order to take turns.
import type { Pool, Stream, WorkRun } from './work';
import { ARRIVAL_VALUES, Arrivals, type Timetable } from '../runtime/arrivals';
import { Guarded } from '../runtime/sharedLock';
import type { Order } from './task';

/** More than a run can outlast its plan by, through a slow start. */
const SPARE_SECONDS = 3600;

/** A rate in percent has been settled by now. */
export function ordersOf(run: WorkRun, times: SharedArrayBuffer): (pool: Pool) => Order {
  const { rate, keepsShares, pools } = run;
  const hasPriorities = pools.some(({ streams }) => streams.some(({ priority }) => priority > 0));
  if (rate.type === 'fixed' || hasPriorities) return schedulesOf(run, times);
  if (!keepsShares) return ({ streams }) => ({ type: 'free', weights: streams.map(() => 1) });
  if (pools.length === 1) return (pool) => ({ type: 'free', weights: sharesOf(pool) });

  // The lead lets every pool keep all its threads busy while the slowest catches up.
  const leads = pools.map((pool) => (4 * pool.threads + 32) / sum(sharesOf(pool)));
  const lead = Math.max(...leads.filter(Number.isFinite));
  const progress = pools.map(() => Guarded.memoryFor([0]));
  return (pool) => {
    const own = progress[pools.indexOf(pool)] ?? Guarded.memoryFor([0]);
    return { type: 'shares', weights: sharesOf(pool), progress, own, lead };
  };
}

function schedulesOf(run: WorkRun, times: SharedArrayBuffer): (pool: Pool) => Order {
  const { rate, distribution } = run;
  const all = run.pools.flatMap(({ streams }) => streams);
  const spokenFor = sum(all.map(({ ownRate = 0 }) => ownRate));
  const horizon = run.intervals * run.intervalSeconds + SPARE_SECONDS;
  const timetableOf = ({ ownRate, share }: Stream): Timetable | undefined => {
    if (ownRate !== undefined) return { bySecond: [ownRate], distribution, horizon };
    if (rate.type !== 'fixed') return undefined;
    const bySecond = rate.bySecond.map((total) => share * Math.max(0, total - spokenFor));
    return { bySecond, distribution, horizon: bySecond.some(Boolean) ? horizon : 0 };
  };

  return ({ streams }) => {
    const timetables = streams.map(timetableOf);
    const values = streams.flatMap((stream, index) => {
      const timetable = timetables[index];
      const phase = (all.indexOf(stream) + 0.5) / all.length;
      return timetable
        ? Arrivals.firstValues(timetable, phase)
        : Array.from({ length: ARRIVAL_VALUES }, () => 0);
    });
    return { type: 'schedule', timetables, arrivals: Guarded.memoryFor(values), times };
  };
}

function sharesOf({ streams }: Pool): number[] {
  return streams.map(({ share }) => share);
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
