import { isFlatOut, type QualityCheck } from './check';
import { findRateMiss } from './rateMissed';

/** Single cores reach 100% well before the mean of all cores does. */
const BUSY_PCT = 85;

export const clientCpu: QualityCheck = {
  code: 'client-cpu',
  title: 'CPU-bound',
  subject: 'CPU load',
  findObstacle: ({ metrics }) =>
    metrics.cpuPct === undefined ? 'the CPU was not measured' : undefined,
  findWarning(point, record) {
    const { cpuPct = 0 } = point.metrics;
    if (cpuPct < BUSY_PCT) return undefined;
    const busy = `${Math.round(cpuPct)}% busy`;
    const wasLimited = isFlatOut(point) || (findRateMiss(point, record)?.off ?? 0) < 0;
    return {
      message: wasLimited
        ? `The client's CPU was the limit: it was ${busy}, so the storage may be faster.`
        : `The client's CPU was ${busy}, so the latency may include time spent waiting for it.`,
      remedy: 'Stop other work on the client, or use one with more cores, or several hosts.',
    };
  },
};
