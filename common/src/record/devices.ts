// What the kernel counts for a block device, as `/sys/class/block/NAME/stat` gives it.
import { rounded } from './counts';
import type { DeviceMetrics } from './index';

/** The kernel counts sectors of this size, whatever the device's own is. */
const SECTOR_BYTES = 512;

/** Sums since the device appeared, or over some period. Discards and flushes are left out. */
export interface DeviceCounters {
  readonly reads: number;
  readonly writes: number;
  readonly readBytes: number;
  readonly writtenBytes: number;
  /** Requests that were joined to another before they reached the device. */
  readonly merged: number;
  /** The time in which at least one request was in flight. */
  readonly busyMs: number;
  /** The sum of all requests' times in flight. */
  readonly queuedMs: number;
}

/** Takes the numbers of a `stat` file. Absent where they are too few, or no numbers. */
export function parseDeviceCounters(words: readonly string[]): DeviceCounters | undefined {
  const fields = words.slice(0, 11).map(Number);
  if (fields.length < 11 || !fields.every(Number.isFinite)) return undefined;
  const field = (number: number): number => fields[number - 1] ?? 0;
  return {
    reads: field(1),
    writes: field(5),
    readBytes: field(3) * SECTOR_BYTES,
    writtenBytes: field(7) * SECTOR_BYTES,
    merged: field(2) + field(6),
    busyMs: field(10),
    queuedMs: field(11),
  };
}

/** Absent where a count of requests went back, as it does when a device is attached anew. */
export function countersBetween(
  earlier: DeviceCounters,
  later: DeviceCounters,
): DeviceCounters | undefined {
  if (later.reads < earlier.reads || later.writes < earlier.writes) return undefined;
  return {
    reads: later.reads - earlier.reads,
    writes: later.writes - earlier.writes,
    readBytes: later.readBytes - earlier.readBytes,
    writtenBytes: later.writtenBytes - earlier.writtenBytes,
    merged: later.merged - earlier.merged,
    // The kernel prints its times in 32 bits, so they wrap.
    busyMs: (later.busyMs - earlier.busyMs) >>> 0,
    queuedMs: (later.queuedMs - earlier.queuedMs) >>> 0,
  };
}

/** Takes the counters of a period. */
export function deviceMetrics(
  name: string,
  period: DeviceCounters,
  seconds: number,
): DeviceMetrics {
  const requests = period.reads + period.writes;
  const bytes = period.readBytes + period.writtenBytes;
  return {
    name,
    iops: rounded(requests / seconds),
    mibPerSec: rounded(bytes / 1024 ** 2 / seconds),
    ...(requests > 0 && {
      requestKiB: rounded(bytes / 1024 / requests),
      mergedPct: rounded((100 * period.merged) / (requests + period.merged)),
    }),
    queueDepth: rounded(period.queuedMs / 1000 / seconds),
    utilPct: rounded(Math.min(100, period.busyMs / 10 / seconds)),
  };
}
