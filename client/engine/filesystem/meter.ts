import { groupedBy } from '#common/lists';
import { addCounts, type Counts, type Interval } from '#common/record/counts';
import { cpuMeter } from '../runtime/cpu';
import type { Tally } from '../runtime/counters';
import { requestedOf, type Operation, type TreeRun } from './work';

/** What one thread counts of one operation. A format has no fwd. */
export interface Gauge {
  readonly fwd: string;
  readonly fsd: string;
  readonly operation: Operation;
  readonly tally: Tally;
}

export interface Reading extends Omit<Gauge, 'tally'> {
  readonly counts: Counts;
}

/** Some time in a run, with all that was counted in it. */
export interface Stretch {
  readonly seconds: number;
  readonly readings: readonly Reading[];
  readonly cpuPct: number | undefined;
}

/** Gives the function that tells what has happened since it was last called. */
export function meterOf(gauges: readonly Gauge[]): (seconds: number) => Stretch {
  const cpuPct = cpuMeter();
  return (seconds) => {
    // All snapshots are taken before any is worked on, so that they show one moment.
    const snapshots = gauges.map(({ tally, ...gauge }) => ({ gauge, counts: tally.snapshot() }));
    const readings = snapshots.map(({ gauge, counts }) => ({ ...gauge, counts: counts() }));
    return { seconds, cpuPct: cpuPct(), readings: merged(readings) };
  };
}

export function joined(first: Stretch | undefined, second: Stretch): Stretch {
  if (!first) return second;
  const seconds = first.seconds + second.seconds;
  const cpuPct =
    first.cpuPct === undefined || second.cpuPct === undefined
      ? (first.cpuPct ?? second.cpuPct)
      : (first.cpuPct * first.seconds + second.cpuPct * second.seconds) / seconds;
  return { seconds, cpuPct, readings: merged([...first.readings, ...second.readings]) };
}

/**
 * The count and the latency are those of what each workload asks for. As in Vdbench, all opens or
 * closes count if any asks for them, and the bytes are those of all reads and writes.
 */
export function figuresOf(
  stretch: Stretch,
  { lanes }: Pick<TreeRun, 'lanes'>,
): Omit<Interval, 'number'> {
  const { seconds, readings, cpuPct } = stretch;
  const requested = new Set(lanes.flatMap(requestedOf));
  const lanesByFwd = groupedBy(lanes, ({ fwd }) => fwd);
  const isRequested = ({ fwd, operation }: Reading): boolean =>
    operation === 'open' || operation === 'close'
      ? requested.has(operation)
      : (lanesByFwd.get(fwd) ?? lanes).some((lane) => requestedOf(lane).includes(operation));
  const totalOf = (own: readonly Reading[]): Counts => {
    const asked = sumOf(own.filter(isRequested));
    const { bytes, reads, writes, readMs, writeMs } = sumOf(own);
    return { ...asked, bytes, reads, writes, readMs, writeMs };
  };
  const done = readings.filter(
    ({ operation, counts }) => counts.ios > 0 || requested.has(operation),
  );
  return {
    seconds,
    total: totalOf(readings),
    workloads: byKey(readings, 'fwd', totalOf),
    storage: byKey(readings, 'fsd', totalOf),
    operations: byKey(done, 'operation', sumOf),
    cpuPct,
  };
}

/** A tally takes all that is no read for a write, and knows of an order that files do not have. */
function sumOf(readings: readonly Reading[]): Counts {
  return addCounts(
    readings.map(({ operation, counts }) => ({
      ...counts,
      ...(operation === 'write' ? {} : { writes: 0, writeMs: 0 }),
      sequential: undefined,
    })),
  );
}

function byKey(
  readings: readonly Reading[],
  key: 'fwd' | 'fsd' | 'operation',
  sum: (own: readonly Reading[]) => Counts,
): Record<string, Counts> {
  const groups = [...groupedBy(readings, (reading) => reading[key])].filter(
    ([name]) => name !== '',
  );
  return Object.fromEntries(groups.map(([name, own]) => [name, sum(own)]));
}

function merged(readings: readonly Reading[]): Reading[] {
  const groups = groupedBy(readings, ({ fwd, fsd, operation }) => `${fwd}\n${fsd}\n${operation}`);
  return [...groups.values()].flatMap((own) =>
    own
      .slice(0, 1)
      .map((first) => ({ ...first, counts: addCounts(own.map(({ counts }) => counts)) })),
  );
}
