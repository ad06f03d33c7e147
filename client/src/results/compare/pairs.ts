// Gathers each side's runs into samples, and finds each sample's counterpart on the other side.
import { groupBy, memoize, filterOrAll } from '#common/lists';
import { fingerprint, type Parameters } from '#common/plan';
import type { Metrics, Point } from '#common/record';
import { adapterForPoint, describePoint } from '#languages';
import { listDevices } from '../devices';
import {
  importSeriesKey,
  isBroken,
  mergeRuns,
  setupKey,
  withoutNumbers,
  indexResumeChains,
  listPointRuns,
} from '../repeats';
import type { StoredRecord } from '../store';
import type { Sampling, Side } from './comparison';

export interface PointRun {
  readonly record: StoredRecord;
  readonly point: Point;
}

/** The independent runs of one point in one set-up, oldest first. */
export interface Sample {
  readonly runs: readonly PointRun[];
  /** Of the latest run. */
  readonly record: StoredRecord;
  /** With the figures of all the runs. */
  readonly point: Point;
  readonly workload: string;
}

export interface Pair {
  readonly a: Sample;
  readonly b: Sample;
}

interface Pairing {
  /** In B's order. */
  readonly pairs: readonly Pair[];
  readonly unmatched: Readonly<Record<'a' | 'b', readonly Sample[]>>;
}

type PairingKey = (sample: Sample) => unknown;

const nameKey = ({ rd, name, title }: Point): string => JSON.stringify([rd, name, title]);
const fileKey = ({ imported }: StoredRecord): string => withoutNumbers(imported?.from ?? '');

/** From the strictest to the loosest, since a side may have one workload on several disks. */
const PAIRING_KEYS: readonly PairingKey[] = [
  // The sides of a comparison in turns ran one profile, whatever its variables changed.
  ({ point, record }) => record.turns && [record.turns.id, nameKey(point), point.loops],
  ({ point, record }) => record.turns && [record.turns.id, nameKey(point)],
  ({ point, record }) => record.imported && [point.fingerprint, nameKey(point), fileKey(record)],
  ({ point, record }) => [point.fingerprint, nameKey(point), setupKey(record, point)],
  ({ point, record }) => [point.fingerprint, nameKey(point), record.target, record.engine],
  ({ point }) => [point.fingerprint, nameKey(point)],
  // The tables of two excerpts may agree in only their heading, or only their position.
  ({ point }) => point.title && [point.fingerprint, point.name, point.title],
  ({ point }) => [point.fingerprint, point.rd, point.name],
  ({ point, record, workload }) => record.imported && [workload, nameKey(point), fileKey(record)],
  ({ point, record, workload }) => [workload, nameKey(point), record.engine],
  ({ point, workload }) => [workload, nameKey(point)],
  ({ point }) => point.fingerprint,
  ({ workload }) => workload,
];

/** The runs that count, oldest first. Smoke tests count only where a side has nothing else. */
export function listValidRuns({ records }: Side): PointRun[] {
  const runs = listPointRuns(records).filter(
    ({ point }) => point.kind === 'measure' && point.complete && !isBroken(point),
  );
  return filterOrAll(runs, ({ record }) => !record.request.smoke);
}

/** The samples of a side's valid runs. A report and its comparison share them. */
export const listSamples = memoize((side: Side) => groupSamples(listValidRuns(side), side));

/** `runs` come oldest first. */
export function groupSamples(
  runs: readonly PointRun[],
  { poolsHosts, averagesRepeats }: Sampling = {},
): Sample[] {
  const setups = groupBy(runs, (run) => repeatKey(run, poolsHosts));
  const groups = [...setups.values()].flatMap(splitIdenticalRds).flatMap(splitByWork);
  const repeats = groups.map(dropDuplicateImports).flatMap(splitByImportSeries);
  const chains = indexResumeChains([...new Set(runs.map(({ record }) => record))]);
  const independent = averagesRepeats ? repeats.map((own) => averageEach(own, chains)) : repeats;
  return independent.flatMap(([first, ...others]) => {
    if (!first) return [];
    const ids = averagesRepeats ? [first, ...others].map(({ record }) => record.id) : undefined;
    const point = mergeRuns([first.point, ...others.map((run) => run.point)], ids);
    const { record } = others.at(-1) ?? first;
    return [{ runs: [first, ...others], record, point, workload: workloadKey(point.parameters) }];
  });
}

/** Equal for the runs of one point in one set-up. */
export function repeatKey(run: PointRun, poolsHosts = false): string {
  return `${run.point.fingerprint} ${setupKeyOf(run, poolsHosts)}`;
}

/** Pooled hosts may differ in their names and serial numbers, and not in their processors or models. */
export function setupKeyOf({ record, point }: PointRun, poolsHosts = false): string {
  if (!poolsHosts) return setupKey(record, point);
  const devices = listDevices(record).map((device) => ({
    ...device,
    serial: undefined,
    identity: undefined,
  }));
  const environment = { ...record.environment, host: undefined, devices };
  return `${setupKey({ ...record, route: undefined, environment }, point)} ${environment.cpus}`;
}

/** The hosts of the samples that would be one if hosts were pooled. */
export function findHostsApart(samples: readonly Sample[]): string[] {
  const hosts = [...groupBy(samples, (sample) => repeatKey(sample, true)).values()]
    .map((alike) => new Set(alike.flatMap(({ record }) => record.environment.host ?? [])))
    .flatMap((own) => (own.size > 1 ? [...own] : []));
  return [...new Set(hosts)];
}

export function pairSamples(a: readonly Sample[], b: readonly Sample[]): Pairing {
  const partners = new Map<Sample, Sample>();
  const [freeOfA, freeOfB] = [new Set(a), new Set(b)];
  const pairBy = (pairingKey: PairingKey, mayPair = (_pair: Pair): boolean => true): void => {
    const keyOf = (sample: Sample): string | undefined => JSON.stringify(pairingKey(sample));
    const ofA = groupBy(freeOfA, keyOf);
    for (const [key, samples] of groupBy(freeOfB, keyOf)) {
      const candidates = ofA.get(key) ?? [];
      // With more on one side than on the other, any choice would be a guess.
      if (key === undefined || candidates.length !== samples.length) continue;
      samples.forEach((sample, index) => {
        const partner = candidates[index];
        if (!partner || !didSameWork(partner.point, sample.point)) return;
        if (!mayPair({ a: partner, b: sample })) return;
        partners.set(sample, partner);
        freeOfA.delete(partner);
        freeOfB.delete(sample);
      });
    }
  };
  for (const pairingKey of PAIRING_KEYS) pairBy(pairingKey);
  pairBy(({ point }) => patternKey(point.parameters), lacksProfile);
  pairBy(({ point }) => neutralKey(point), spansLanguages);

  const pairs = b.flatMap((sample) => {
    const partner = partners.get(sample);
    return partner ? [{ a: partner, b: sample }] : [];
  });
  return { pairs, unmatched: { a: [...freeOfA], b: [...freeOfB] } };
}

export function spansLanguages({ a, b }: Pair): boolean {
  return adapterForPoint(a.point) !== adapterForPoint(b.point);
}

/** Equal for points of any language that ask the same of the storage. */
export function neutralKey(point: Point): string | undefined {
  const { isPatternComplete, storage, outstandingIos, rate } = describePoint(point);
  const pattern = patternKey(point.parameters);
  if (!isPatternComplete || !pattern || rate?.kind === 'limited') return undefined;
  const access = storage.map((one) => `${one.access} ${one.syncsWrites}`);
  return JSON.stringify([pattern, outstandingIos, access]);
}

export function lacksProfile({ a, b }: Pair): boolean {
  return !hasProfile(a.point) || !hasProfile(b.point);
}

/** Two rds of one run with equal settings, such as `before` and `after`, are not repeats. */
function splitIdenticalRds(runs: readonly PointRun[]): (readonly PointRun[])[] {
  const chains = indexResumeChains(runs.map(({ record }) => record));
  const hasTwins = [...groupBy(runs, ({ record }) => chains(record)).values()].some(
    (own) => new Set(own.map(({ point }) => nameKey(point))).size > 1,
  );
  return hasTwins ? [...groupBy(runs, ({ point }) => nameKey(point)).values()] : [runs];
}

/** One run for each result, with its latest record. */
function averageEach(
  runs: readonly PointRun[],
  chains: (record: StoredRecord) => unknown,
): PointRun[] {
  return [...groupBy(runs, ({ record }) => chains(record)).values()].flatMap(([first, ...rest]) => {
    if (!first) return [];
    const point = mergeRuns([first.point, ...rest.map((run) => run.point)]);
    return { record: (rest.at(-1) ?? first).record, point };
  });
}

function splitByWork(runs: readonly PointRun[]): PointRun[][] {
  const groups: PointRun[][] = [];
  for (const run of runs) {
    const group = groups.find(([first]) => first && didSameWork(first.point, run.point));
    if (group) group.push(run);
    else groups.push([run]);
  }
  return groups;
}

function splitByImportSeries(runs: readonly PointRun[]): PointRun[][] {
  return [...groupBy(runs, ({ record }) => importSeriesKey(record)).values()];
}

/** Of the imports of one run, the last is kept. */
function dropDuplicateImports(runs: readonly PointRun[]): PointRun[] {
  // A copy's rate lies in the same or the next slot, so only those are searched.
  const later = new Map<number, PointRun[]>();
  const kept = runs.toReversed().filter((run) => {
    const { record, point } = run;
    if (point.reported?.iops === undefined) return true;
    const slot = Math.floor(point.reported.iops / PRINTED.iops);
    const isOriginal = (other: PointRun): boolean =>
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

const SIZE_TOLERANCE = 0.1;
const READ_TOLERANCE_POINTS = 5;

/** Half of the last digit that Vdbench's console prints of a rate, and of a latency. */
const PRINTED = { iops: 0.051, latencyMs: 0.0006 };

/** Equal for points that can be compared. */
export function workloadKey(parameters: Parameters): string {
  // Without their paths, two luns with a workload each look like one lun with both.
  const luns = describePoint({ parameters }).storage.length;
  return `${fingerprint(adapterForPoint({ parameters }).comparable(parameters))} ${luns}`;
}

/** A looser key, by which a point that was imported without its profile finds its match. */
export function patternKey(parameters: Parameters): string | undefined {
  const { rate, pattern } = describePoint({ parameters });
  return rate && pattern && JSON.stringify([rate, pattern]);
}

export function hasProfile(point: Point): boolean {
  return !describePoint(point).lacksProfile;
}

/** Takes points whose known parameters agree. Where some are unknown, the measured mix decides. */
function didSameWork(a: Point, b: Point): boolean {
  if (a.timing && b.timing) return jobKey(a) === jobKey(b);
  if (hasProfile(a) && hasProfile(b)) return true;
  const [sizeA, sizeB] = [meanTransferMib(a.metrics), meanTransferMib(b.metrics)];
  const readGap = Math.abs((a.metrics.readPct ?? 0) - (b.metrics.readPct ?? 0));
  const sizeGap = Math.abs(sizeA - sizeB) / (Math.max(sizeA, sizeB) || 1);
  return sizeGap <= SIZE_TOLERANCE && readGap <= READ_TOLERANCE_POINTS;
}

/** One run's log and its reports can be imported apart, and are still one run. */
function isSameRun({ name, repeat, reported }: Point, other: Point): boolean {
  const agrees = (figure: keyof typeof PRINTED): boolean =>
    Math.abs((reported?.[figure] ?? NaN) - (other.reported?.[figure] ?? NaN)) <= PRINTED[figure];
  return name === other.name && repeat === other.repeat && agrees('iops') && agrees('latencyMs');
}

/** Without its input, a program's job is known by its steps and, roughly, by its scratch data. */
function jobKey(point: Point): string {
  const { diskBytes } = point.metrics;
  const steps = point.timing?.steps.map(({ name }) => name);
  return JSON.stringify(describePoint(point).inputDigest ?? [steps, diskBytes?.toPrecision(1)]);
}

function meanTransferMib({ mibPerSec = 0, iops = 0 }: Metrics): number {
  return iops > 0 ? mibPerSec / iops : 0;
}
