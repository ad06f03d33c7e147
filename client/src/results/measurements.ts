// A store's points, indexed once, so that matching a plan does not read them all again.
import { posix } from 'node:path';
import { groupedBy } from '../../../server/src/common/lists';
import type { Run } from '../../../server/src/plan';
import type { Point, RunRecord } from './record';
import { overRepeats, type Repeated } from './sweep';

/** From the most telling to the least. A lesser result never replaces a better one. */
export const STANDINGS = ['full', 'of-unfinished-run', 'smoke', 'partial'] as const;

export interface Measurement {
  readonly record: RunRecord;
  /** With the figures of all its repeats in the record. */
  readonly point: Point;
  readonly repeats: number;
  readonly standing: (typeof STANDINGS)[number];
  /** The planned run that it measured. Absent for a stale one. */
  readonly run?: Run;
  /** The whole measurements of the same in the same place, up to this one, oldest first. */
  readonly trend?: readonly Measurement[];
}

/** Each list is newest first. */
export interface Index {
  readonly byFingerprint: ReadonlyMap<string, readonly Measurement[]>;
  readonly byProfile: ReadonlyMap<string, readonly Measurement[]>;
}

const indexes = new WeakMap<readonly RunRecord[], Index>();
const prepared = new WeakMap<RunRecord, { folder: string; points: readonly Repeated[] }>();

/** `records` come newest first. */
export function indexOf(records: readonly RunRecord[]): Index {
  const known = indexes.get(records);
  if (known) return known;
  const all = measurementsIn(records);
  const index = {
    byFingerprint: groupedBy(all, ({ point }) => point.fingerprint),
    byProfile: groupedBy(all, ({ record }) => record.profile),
  };
  indexes.set(records, index);
  return index;
}

/** The part of the indexing that belongs to one record, which can be done ahead. */
export function prepare(record: RunRecord): { folder: string; points: readonly Repeated[] } {
  const known = prepared.get(record) ?? {
    folder: posix.dirname(record.profile),
    points: overRepeats(record.points.filter(({ metrics }) => metrics.iops !== undefined)),
  };
  prepared.set(record, known);
  return known;
}

export function isWhole({ standing }: Measurement): boolean {
  return standing === 'full' || standing === 'of-unfinished-run';
}

function measurementsIn(records: readonly RunRecord[]): Measurement[] {
  const finished = new Set<string>();
  for (const { id, status, resumes } of records) {
    if (status === 'completed') finished.add(id);
    if (finished.has(id) && resumes !== undefined) finished.add(resumes);
  }
  const standingOf = (record: RunRecord, point: Point): Measurement['standing'] => {
    if (!point.complete) return 'partial';
    if (record.request.smoke) return 'smoke';
    return finished.has(record.id) ? 'full' : 'of-unfinished-run';
  };
  return records.flatMap((record) =>
    prepare(record)
      .points.toReversed()
      .map(({ point, runs }) => {
        return { record, point, repeats: runs.length, standing: standingOf(record, point) };
      }),
  );
}
