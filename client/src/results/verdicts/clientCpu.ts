import { isFlatOut, type Check } from './check';
import { missOf } from './rateMissed';

/** Some cores are full well before their mean is. */
const BUSY_PCT = 85;

export const clientCpu: Check = {
  code: 'client-cpu',
  title: 'CPU-bound',
  judge(point, record) {
    const { cpuPct = 0 } = point.metrics;
    // A fixed rate that was met was limited by nothing.
    const wasLimited = isFlatOut(point) || (missOf(point, record)?.off ?? 0) < 0;
    if (cpuPct < BUSY_PCT || !wasLimited) return undefined;
    return {
      message: `The client's CPU was the limit: it was ${Math.round(cpuPct)}% busy, so the storage may be faster.`,
      remedy: 'Stop other work on the client, or use one with more cores, or several hosts.',
    };
  },
};
