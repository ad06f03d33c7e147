// The points of all sides, each once, with what every side measured of it.
import { groupBy, uniqueBy } from '#common/lists';
import type { ComparedPoint, Comparison, Side } from '#results/compare/comparison';
import { groupSamples, listSamples, listValidRuns, pairSamples } from '#results/compare/pairs';
import type { PointRun, Sample } from '#results/compare/pairs';
import type { QualityWarning } from '#common/record';
import { shownWarnings, warningTitle } from '#results/quality';
import { listPointRuns } from '#results/repeats';
import { measuredBy } from '../figures';
import { pointTitle } from '#languages';

export interface PointEntry {
  /** It stays the same while a run goes on. */
  readonly key: string;
  readonly title: string;
  /** In the order of the sides. */
  readonly measured: readonly MeasuredPoint[];
  /** That of the last side, which gives the point its title. */
  readonly primary: MeasuredPoint;
  readonly compared: ComparedPoint | undefined;
}

export interface MeasuredPoint extends Sample {
  readonly side: number;
  /** False if it has only runs that were cut short or had errors. It is then no peak or knee. */
  readonly isValid: boolean;
  /** With those of the runs that are left out of its figures. */
  readonly warnings: readonly QualityWarning[];
}

export function matchPoints(
  sides: readonly Side[],
  comparison: Comparison | undefined,
): PointEntry[] {
  const groups: MeasuredPoint[][] = [];
  const invalid: MeasuredPoint[] = [];
  const compared = new Map<Sample, ComparedPoint | undefined>();
  sides.forEach((side, index) => {
    const all = sampleSide(side, index);
    const valid = all.filter(({ isValid }) => isValid);
    const byLast = new Map<Sample | undefined, MeasuredPoint[]>(groups.map((g) => [g.at(-1), g]));
    const { pairs } = pairSamples(
      groups.flatMap((group) => group.slice(-1)),
      valid,
    );
    const partners = new Map(pairs.map(({ a, b }) => [b, byLast.get(a)]));
    // A comparison lists its points in the order of these same pairs.
    pairs.forEach(({ b }, place) => compared.set(b, comparison?.points[place]));
    for (const measured of valid) {
      const group = partners.get(measured);
      if (group) group.push(measured);
      else groups.push([measured]);
    }
    invalid.push(...all.filter(({ isValid }) => !isValid));
  });
  for (const measured of invalid) {
    const group = groups.find(
      (others) =>
        others.every(({ side }) => side !== measured.side) &&
        others.some(({ workload }) => workload === measured.workload),
    );
    if (group) group.push(measured);
    else groups.push([measured]);
  }
  return addUniqueTitles(
    groups.flatMap((group) => {
      const measured = group.toSorted((a, b) => a.side - b.side);
      const primary = measured.at(-1);
      return primary ? [{ measured, primary, compared: compared.get(primary) }] : [];
    }),
  );
}

export function listMarks({ record, point }: PointRun): string[] {
  return [
    ...(record.request.smoke ? ['smoke test'] : []),
    ...(point.complete ? [] : ['cut short']),
  ];
}

/** "smoke test, not steady": the marks and the titles of the quality warnings. */
export function warningsText(all: readonly MeasuredPoint[]): string {
  const words = all.flatMap((entry) => [...listMarks(entry), ...entry.warnings.map(warningTitle)]);
  return [...new Set(words)].join(', ');
}

/** The measured points of a side. Smoke tests are among them only where there is nothing else. */
export function listShownRuns({ records }: Side): PointRun[] {
  const all = listPointRuns(records).filter(
    ({ point }) => point.kind === 'measure' && !point.benchmark,
  );
  const isFull = ({ record, point }: PointRun): boolean => !record.request.smoke && point.complete;
  return all.some(isFull) ? all.filter(({ record }) => !record.request.smoke) : all;
}

function sampleSide(side: Side, index: number): MeasuredPoint[] {
  const countedPoints = new Set(listValidRuns(side).map(({ point }) => point));
  const setupOf = ({ point, record }: PointRun): string =>
    `${point.fingerprint} ${measuredBy(record)}`;
  const leftOut = groupBy(
    listShownRuns(side).filter(({ point }) => !countedPoints.has(point)),
    setupOf,
  );
  const valid = listSamples(side).filter(({ point }) => !point.benchmark);
  const known = new Set(valid.map(setupOf));
  const invalid = [...leftOut].flatMap(([setup, runs]) =>
    known.has(setup) ? [] : groupSamples(runs.slice(-1)),
  );
  return [...valid, ...invalid].map((sample, place) => {
    const others = leftOut.get(setupOf(sample)) ?? [];
    const warnings = [...others.flatMap(({ point }) => point.verdicts), ...sample.point.verdicts];
    return {
      ...sample,
      side: index,
      isValid: place < valid.length,
      warnings: shownWarnings({ verdicts: uniqueBy(warnings, ({ code }) => code) }),
    };
  });
}

/** Points of one name, from two targets or two versions of a profile, must be told apart. */
function addUniqueTitles(all: readonly Omit<PointEntry, 'key' | 'title'>[]): PointEntry[] {
  const nameOf = ({ primary: { point } }: (typeof all)[number]): string =>
    point.title ? `${pointTitle(point)} (${point.title})` : pointTitle(point);
  const titled = [...groupBy(all, nameOf)].flatMap(([name, alike]) => {
    const titles = [
      ({ primary }: (typeof all)[number]) => `${name} in ${primary.point.rd}`,
      ({ primary }: (typeof all)[number]) => `${name} by ${measuredBy(primary.record)}`,
      ({ primary }: (typeof all)[number]) => `${name} in ${primary.record.profile}`,
    ];
    const distinct = titles.find((titleOf) => new Set(alike.map(titleOf)).size === alike.length);
    return alike.map((entry, place) => {
      const key = `${name} #${place + 1}`;
      const title = alike.length === 1 ? name : (distinct?.(entry) ?? key);
      return [entry, { ...entry, key, title }] as const;
    });
  });
  const byEntry = new Map(titled);
  return all.flatMap((entry) => byEntry.get(entry) ?? []);
}
