// Merges a point's repeats, also across a Resume. Rates are averaged, and percentiles never are.
import { max, min } from 'simple-statistics';
import { groupBy, sumBy } from '#common/lists';
import type { RunRecord, Bounds, IoInterface, Metrics, Percentile, Point } from '#common/record';
import { HISTOGRAMS, type QualityWarning } from '#common/record';
import { rounded } from '#common/record/counts';
import { describePoint } from '#languages';
import { listDevices, listStorage, meanDevices, settingsKey } from './devices';
import {
  bucketMiddle,
  findPercentileBucket,
  mergeBuckets,
  PERCENTILES,
  percentileRange,
} from './percentiles';

type MetricsByPart = Readonly<Record<string, Metrics>>;
type Weight = (metrics: Metrics) => number;

const perRun: Weight = () => 1;
const perIo: Weight = ({ iops = 1 }) => iops;

const WEIGHTS: readonly (readonly [keyof Metrics, Weight])[] = [
  ['iops', perRun],
  ['mibPerSec', perRun],
  ['readPct', perIo],
  ['latencyMs', perIo],
  ['readLatencyMs', ({ iops = 1, readPct = 100 }) => iops * readPct],
  ['writeLatencyMs', ({ iops = 1, readPct = 0 }) => iops * (100 - readPct)],
  ['sequentialPct', perIo],
  ['cpuPct', perRun],
  ['elapsedSec', perRun],
  ['cpuSec', perRun],
  ['waitedSec', perRun],
  ['diskBytes', perRun],
];

const BROKEN = new Set(['io-errors', 'no-io']);

/** Each point with its record, oldest first. `records` come newest first. */
export function listPointRuns<T extends RunRecord>(
  records: readonly T[],
): { record: T; point: Point }[] {
  return records
    .toReversed()
    .flatMap((record) => record.points.map((point) => ({ record, point })));
}

/** It had I/O errors or did no I/O, and so is averaged with no other run. */
export function isBroken({ verdicts }: Point): boolean {
  return verdicts.some(({ code }) => BROKEN.has(code));
}

/** Runs in different set-ups are not repeats, whatever their label says. Nor are a steady window and a single run. */
export function setupKey(record: RunRecord, point: Point): string {
  const { target, route, engine, engineVersion, environment } = record;
  const paths = new Set(describePoint(point).paths);
  // With a variable, or in a batch job, one path can lead to other storage in each run.
  const mayVary = (path: string): boolean => environment.job !== undefined || path.includes('$');
  const devices = listDevices(record)
    .filter(({ name }) => paths.has(name))
    .map((device) => [
      device.model,
      device.serial,
      device.firmware,
      device.fileSystemType,
      mayVary(device.name) ? device.identity : undefined,
    ]);
  const measurer = [engine, engineVersion, interfaceKey(point), point.window !== undefined];
  const settings = listStorage(record, [...paths]).map(settingsKey);
  return JSON.stringify([target, route, measurer, environment.host, devices, settings]);
}

/** A point that does not name its I/O interface is never taken for a repeat of a queued one. */
export function interfaceKey({ ioInterface = 'threads' }: Point): IoInterface {
  return ioInterface;
}

/**
 * An imported file may not say which storage it measured, so its path has to. `ssd-1.json` and
 * `ssd-2.json` are one series, and `hdd.json` is another. Only runs of one series are repeats.
 */
export function importSeriesKey({ imported, profile }: RunRecord): string | undefined {
  return imported && withoutNumbers(profile);
}

export function withoutNumbers(path: string): string {
  return path.replace(/[-_. ]?\d+/g, '');
}

/**
 * The last of the runs, with the figures and the quality warnings of them all. `resultIds` is given
 * where each run is already the mean of one result.
 */
export function mergeRuns(
  runs: readonly [Point, ...Point[]],
  resultIds?: readonly string[],
): Point {
  const last = runs.at(-1) ?? runs[0];
  if (runs.length === 1) return last;
  const [histogram, readHistogram, writeHistogram] = HISTOGRAMS.map((name) => {
    const known = runs.map((run) => run[name]).filter((own) => own !== undefined);
    return known.length === runs.length ? mergeBuckets(known) : undefined;
  });
  const means = meanMetrics(runs.map(({ metrics }) => metrics));
  const figures: Partial<Record<Percentile, number>> = {};
  const bounds: Partial<Record<Percentile, Bounds>> = {};
  for (const [name, percent] of PERCENTILES) {
    const isFine = runs.every(({ metrics }) => metrics[name] !== undefined);
    const bucket = histogram && findPercentileBucket(histogram, percent);
    const range = bucket ?? findPercentileSpan(runs, name);
    if (isFine && bucket?.toMs)
      figures[name] = bucketMiddle(bucket.fromMs, bucket.toMs, means.latencyMaxMs);
    else if (range) bounds[name] = range;
  }
  return {
    ...last,
    metrics: { ...means, ...figures },
    reported: undefined,
    workloads: meanParts(runs.map(({ workloads }) => workloads)),
    storage: meanParts(runs.map(({ storage }) => storage)),
    operations: meanParts(runs.map(({ operations }) => operations)),
    hosts: meanParts(runs.map(({ hosts }) => hosts)),
    devices: meanDevices(runs),
    machines: undefined,
    histogram,
    readHistogram,
    writeHistogram,
    bounds: Object.keys(bounds).length > 0 ? bounds : undefined,
    verdicts: mergeWarnings(runs, resultIds),
  };
}

/** Each kind once. Its evidence is that of one run and not of the mean, so it names that run. */
function mergeWarnings(runs: readonly Point[], resultIds?: readonly string[]): QualityWarning[] {
  // The runs of several results all have the number 1.
  const isNumbered = new Set(runs.map(({ repeat }) => repeat)).size === runs.length;
  const all = runs.flatMap(({ verdicts, repeat, round }, at) =>
    verdicts.map((warning) => ({
      warning,
      round,
      name: resultIds?.[at] ?? (isNumbered ? repeat : undefined) ?? at + 1,
    })),
  );
  const [noun, opening] = resultIds
    ? ['result', 'The warning is from the result']
    : ['run', 'This describes run'];
  return [...groupBy(all, ({ warning }) => warning.code).values()].flatMap((own) =>
    own.slice(0, 1).map(({ warning, round, name }) => {
      if (round !== undefined) return warning;
      const count = new Set(own.map((one) => one.name)).size;
      const share =
        count === runs.length
          ? `Every ${noun} has`
          : `${count} of the ${runs.length} ${noun}s have`;
      const others = count === 1 ? ' only.' : `. ${share} this warning.`;
      return { ...warning, message: `${warning.message} ${opening} ${name}${others}` };
    }),
  );
}

/** The percentile of several runs together lies between the lowest and the highest of their own. */
function findPercentileSpan(runs: readonly Point[], name: Percentile): Bounds | undefined {
  const ranges = runs.flatMap((run) => percentileRange(run, name) ?? []);
  if (ranges.length < runs.length) return undefined;
  const fromMs = min(ranges.map((range) => range.fromMs));
  const toMs = max(ranges.map((range) => range.toMs ?? Infinity));
  return toMs === Infinity ? { fromMs } : { fromMs, toMs };
}

function meanMetrics(all: readonly Metrics[]): Metrics {
  const means = WEIGHTS.flatMap(([name, weightOf]) => {
    const known = all.filter((metrics) => metrics[name] !== undefined);
    const weight = sumBy(known, weightOf);
    const total = sumBy(known, (metrics) => weightOf(metrics) * (metrics[name] ?? 0));
    return weight > 0 ? [[name, rounded(total / weight)] as const] : [];
  });
  const maxima = all.flatMap(({ latencyMaxMs }) => latencyMaxMs ?? []);
  const slowest = maxima.length > 0 ? { latencyMaxMs: max(maxima) } : {};
  return { ...Object.fromEntries(means), ...slowest };
}

/** A definition that some run lacks, or had under another name, has no mean. */
function meanParts(all: readonly (MetricsByPart | undefined)[]): MetricsByPart | undefined {
  const named = all.flatMap((parts) => Object.entries(parts ?? {}));
  const means = [...groupBy(named, ([name]) => name)]
    .filter(([, entries]) => entries.length === all.length)
    .map(([name, entries]) => [name, meanMetrics(entries.map(([, metrics]) => metrics))] as const);
  return means.length > 0 ? Object.fromEntries(means) : undefined;
}

type ChainMember = Pick<RunRecord, 'id' | 'resumes'>;

/** A resumed run has several records: its chain. Gives any record's chain, in their order. */
export function indexResumeChains<T extends ChainMember>(
  records: readonly T[],
): (record: Pick<ChainMember, 'id'>) => T[] {
  const resumed = new Map(
    records.flatMap(({ id, resumes }) => (resumes === undefined ? [] : [[id, resumes] as const])),
  );
  const firstIdOf = ({ id }: Pick<ChainMember, 'id'>): string => {
    let first = id;
    // The limit ends a cycle in records that were edited by hand.
    for (let step = 0; step < resumed.size && resumed.has(first); step++) {
      first = resumed.get(first) ?? first;
    }
    return first;
  };
  const chains = groupBy(records, firstIdOf);
  return (record) => chains.get(firstIdOf(record)) ?? [];
}
