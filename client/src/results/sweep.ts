// The shape of a sweep: its repeats, its axes, and its curves of latency against load.
import { groupBy, uniqueBy } from '#common/lists';
import { fingerprint as fingerprintOf, type Loops, type Parameters } from '#common/plan';
import type { Point, RunRecord } from '#common/record';
import { mergeValidation } from '#common/record/validation';
import { adapterForPoint, describePoint } from '#languages';
import { isBroken, mergeRuns, setupKey, listPointRuns } from './repeats';

/** The axis of a curve's steps, which are percentages of its top and no loop. */
const CURVE_AXIS = 'load';

/** As multiples of the knee's IOPS. A single queue has its knee at half of its maximum. */
const MOST_BEYOND_KNEE = { smooth: 2.2, uneven: 1.25 };

/** Beyond a true knee, the ratio of IOPS to latency does not rise again by this factor. */
const UNEVEN_RISE = 1.1;

export interface MergedPoint {
  /** With the figures of all its runs. */
  readonly point: Point;
  readonly runs: readonly Point[];
}

export interface Axis {
  readonly name: string;
  /** In the order in which they ran. */
  readonly values: readonly (number | string)[];
}

interface Curve<T> {
  readonly axis: string;
  /** What its points have in common. */
  readonly loops: Loops;
  /** By rising load. */
  readonly entries: readonly T[];
}

interface SweepEntry {
  readonly point: Pick<Point, 'name' | 'rd' | 'loops' | 'parameters' | 'metrics'>;
}

/** Equal for the repeats of one point. */
export function pointKey({ rd, name, loops, fingerprint, title }: Point): string {
  return JSON.stringify([rd, name, loops, fingerprint, title]);
}

/** Each measured point once. A cut short or broken run counts only where there is no other. */
export function mergeRepeats(points: readonly Point[]): MergedPoint[] {
  const measured = points.filter(({ kind }) => kind === 'measure');
  const groups = groupBy(measured, pointKey);
  return [...groups.values()].flatMap((all) => {
    const whole = all.filter((point) => point.complete && !isBroken(point));
    const [first, ...others] = whole.length > 0 ? whole : all.slice(-1);
    if (!first) return [];
    const point = mergeRuns([first, ...others]);
    const failures = all.filter((run) => isBroken(run) && run !== first);
    const warnings = [...failures, point].flatMap((run) => run.verdicts);
    const verdicts = uniqueBy(warnings, ({ code }) => code);
    const validation = all.length > 1 && mergeValidation(all);
    const merged = validation ? { ...point, validation } : point;
    return {
      point: failures.length > 0 ? { ...merged, verdicts } : merged,
      runs: [first, ...others],
    };
  });
}

/** The same over the records of a resumed run, newest first. Each has the record of its last run. */
export function mergeResumedRepeats(
  chain: readonly RunRecord[],
): (MergedPoint & { readonly record: RunRecord })[] {
  const setups = groupBy(listPointRuns(chain), ({ record, point }) =>
    chain.length > 1 ? setupKey(record, point) : '',
  );
  return [...setups.values()].flatMap((own) => {
    const records = new Map<Point | undefined, RunRecord>(
      own.map((run) => [run.point, run.record]),
    );
    return mergeRepeats(own.map(({ point }) => point)).flatMap((repeated) => {
      const record = records.get(repeated.runs.at(-1));
      return record ? { ...repeated, record } : [];
    });
  });
}

/** A point's loops, and its step on a curve. */
export function sweepCoordinates(point: Pick<Point, 'name' | 'loops' | 'parameters'>): Loops {
  const { rate } = describePoint(point);
  if (rate?.kind === 'max' && rate.isCurveTop) return { ...point.loops, [CURVE_AXIS]: 'max' };
  const isStep = rate?.kind === 'relative' && rate.of === 'curve';
  return isStep ? { ...point.loops, [CURVE_AXIS]: `${rate.percent}%` } : point.loops;
}

/** What varies among the points of one rd, outermost first. */
export function findAxes(entries: readonly SweepEntry[]): Axis[] {
  const all = entries.flatMap(({ point }) => Object.entries(sweepCoordinates(point)));
  return [...groupBy(all, ([name]) => name)]
    .map(([name, pairs]) => ({ name, values: [...new Set(pairs.map(([, value]) => value))] }))
    .filter(({ values }) => values.length > 1);
}

/** The points of one rd, split into those that differ in nothing but the load. */
export function findCurves<T extends SweepEntry>(entries: readonly T[]): Curve<T>[] {
  const axes = findAxes(entries).map(({ name }) => name);
  const { loadLoops = [], withoutLoad } = entries[0] ? adapterForPoint(entries[0].point) : {};
  const axis =
    [CURVE_AXIS, ...loadLoops].find((name) => axes.includes(name)) ??
    axes.findLast((name) => withoutLoad && changesOnlyLoad(name, entries, withoutLoad));
  if (axis === undefined) return [];
  const otherLoops = ({ point }: T): Loops => {
    const { [axis]: _load, ...others } = sweepCoordinates(point);
    return Object.fromEntries(Object.entries(others).filter(([name]) => axes.includes(name)));
  };
  const load = ({ point }: T): number | string | undefined => sweepCoordinates(point)[axis];
  const timed = entries.filter(({ point: { metrics } }) => metrics.iops && metrics.latencyMs);
  const groups = groupBy(timed, (entry) => JSON.stringify(otherLoops(entry)));
  return [...groups.values()].flatMap((own) => {
    if (!own[0] || own.length < 2) return [];
    // A list of rates may mix numbers and percentages, which only the measured IOPS can order.
    const isMixed = new Set(own.map((entry) => typeof load(entry))).size > 1;
    const order = (entry: T): number => {
      if (withoutLoad) return orderByLoad(entry);
      const asked = Number.parseFloat(String(load(entry)));
      if (isMixed) return entry.point.metrics.iops ?? 0;
      return Number.isNaN(asked) ? Number.MAX_VALUE : asked;
    };
    return {
      axis,
      loops: otherLoops(own[0]),
      entries: own.toSorted((a, b) => order(a) - order(b)),
    };
  });
}

/** A value of the user's own loop may have a unit, or be a pause that lowers the load. */
function orderByLoad({ point }: SweepEntry): number {
  const { rate, outstandingIos = 0 } = describePoint(point);
  return rate?.kind === 'max' ? outstandingIos : (point.metrics.iops ?? 0);
}

function changesOnlyLoad(
  axis: string,
  entries: readonly SweepEntry[],
  withoutLoad: (parameters: Parameters) => Parameters,
): boolean {
  const lines = groupBy(entries, ({ point }) => JSON.stringify({ ...point.loops, [axis]: '' }));
  return [...lines.values()].every(
    (own) =>
      new Set(own.map(({ point }) => fingerprintOf(withoutLoad(point.parameters)))).size === 1,
  );
}

/**
 * The point with the most IOPS for its latency: beyond it, latency rises faster than IOPS do.
 * Absent where the curve has not bent yet, has too few points to tell, or has no clear knee.
 */
export function findKnee<T extends SweepEntry>(curve: Pick<Curve<T>, 'entries'>): T | undefined {
  return isKneeUnclear(curve) ? undefined : listFromBestRatio(curve)[0];
}

/** A later point has too many IOPS to say that mainly latency rises beyond the best ratio. */
export function isKneeUnclear(curve: Pick<Curve<SweepEntry>, 'entries'>): boolean {
  const onward = listFromBestRatio(curve);
  const [atBest, ...later] = onward.map(({ point }) => point.metrics.iops ?? 0);
  if (atBest === undefined) return false;
  const ratios = onward.map(iopsPerLatency);
  const isUneven = ratios.some((ratio, at) => ratio > UNEVEN_RISE * (ratios[at - 1] ?? Infinity));
  return Math.max(...later) > atBest * MOST_BEYOND_KNEE[isUneven ? 'uneven' : 'smooth'];
}

/** The point with the best ratio and those after it. None if it is the last, or there are too few. */
function listFromBestRatio<T extends SweepEntry>({ entries }: Pick<Curve<T>, 'entries'>): T[] {
  const ratios = entries.map(iopsPerLatency);
  const onward = entries.slice(ratios.indexOf(Math.max(...ratios)));
  return entries.length < 3 || onward.length < 2 ? [] : onward;
}

function iopsPerLatency({ point: { metrics } }: SweepEntry): number {
  return (metrics.iops ?? 0) / (metrics.latencyMs ?? Infinity);
}

/** The measured point with the most IOPS whose mean latency is within a limit. None is guessed. */
export function findBestWithinLatency<T extends SweepEntry>(
  entries: readonly T[],
  limitMs: number,
): T | undefined {
  return entries
    .filter(({ point: { metrics } }) => (metrics.latencyMs ?? Infinity) <= limitMs)
    .toSorted((a, b) => (b.point.metrics.iops ?? 0) - (a.point.metrics.iops ?? 0))[0];
}
