import { setTimeout as sleep } from 'node:timers/promises';

const { hrtime } = process;

/** Milliseconds on a clock that all threads share. It is quicker than `performance.now()`. */
export function now(): number {
  const time = hrtime();
  return time[0] * 1e3 + time[1] / 1e6;
}

/** Returns early on the signal. It loops since a timer waits 24 days at most, and may fire early. */
export async function sleepUntil(dueMs: number, signal: AbortSignal): Promise<void> {
  while (!signal.aborted && now() < dueMs) {
    await sleep(Math.min(dueMs - now(), 2 ** 30), undefined, { signal }).catch(() => undefined);
  }
}
