// How the result of one rd stands against the baseline of its profile.
import type { RdResult } from '../match';
import { isWhole } from '../match/measurements';
import type { Stored } from '../store';
import type { Change, Compared, Outcome, Side } from './comparison';
import { differencesIn } from './differences';
import { isPaced, judgedChanges, outcomeOf } from './figures';
import { paired, runsOf, samplesOf } from './pairs';
import { sideOf } from './sides';

export type Standing =
  | { readonly isBaseline: true }
  | {
      readonly isBaseline?: undefined;
      readonly name: string;
      /** By each point's fingerprint. */
      readonly points: ReadonlyMap<string, PointStanding>;
      readonly differences: readonly string[];
    };

export interface PointStanding {
  /** At a fixed rate it is the latency that tells. */
  readonly figure: Compared;
  readonly change: Change;
  readonly verdict: Outcome | 'mixed';
  readonly runs: { readonly a: number; readonly b: number };
}

/** Absent for a stale result or a smoke test, and where the baseline has none of its points. */
export function standingOf(
  { rd, measurements, changes: edits }: RdResult,
  baseline: Side,
  records: readonly Stored[],
): Standing | undefined {
  if (edits) return undefined;
  const inBaseline = new Set(baseline.records.map(({ id }) => id));
  const whole = measurements.filter(isWhole);
  const later = whole.filter(({ record }) => !inBaseline.has(record.id));
  if (later.length === 0) return whole.length > 0 ? { isBaseline: true } : undefined;

  const shown = [...new Set(later.map(({ record }) => record))];
  const related = new Set(shown.flatMap((record) => sideOf(record, records).records));
  const own = records.filter((record) => related.has(record) && !inBaseline.has(record.id));
  const samples = samplesOf(runsOf({ name: rd, records: own })).filter(({ runs }) =>
    later.some(({ record, point }) =>
      runs.some(
        (run) =>
          run.record === record &&
          run.point.fingerprint === point.fingerprint &&
          run.point.rd === point.rd,
      ),
    ),
  );
  const { pairs } = paired(samplesOf(runsOf(baseline)), samples);
  const points = [...judgedChanges(pairs).changes].flatMap(([{ a, b }, changes]) => {
    const figure: Compared = isPaced(b) ? 'latencyMs' : 'iops';
    const change = changes[figure];
    const runs = { a: a.runs.length, b: b.runs.length };
    const standing = change && { figure, change, verdict: outcomeOf(changes), runs };
    return standing ? [[b.point.fingerprint, standing] as const] : [];
  });
  if (points.length === 0) return undefined;
  return { name: baseline.name, points: new Map(points), differences: differencesIn(pairs) };
}
