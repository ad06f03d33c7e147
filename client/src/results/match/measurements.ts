// A store's points, indexed once, so that matching a plan does not read them all again.
import { posix } from 'node:path';
import { groupBy, memoize } from '#common/lists';
import type { Run } from '#common/plan';
import type { Point, RunRecord } from '#common/record';
import { indexResumeChains } from '../repeats';
import type { Store } from '../store';
import { mergeResumedRepeats, mergeRepeats, pointKey, type MergedPoint } from '../sweep';
import { storageKey } from './identity';

/** The best first. A newer result never replaces one of a better class. */
const COMPLETENESS = ['full', 'of-unfinished-run', 'smoke', 'partial'] as const;

export interface Measurement {
  readonly record: RunRecord;
  /** With the figures of all its repeats, also those from before a Resume. */
  readonly point: Point;
  readonly repeats: number;
  /** The figures of each repeat. */
  readonly repeatPoints: readonly Point[];
  /** The record, with those that it resumes or was resumed by. */
  readonly chain: readonly RunRecord[];
  readonly completeness: (typeof COMPLETENESS)[number];
  /** The planned run that it measured. Absent for a stale one. */
  readonly run?: Run;
  /** Present where another definition with the same settings ran in its place: "rd=before". */
  readonly origin?: string | undefined;
  /** The complete measurements of the same point and storage, up to this one, oldest first. */
  readonly trend?: readonly Measurement[];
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

/** Takes records newest first, and keeps that order in each list. */
export const indexMeasurements = memoize((records: readonly RunRecord[]) => {
  const all = listMeasurements(records);
  return {
    byFingerprint: groupBy(all, ({ point }) => point.fingerprint),
    byProfile: groupBy(all, ({ record }) => record.profile),
    /** By their tool. */
    imported: groupBy(
      all.filter(({ record }) => record.imported),
      ({ record }) => record.engine,
    ),
  };
});

/** The part of the indexing that belongs to one record, which can be done ahead. */
export const indexRecord = memoize((record: RunRecord): IndexedRecord => {
  const { id, profile, target, route, access, engine, environment, imported, points } = record;
  const system = [target, route, access, engine, storageKey(environment)];
  return {
    folder: posix.dirname(profile),
    sourceKey: JSON.stringify([profile, system, imported && id]),
    points: mergeRepeats(points.filter(hasResult)).toReversed(),
  };
});

/** Summaries have no histograms, so the percentiles of repeats need the whole records. */
export function readPercentiles(measurements: readonly Measurement[], store: Store): Measurement[] {
  const readPoints = memoize((chain: readonly RunRecord[]) =>
    mergeResumedRepeats(chain.map((summary) => store.get(summary.id) ?? summary)),
  );
  return measurements.map((one) => {
    if (one.repeats === 1) return one;
    const whole = readPoints(one.chain).find(
      ({ record, point }) => record.id === one.record.id && pointKey(point) === pointKey(one.point),
    );
    return whole ? { ...one, point: whole.point } : one;
  });
}

export function isWhole({ completeness }: Measurement): boolean {
  return completeness === 'full' || completeness === 'of-unfinished-run';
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
      const completeness = point.complete ? (record.request.smoke ? 'smoke' : ofWhole) : 'partial';
      const kind = `${point.fingerprint} ${completeness} ${sourceKey} ${point.rd}`;
      const newer = seen.get(kind) ?? 0;
      seen.set(kind, newer + 1);
      if (newer < LONGEST_TREND)
        measurements.push({
          record,
          chain,
          point,
          repeats: runs.length,
          repeatPoints: runs,
          completeness,
        });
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
