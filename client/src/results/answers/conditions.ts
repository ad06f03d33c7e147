// Judges one condition, such as `read.p99<=2ms`, on one point.
import { sumBy } from '#common/lists';
import { boundsText } from '#common/numberText';
import { countIosNeeded, type Condition } from '#common/plan/directives';
import type { Bounds, Direction, Metrics, Point } from '#common/record';
import type { RequireAnswer } from '#common/record/answers';
import { rounded } from '#common/record/counts';
import { grouped } from '#common/words';
import { describePoint } from '#languages';
import { findPercentile } from '../percentiles';

export type ConditionResult = Pick<
  RequireAnswer,
  'status' | 'unit' | 'limit' | 'actual' | 'bounds' | 'marginPct' | 'reason'
>;

/** What a point tells of a figure. With `bounds`, `actual` is at most an estimate within them. */
type MeasuredValue = Pick<ConditionResult, 'actual' | 'bounds' | 'reason'>;

/** The quality warnings with which a point's figures answer nothing. */
const DISQUALIFYING: Readonly<Record<string, string>> = {
  'io-errors': 'The point had I/O errors.',
  'no-io': 'The point did no I/O.',
  'through-the-cache': 'The point asks for direct I/O, but went through the cache.',
  'steady-not-reached': 'Steady state was not reached.',
};

/** Takes a point of a whole record, since a summary has no histograms. */
export function judgeCondition(point: Point, condition: Condition): ConditionResult {
  const reading = readFigure(point, condition);
  const reason = findDisqualification(point) ?? reading.reason;
  if (reason !== undefined) return { ...reading, ...notJudged(condition, reason) };

  const { actual, bounds } = reading;
  const { limit, comparison } = condition;
  const passes = bounds ? judgeBounds(bounds, condition) : meets(actual ?? NaN, condition);
  if (bounds && passes === undefined) {
    const straddles = `This latency is known only as a range, ${boundsText(bounds)}, and the limit is inside that range.`;
    return { ...reading, ...notJudged(condition, straddles) };
  }
  const sign = comparison.startsWith('<') ? -1 : 1;
  const hasMargin = actual !== undefined && limit > 0;
  return {
    ...reading,
    status: passes ? 'pass' : 'fail',
    unit: unitOf(condition),
    limit,
    marginPct: hasMargin ? rounded((100 * sign * (actual - limit)) / limit) : undefined,
  };
}

export function notJudged(condition: Condition, reason: string): ConditionResult {
  return { status: 'not-judged', unit: unitOf(condition), limit: condition.limit, reason };
}

/** Why no condition can be judged on a point, as a sentence. */
function findDisqualification({ verdicts, complete }: Point): string | undefined {
  const [warned] = verdicts.flatMap(({ code }) => DISQUALIFYING[code] ?? []);
  return warned ?? (complete ? undefined : 'The point was cut short.');
}

function unitOf({ figure }: Condition): ConditionResult['unit'] {
  if (figure === 'iops') return 'IOPS';
  return figure === 'throughput' ? 'MiB/s' : 'ms';
}

function meets(value: number, { comparison, limit }: Condition): boolean {
  if (value === limit) return comparison.endsWith('=');
  return comparison.startsWith('<') ? value < limit : value > limit;
}

/** Absent where the limit lies inside the bounds. */
function judgeBounds(
  { fromMs, toMs = Infinity }: Bounds,
  condition: Condition,
): boolean | undefined {
  if (fromMs === toMs) return meets(fromMs, condition);
  const isUpperLimit = condition.comparison.startsWith('<');
  if (toMs <= condition.limit) return isUpperLimit;
  return fromMs >= condition.limit ? !isUpperLimit : undefined;
}

function readFigure(point: Point, { figure, direction }: Condition): MeasuredValue {
  const share = direction ? findShare(point, direction) : 1;
  // A rate of nothing is zero, but it has no latency.
  if (share === 0 && figure !== 'iops' && figure !== 'throughput')
    return { reason: `The point did no ${direction}s.` };
  if (typeof figure === 'number') return readPercentile(point, figure, direction);

  const own = direction ? splitMetrics(point, direction) : point.metrics;
  const actual = {
    iops: own.iops,
    throughput: own.mibPerSec,
    mean: own.latencyMs,
    max: own.latencyMaxMs,
  }[figure];
  if (actual !== undefined) return { actual: rounded(actual) };
  return figure === 'max' ? readPercentile(point, 100, direction) : notRecorded(direction);
}

function readPercentile(
  point: Point,
  percent: number,
  direction: Direction | undefined,
): MeasuredValue {
  const found = findPercentile(point, percent, direction);
  if (!found) return notRecorded(direction);
  const reading = { actual: found.ms, bounds: found.bounds };
  if (found.hasEnoughIos) return reading;
  const [needed, had] = [countIosNeeded(percent), found.ios].map((count) => grouped(count));
  const reason = `A reliable p${percent} needs at least ${needed} ${direction ? `${direction}s` : 'I/Os'}, but the point had only ${had}. Run it for longer.`;
  return { ...reading, reason };
}

function notRecorded(direction: Direction | undefined): MeasuredValue {
  return { reason: `This figure was not recorded${direction ? ` for ${direction}s alone` : ''}.` };
}

function findShare(point: Point, direction: Direction): number | undefined {
  const { onlyDirection } = describePoint(point);
  return onlyDirection ? Number(onlyDirection === direction) : shareOf(point.metrics, direction);
}

function shareOf({ readPct }: Metrics, direction: Direction): number | undefined {
  if (readPct === undefined) return undefined;
  return (direction === 'read' ? readPct : 100 - readPct) / 100;
}

/** The figures of a point's reads or writes, as far as they follow from what was counted. */
function splitMetrics(point: Point, direction: Direction): Metrics {
  const { metrics, operations, workloads = {} } = point;
  const share = findShare(point, direction);
  const latencyMs = direction === 'read' ? metrics.readLatencyMs : metrics.writeLatencyMs;
  if (share === 0) return { iops: 0, mibPerSec: 0 };
  // The total of a file system run includes operations that are neither reads nor writes.
  if (describePoint(point).isFileSystem) return { latencyMs, ...operations?.[direction] };
  if (share === 1) return metrics;
  if (share === undefined || metrics.iops === undefined) return { latencyMs };

  // Bytes divide as I/Os do only where a workload has one transfer size or one direction.
  const described = describePoint(point).workloads.filter(({ name }) => name !== '');
  const parts = described.map(({ name, transferBytes }) => {
    const own = workloads[name] ?? (described.length === 1 ? metrics : {});
    if (own.iops === 0) return 0;
    const part = shareOf(own, direction) ?? NaN;
    const isExact = transferBytes !== undefined || part === 0 || part === 1;
    return isExact ? part * (own.mibPerSec ?? NaN) : NaN;
  });
  const mibPerSec = parts.length > 0 ? sumBy(parts, Number) : NaN;
  return { iops: metrics.iops * share, latencyMs, ...(mibPerSec >= 0 && { mibPerSec }) };
}
