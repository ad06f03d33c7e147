// Compares the result of one rd with the baseline of its profile.
import type { RdResult } from '../match';
import { isWhole } from '../match/measurements';
import type { StoredRecord } from '../store';
import type { FigureChange, ComparedFigure, Outcome, Side } from './comparison';
import { listDifferences } from './differences';
import { hasFixedRate, testChanges, combineOutcomes } from './figures';
import { pairSamples, listValidRuns, groupSamples, type PointRun } from './pairs';
import { findSide } from './sides';

export type BaselineComparison =
  | { readonly isBaseline: true }
  | {
      readonly isBaseline?: undefined;
      readonly name: string;
      /** By each point's fingerprint. */
      readonly points: ReadonlyMap<string, PointVsBaseline>;
      readonly differences: readonly string[];
    };

export interface PointVsBaseline {
  /** IOPS, or the latency where the rate is fixed. */
  readonly figure: ComparedFigure;
  readonly change: FigureChange;
  readonly verdict: Outcome | 'mixed';
  readonly runs: { readonly a: number; readonly b: number };
}

/** Absent for a stale result or a smoke test, and where the baseline has none of its points. */
export function compareWithBaseline(
  { rd, measurements, changes: edits }: RdResult,
  baseline: Side,
  records: readonly StoredRecord[],
): BaselineComparison | undefined {
  if (edits) return undefined;
  const inBaseline = new Set(baseline.records.map(({ id }) => id));
  const whole = measurements.filter(isWhole);
  const later = whole.filter(({ record }) => !inBaseline.has(record.id));
  if (later.length === 0) return whole.length > 0 ? { isBaseline: true } : undefined;

  const shown = [...new Set(later.map(({ record }) => record))];
  const related = new Set(shown.flatMap((record) => findSide(record, records).records));
  const own = records.filter((record) => related.has(record) && !inBaseline.has(record.id));
  const isShown = (run: PointRun): boolean =>
    later.some(
      ({ record, point: { fingerprint, rd: name } }) =>
        run.record === record && run.point.fingerprint === fingerprint && run.point.rd === name,
    );
  const all = groupSamples(listValidRuns({ name: rd, records: own }));
  const samples = all.filter(({ runs }) => runs.some(isShown));
  const { pairs } = pairSamples(groupSamples(listValidRuns(baseline)), samples);
  const points = [...testChanges(pairs).changes].flatMap(([{ a, b }, changes]) => {
    const figure: ComparedFigure = hasFixedRate(b) ? 'latencyMs' : 'iops';
    const change = changes[figure];
    const runs = { a: a.runs.length, b: b.runs.length };
    const compared = change && { figure, change, verdict: combineOutcomes(changes), runs };
    return compared ? [[b.point.fingerprint, compared] as const] : [];
  });
  if (points.length === 0) return undefined;
  return { name: baseline.name, points: new Map(points), differences: listDifferences(pairs) };
}
