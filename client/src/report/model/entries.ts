// The points of all sides, each once, with what every side measured of it.
import { groupedBy } from '#common/lists';
import type { ComparedPoint, Comparison, Side } from '#results/compare/comparison';
import { paired, runsOf, samplesOf, type Run, type Sample } from '#results/compare/pairs';
import type { QualityWarning } from '#common/record';
import { warningTitle } from '#results/quality';
import { measuredBy } from '../figures';
import { pointTitle } from '#languages';

export interface Entry {
  /** It stays the same while a run goes on. */
  readonly key: string;
  readonly title: string;
  /** In the order of the sides. */
  readonly measured: readonly Measured[];
  /** The one that gives it its name: that of the last side. */
  readonly lead: Measured;
  readonly compared: ComparedPoint | undefined;
}

export interface Measured extends Sample {
  readonly side: number;
  /** Otherwise its only run was cut short or had errors, and it is no peak and no knee. */
  readonly isSound: boolean;
  /** Also those on its runs that do not count. */
  readonly verdicts: readonly QualityWarning[];
}

export function entriesOf(sides: readonly Side[], comparison: Comparison | undefined): Entry[] {
  const groups: Measured[][] = [];
  const unsound: Measured[] = [];
  const compared = new Map<Sample, ComparedPoint | undefined>();
  sides.forEach((side, index) => {
    const all = measuredOn(side, index);
    const sound = all.filter(({ isSound }) => isSound);
    const byLast = new Map<Sample | undefined, Measured[]>(groups.map((g) => [g.at(-1), g]));
    const { pairs } = paired(
      groups.flatMap((group) => group.slice(-1)),
      sound,
    );
    const partners = new Map(pairs.map(({ a, b }) => [b, byLast.get(a)]));
    // A comparison lists its points in the order of these same pairs.
    pairs.forEach(({ b }, place) => compared.set(b, comparison?.points[place]));
    for (const measured of sound) {
      const group = partners.get(measured);
      if (group) group.push(measured);
      else groups.push([measured]);
    }
    unsound.push(...all.filter(({ isSound }) => !isSound));
  });
  for (const measured of unsound) {
    const group = groups.find(
      (others) =>
        others.every(({ side }) => side !== measured.side) &&
        others.some(({ workload }) => workload === measured.workload),
    );
    if (group) group.push(measured);
    else groups.push([measured]);
  }
  return withOwnTitles(
    groups.flatMap((group) => {
      const measured = group.toSorted((a, b) => a.side - b.side);
      const lead = measured.at(-1);
      return lead ? [{ measured, lead, compared: compared.get(lead) }] : [];
    }),
  );
}

export function marksOf({ record, point }: Run): string[] {
  return [
    ...(record.request.smoke ? ['smoke test'] : []),
    ...(point.complete ? [] : ['cut short']),
  ];
}

/** All that speaks against some figures, in a few words. */
export function doubtsOf(all: readonly Measured[]): string {
  const words = all.flatMap((entry) => [...marksOf(entry), ...entry.verdicts.map(warningTitle)]);
  return [...new Set(words)].join(', ');
}

/** The measured points of a side. Smoke tests are among them only where there is nothing else. */
export function shownRunsOf({ records }: Side): Run[] {
  const all = records
    .toReversed()
    .flatMap((record) => record.points.map((point) => ({ record, point })))
    .filter(({ point }) => point.kind === 'measure' && !point.benchmark);
  const isFull = ({ record, point }: Run): boolean => !record.request.smoke && point.complete;
  return all.some(isFull) ? all.filter(({ record }) => !record.request.smoke) : all;
}

function measuredOn(side: Side, index: number): Measured[] {
  const counting = runsOf(side).filter(({ point }) => !point.benchmark);
  const counts = new Set(counting.map(({ point }) => point));
  const setupOf = ({ point, record }: Run): string => `${point.fingerprint} ${measuredBy(record)}`;
  const leftOut = groupedBy(
    shownRunsOf(side).filter(({ point }) => !counts.has(point)),
    setupOf,
  );
  const sound = samplesOf(counting);
  const known = new Set(sound.map(setupOf));
  const unsound = [...leftOut].flatMap(([setup, runs]) =>
    known.has(setup) ? [] : samplesOf(runs.slice(-1)),
  );
  return [...sound, ...unsound].map((sample, place) => {
    const others = leftOut.get(setupOf(sample)) ?? [];
    const verdicts = [...others.flatMap(({ point }) => point.verdicts), ...sample.point.verdicts];
    return {
      ...sample,
      side: index,
      isSound: place < sound.length,
      verdicts: [...new Map(verdicts.map((verdict) => [verdict.code, verdict])).values()],
    };
  });
}

/** Points of one name, from two targets or two versions of a profile, must be told apart. */
function withOwnTitles(all: readonly Omit<Entry, 'key' | 'title'>[]): Entry[] {
  const nameOf = ({ lead: { point } }: (typeof all)[number]): string =>
    point.title ? `${pointTitle(point)} (${point.title})` : pointTitle(point);
  const titled = [...groupedBy(all, nameOf)].flatMap(([name, alike]) => {
    const titles = [
      ({ lead }: (typeof all)[number]) => `${name} in ${lead.point.rd}`,
      ({ lead }: (typeof all)[number]) => `${name} by ${measuredBy(lead.record)}`,
      ({ lead }: (typeof all)[number]) => `${name} in ${lead.record.profile}`,
    ];
    const telling = titles.find((titleOf) => new Set(alike.map(titleOf)).size === alike.length);
    return alike.map((entry, place) => {
      const key = `${name} #${place + 1}`;
      const title = alike.length === 1 ? name : (telling?.(entry) ?? key);
      return [entry, { ...entry, key, title }] as const;
    });
  });
  const byEntry = new Map(titled);
  return all.flatMap((entry) => byEntry.get(entry) ?? []);
}
