// How a run's `threads` are had. A worker thread does one blocking I/O at a time and times it
// exactly, but costs 8 MiB and 20 ms. A thread of Node.js's own pool costs next to nothing, but its
// I/Os are handed to it and back, which takes processor time and counts in their latency. A large
// run has both: the workers keep a fast device busy, and the pool makes up the depth.
import type { Pool } from './work';

export const MOST_BLOCKING = 64;

/** As many as Node.js's pool can have. */
export const MOST_THREADS = 1024;

const BLOCKING_BESIDE_QUEUES = 32;

export interface Staff {
  readonly pool: Pool;
  readonly blocking: number;
  readonly queued: number;
}

/** Pools of one size are staffed alike, so that no sd is favoured. */
export function staffOf(pools: readonly Pool[]): Staff[] {
  const total = pools.reduce((sum, { threads }) => sum + threads, 0);
  const part = total <= MOST_BLOCKING ? total : BLOCKING_BESIDE_QUEUES;
  return pools.map((pool) => {
    const blocking = Math.floor((pool.threads * part) / total);
    return { pool, blocking, queued: pool.threads - blocking };
  });
}
