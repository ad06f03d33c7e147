// How a run's `threads` are had. A worker thread does one blocking I/O at a time and times it
// exactly, but costs 8 MiB and 20 ms. A thread of Node.js's own pool costs next to nothing, but its
// I/Os are handed to it and back, which takes processor time and counts in their latency. A large
// run has both: the workers keep a fast device busy, and the pool makes up the depth.
import type { Pool, WorkRun } from '#engine/block/work';

export const MOST_BLOCKING = 64;

/** As many as Node.js's pool can have. */
export const MOST_THREADS = 1024;

/** Workers beside the pool: as many as start in about half a second, and fit into 400 MiB. */
const BESIDE_QUEUES = { perCpu: 8, least: 16, most: 32 };

/** Pools of one size are staffed alike, so that no sd is favoured. */
export function staffed(pools: readonly Omit<Pool, 'blocking'>[], cpus = 1): Pool[] {
  const { perCpu, least, most } = BESIDE_QUEUES;
  const total = pools.reduce((sum, { threads }) => sum + threads, 0);
  const beside = Math.min(most, Math.max(least, perCpu * cpus, pools.length));
  const part = total <= MOST_BLOCKING ? total : beside;
  return pools.map((pool) => ({ ...pool, blocking: Math.floor((pool.threads * part) / total) }));
}

export function blockingThreads({ pools }: WorkRun): number {
  return pools.reduce((sum, { blocking }) => sum + blocking, 0);
}

export function queuedThreads({ pools }: WorkRun): number {
  return pools.reduce((sum, { threads, blocking }) => sum + threads - blocking, 0);
}
