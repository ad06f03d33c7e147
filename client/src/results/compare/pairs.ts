// Gathers each side's runs into samples, and finds each sample's counterpart on the other side.
import { groupedBy } from '#common/lists';
import { indexFamilies } from '../families';
import type { Point } from '#common/record';
import { importSeriesOf, isBroken, mergedPoint, setupOf, withoutNumbers } from '../repeats';
import type { Stored } from '../store';
import type { Side } from './comparison';
import { didTheSame, hasProfile, isSameRun, outlineKey, PRINTED, workloadKey } from './likeness';

export interface Run {
  readonly record: Stored;
  readonly point: Point;
}

/** The independent runs of one point in one set-up, oldest first. */
export interface Sample {
  readonly runs: readonly Run[];
  /** Of the latest run. */
  readonly record: Stored;
  /** With the figures of all the runs. */
  readonly point: Point;
  readonly workload: string;
}

export interface Pair {
  readonly a: Sample;
  readonly b: Sample;
}

export interface Pairing {
  /** In B's order. */
  readonly pairs: readonly Pair[];
  readonly unmatched: Readonly<Record<'a' | 'b', readonly Sample[]>>;
}

type Likeness = (sample: Sample) => unknown;

const nameOf = ({ rd, name, title }: Point): string => JSON.stringify([rd, name, title]);
const fileOf = ({ imported }: Stored): string => withoutNumbers(imported?.from ?? '');

/** Where a side has one workload several times, on two disks say, the closest pair up first. */
const LIKENESSES: readonly Likeness[] = [
  ({ point, record }) => record.imported && [point.fingerprint, nameOf(point), fileOf(record)],
  ({ point, record }) => [point.fingerprint, nameOf(point), setupOf(record, point)],
  ({ point, record }) => [point.fingerprint, nameOf(point), record.target, record.engine],
  ({ point }) => [point.fingerprint, nameOf(point)],
  // An excerpt's headings are free text, so the same table of two excerpts may have different ones.
  ({ point }) => [point.fingerprint, point.rd, point.name],
  ({ point, record, workload }) => record.imported && [workload, nameOf(point), fileOf(record)],
  ({ point, record, workload }) => [workload, nameOf(point), record.engine],
  ({ point, workload }) => [workload, nameOf(point)],
  ({ point }) => point.fingerprint,
  ({ workload }) => workload,
];

/** The runs that count, oldest first. Smoke tests do only where a side has nothing else. */
export function runsOf({ records }: Side): Run[] {
  const runs = records
    .toReversed()
    .flatMap((record) => record.points.map((point) => ({ record, point })))
    .filter(({ point }) => point.kind === 'measure' && point.complete)
    .filter(({ point }) => !isBroken(point));
  const full = runs.filter(({ record }) => !record.request.smoke);
  return full.length > 0 ? full : runs;
}

/** `runs` come oldest first. */
export function samplesOf(runs: readonly Run[]): Sample[] {
  const setups = groupedBy(
    runs,
    ({ record, point }) => `${point.fingerprint} ${setupOf(record, point)}`,
  );
  const groups = [...setups.values()].flatMap(withoutTwins).flatMap(byWhatTheyDid);
  const repeats = groups.map(withoutCopies).flatMap(bySeries);
  return repeats.flatMap(([first, ...others]) => {
    if (!first) return [];
    const point = mergedPoint([first.point, ...others.map((run) => run.point)]);
    const { record } = others.at(-1) ?? first;
    return [{ runs: [first, ...others], record, point, workload: workloadKey(point.parameters) }];
  });
}

export function paired(a: readonly Sample[], b: readonly Sample[]): Pairing {
  const partners = new Map<Sample, Sample>();
  const free = new Set(a);
  const pairBy = (likeness: Likeness, mayPair = (_pair: Pair): boolean => true): void => {
    const keyOf = (sample: Sample): string | undefined => JSON.stringify(likeness(sample));
    const ofA = groupedBy(free, keyOf);
    const ofB = groupedBy(
      b.filter((sample) => !partners.has(sample)),
      keyOf,
    );
    for (const [key, samples] of ofB) {
      const candidates = ofA.get(key) ?? [];
      // With more on one side than on the other, any choice would be a guess.
      if (key === undefined || candidates.length !== samples.length) continue;
      samples.forEach((sample, index) => {
        const partner = candidates[index];
        if (!partner || !didTheSame(partner.point, sample.point)) return;
        if (!mayPair({ a: partner, b: sample })) return;
        partners.set(sample, partner);
        free.delete(partner);
      });
    }
  };
  for (const likeness of LIKENESSES) pairBy(likeness);
  pairBy(({ point }) => outlineKey(point.parameters), lacksProfile);

  const pairs = b.flatMap((sample) => {
    const partner = partners.get(sample);
    return partner ? [{ a: partner, b: sample }] : [];
  });
  return { pairs, unmatched: { a: [...free], b: b.filter((sample) => !partners.has(sample)) } };
}

export function lacksProfile({ a, b }: Pair): boolean {
  return !hasProfile(a.point) || !hasProfile(b.point);
}

/** Two rds of one run that do the same, such as `before` and `after`, are no repeats. */
function withoutTwins(runs: readonly Run[]): (readonly Run[])[] {
  const families = indexFamilies(runs.map(({ record }) => record));
  const hasTwins = [...groupedBy(runs, ({ record }) => families(record)).values()].some(
    (own) => new Set(own.map(({ point }) => nameOf(point))).size > 1,
  );
  return hasTwins ? [...groupedBy(runs, ({ point }) => nameOf(point)).values()] : [runs];
}

function byWhatTheyDid(runs: readonly Run[]): Run[][] {
  const groups: Run[][] = [];
  for (const run of runs) {
    const group = groups.find(([first]) => first && didTheSame(first.point, run.point));
    if (group) group.push(run);
    else groups.push([run]);
  }
  return groups;
}

function bySeries(runs: readonly Run[]): Run[][] {
  return [...groupedBy(runs, ({ record }) => importSeriesOf(record)).values()];
}

/** Of the imports of one run, the last is kept. */
function withoutCopies(runs: readonly Run[]): Run[] {
  // A copy's rate lies in the same or the next slot, so only those are searched.
  const later = new Map<number, Run[]>();
  const kept = runs.toReversed().filter((run) => {
    const { record, point } = run;
    if (point.reported?.iops === undefined) return true;
    const slot = Math.floor(point.reported.iops / PRINTED.iops);
    const isOriginal = (other: Run): boolean =>
      other.record !== record && isSameRun(point, other.point);
    const isCopy =
      record.imported && [slot - 1, slot, slot + 1].some((at) => later.get(at)?.some(isOriginal));
    const neighbours = later.get(slot) ?? [];
    neighbours.push(run);
    later.set(slot, neighbours);
    return !isCopy;
  });
  return kept.toReversed();
}
