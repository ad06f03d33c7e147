// Lays out the shared memory and the tasks of a run.
import { availableParallelism } from 'node:os';
import type { Pool, WorkRun } from './work';
import { now } from '../runtime/clock';
import { compileEarly } from '../runtime/compiler';
import type { Shift } from '../runtime/workerPool';
import { Cursor } from './cursor';
import { ordersOf } from './orders';
import { Tally } from '../runtime/counters';
import { START_MS, WARMUP_SECONDS, type IoTask, type Post, type QueueTask } from './task';

const QUEUES = { least: 2, most: 8 };

export interface RunShift extends Shift {
  /** The time that I/Os have spent in the engine's queues so far. Absent for a run without any. */
  readonly queuedMs: (() => number) | undefined;
}

/** `open` gives a new descriptor of the pool's lun at each call. */
export function runShift(run: WorkRun, open: (pool: Pool) => number): RunShift {
  const { rate } = run;
  const gate = new SharedArrayBuffer(4);
  const timesMemory = new SharedArrayBuffer(16);
  const times = new Float64Array(timesMemory).fill(Infinity);
  const passes = run.pools
    .flatMap(({ streams }) => streams)
    .filter(({ seeking }) => seeking.isOnePass);
  const passesLeft = new SharedArrayBuffer(4);
  new Int32Array(passesLeft)[0] = passes.length;
  const orderOf = ordersOf(run, timesMemory);

  const pools = run.pools.map((pool) => {
    const order = orderOf(pool);
    const streams = pool.streams.map(({ wd }) => {
      const tallies: Tally[] = [];
      return { wd, sd: pool.sd, tallies, hits: Cursor.newMemory(), misses: Cursor.newMemory() };
    });
    const newPost = (): Post => {
      const memories = streams.map(({ tallies, hits, misses }) => {
        const tally = new Tally();
        tallies.push(tally);
        return { tally: tally.memory, hits, misses };
      });
      return { pool, order, passesLeft, memories };
    };
    return { blocking: pool.blocking, streams, newPost, descriptors: descriptorsOf(pool, open) };
  });

  const blockers = pools.flatMap(({ blocking, descriptors, newPost }) =>
    descriptors
      .slice(0, blocking)
      .map((descriptor): IoTask => ({ type: 'io', gate, post: newPost(), descriptor })),
  );
  const queues = queuesOf(pools, gate);
  const queuedMs = (): number =>
    queues.reduce((sum, queue) => sum + (new Float64Array(queue.queuedMs)[0] ?? 0), 0);
  // A single pass and a varying rate count from their first second.
  const isSteady = passes.length === 0 && (rate.type !== 'fixed' || rate.bySecond.length === 1);
  const warmupSeconds = run.warmupIntervals * run.intervalSeconds;
  return {
    gate,
    tasks: [...queues, ...blockers],
    streams: pools.flatMap(({ streams }) => streams),
    intervalSeconds: run.intervalSeconds,
    intervals: run.intervals,
    warmupSeconds: isSteady ? warmupSeconds : undefined,
    // Busy threads would slow the start of so many more.
    startsEarly: isSteady && queues.length === 0,
    onStart() {
      times[START_MS] = now();
    },
    onFullStrength(lateSeconds) {
      times[WARMUP_SECONDS] = lateSeconds + warmupSeconds;
      void compileEarly();
    },
    queuedMs: queues.length > 0 ? queuedMs : undefined,
  };
}

interface Staffed {
  readonly blocking: number;
  readonly descriptors: readonly number[];
  readonly newPost: () => Post;
}

/** The queued I/Os of each pool are dealt round, so that a slow queue holds up all sds alike. */
function queuesOf(pools: readonly Staffed[], gate: SharedArrayBuffer): QueueTask[] {
  const count = Math.min(QUEUES.most, Math.max(QUEUES.least, availableParallelism() >> 1));
  const queues = Array.from({ length: count }, (_, queue): QueueTask => {
    let dealt = 0;
    const posts = pools.flatMap(({ blocking, descriptors: all, newPost }) => {
      const descriptors = all.slice(blocking).filter(() => dealt++ % count === queue);
      return descriptors.length > 0 ? [{ post: newPost(), descriptors }] : [];
    });
    return { type: 'queue', gate, posts, queuedMs: new SharedArrayBuffer(8) };
  });
  return queues.filter(({ posts }) => posts.length > 0);
}

/**
 * One for each thread. Threads that share a descriptor contend for it, and on Windows they even
 * take turns. But Linux reads ahead for each descriptor, so a buffered sequence needs a single one.
 */
function descriptorsOf(pool: Pool, open: (pool: Pool) => number): number[] {
  const readsAhead =
    !pool.flags.includes('o_direct') && pool.streams.some(({ seeking }) => seeking.jumpShare < 1);
  const own = process.platform === 'win32' ? pool.threads : readsAhead ? 1 : pool.blocking;
  const first = open(pool);
  return Array.from({ length: pool.threads }, (_, index) =>
    index > 0 && index < own ? open(pool) : first,
  );
}
