// A store's points, indexed once, so that matching a plan does not read them all again.
import { posix } from 'node:path';
import { groupedBy } from '#common/lists';
import type { Run } from '#common/plan';
import type { Point, RunRecord } from '#common/record';
import { indexResumeChains } from '../repeats';
import { mergeResumedRepeats, mergeRepeats, type MergedPoint } from '../sweep';
import { storageKey } from './identity';

/** From the most telling to the least. A lesser result never replaces a better one. */
const COMPLETENESS = ['full', 'of-unfinished-run', 'smoke', 'partial'] as const;

export interface Measurement {
  readonly record: RunRecord;
  /** With the figures of all its repeats, also those from before a Resume. */
  readonly point: Point;
  readonly repeats: number;
  readonly completeness: (typeof COMPLETENESS)[number];
  /** The planned run that it measured. Absent for a stale one. */
  readonly run?: Run;
  /** Present where another definition with the same settings ran in its place: "rd=before". */
  readonly origin?: string | undefined;
  /** The whole measurements of the same in the same place, up to this one, oldest first. */
  readonly trend?: readonly Measurement[];
}

/** Each list is newest first. */
export interface MeasurementIndex {
  readonly byFingerprint: ReadonlyMap<string, readonly Measurement[]>;
  readonly byProfile: ReadonlyMap<string, readonly Measurement[]>;
}

interface IndexedRecord {
  readonly folder: string;
  /** Equal for records of which, all else being equal, the newer is shown. */
  readonly sourceKey: string;
  /** The last first. */
  readonly points: readonly MergedPoint[];
}

/** No view looks further back, so the index has no more of one point from one source. */
export const LONGEST_TREND = 12;

const indexes = new WeakMap<readonly RunRecord[], MeasurementIndex>();
const prepared = new WeakMap<RunRecord, IndexedRecord>();

/** `records` come newest first. */
export function indexMeasurements(records: readonly RunRecord[]): MeasurementIndex {
  const known = indexes.get(records);
  if (known) return known;
  const all = listMeasurements(records);
  const index = {
    byFingerprint: groupedBy(all, ({ point }) => point.fingerprint),
    byProfile: groupedBy(all, ({ record }) => record.profile),
  };
  indexes.set(records, index);
  return index;
}

/** The part of the indexing that belongs to one record, which can be done ahead. */
export function indexRecord(record: RunRecord): IndexedRecord {
  const { id, profile, target, route, access, engine, environment, imported } = record;
  const system = [target, route, access, engine, storageKey(environment)];
  const known = prepared.get(record) ?? {
    folder: posix.dirname(profile),
    sourceKey: JSON.stringify([profile, system, imported && id]),
    points: mergeRepeats(record.points.filter(hasResult)).toReversed(),
  };
  prepared.set(record, known);
  return known;
}

export function isWhole({ completeness: standing }: Measurement): boolean {
  return standing === 'full' || standing === 'of-unfinished-run';
}

/** Lower is better. A corruption ranks as a full result, so that no older run hides it. */
export function rankCompleteness({ completeness, point }: Measurement): number {
  return point.validation?.corruption ? 0 : COMPLETENESS.indexOf(completeness);
}

/** A corruption can end a point before it has any figures. */
function hasResult({ metrics, validation }: Point): boolean {
  return metrics.iops !== undefined || validation?.corruption !== undefined;
}

function listMeasurements(records: readonly RunRecord[]): Measurement[] {
  const finished = new Set<string>();
  for (const { id, status, resumes } of records) {
    if (status === 'completed') finished.add(id);
    if (finished.has(id) && resumes !== undefined) finished.add(resumes);
  }
  const measurements: Measurement[] = [];
  const seen = new Map<string, number>();
  const chains = indexResumeChains(records);
  for (const record of records) {
    const { sourceKey, points: own } = indexRecord(record);
    const chain = chains(record);
    const points = chain.length > 1 ? pointsEndingIn(record, chain) : own;
    const ofWhole = finished.has(record.id) ? 'full' : 'of-unfinished-run';
    for (const { point, runs } of points) {
      const standing = point.complete ? (record.request.smoke ? 'smoke' : ofWhole) : 'partial';
      const kind = `${point.fingerprint} ${standing} ${sourceKey} ${point.rd}`;
      const newer = seen.get(kind) ?? 0;
      seen.set(kind, newer + 1);
      if (newer < LONGEST_TREND)
        measurements.push({ record, point, repeats: runs.length, completeness: standing });
    }
  }
  return measurements;
}

/** The points of a resumed run whose last run is in this record, the last first. */
function pointsEndingIn(record: RunRecord, chain: readonly RunRecord[]): MergedPoint[] {
  return mergeResumedRepeats(chain)
    .filter((entry) => entry.record === record && hasResult(entry.point))
    .toReversed();
}
