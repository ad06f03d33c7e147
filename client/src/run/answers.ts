// Adds to a finished record the answers to its profile's `require` and `steady` directives.
import type { Point, RunRecord } from '#common/record';
import type { Answer } from '#common/record/answers';
import { answerRequirements } from '#results/answers';
import { withQualityWarnings } from '#results/quality';
import type { Job } from './job';
import { answerSteady, type Series } from './rounds';

/** `earlier` are the whole records that it resumes, newest first. The answers cover them too. */
export function withAnswers(
  unchecked: RunRecord,
  { plan, runs, request }: Job,
  series: readonly Series[],
  earlier: readonly RunRecord[] = [],
): RunRecord {
  if (!plan.rdDirectives?.length) return unchecked;
  const record = withQualityWarnings(unchecked);
  const fingerprints = new Set(plan.runs.map(({ fingerprint }) => fingerprint));
  // What was measured before the profile was edited answers nothing about it.
  const isCurrent = (point: Point): boolean => request.smoke || fingerprints.has(point.fingerprint);
  const before = earlier.flatMap(({ points }) => points.filter(isCurrent));
  const points = [...before, ...record.points];

  const answers = plan.rdDirectives.flatMap((directives): Answer[] => {
    const { rd, search, steady } = directives;
    // A search answers for the rate that it finds.
    if (search) return [];
    const begun = [
      ...runs.filter(({ definition }) => definition === rd),
      ...points.filter((point) => point.rd === rd),
    ];
    const repeats = [...new Set(begun.map(({ repeat }) => repeat))].toSorted((a, b) => a - b);
    const own = plan.runs.filter(({ definition, kind }) => definition === rd && kind === 'measure');
    const planned = repeats.flatMap((repeat) => own.map((run) => ({ ...run, repeat })));
    const steadiness = (steady ? repeats : []).flatMap((repeat) => {
      const found = series.find((one) => one.rd === rd && one.repeat === repeat);
      if (found) return answerSteady(found, record.points);
      const known = earlier.flatMap((one) => one.answers ?? []);
      return (
        known.find((one) => one.kind === 'steady' && one.rd === rd && one.repeat === repeat) ?? []
      );
    });
    return [...steadiness, ...answerRequirements(directives, planned, points, request)];
  });
  return { ...record, answers };
}
