// The answers to `benchlens-require`. Each run of a point is judged alone, so nothing is averaged.
import { filterOrAll, groupBy, uniqueBy } from '#common/lists';
import type { Run } from '#common/plan';
import type { Condition, Directives } from '#common/plan/directives';
import type { Point, RunRequest } from '#common/record';
import type { RequireAnswer } from '#common/record/answers';
import { describePoint } from '#languages';
import { judgeCondition, notJudged, type ConditionResult } from './conditions';

/** One run of a point that was asked for. */
export type PlannedPoint = Pick<Run, 'rd' | 'loops' | 'parameters'> & Pick<Point, 'repeat'>;

const WORST_FIRST = ['fail', 'not-judged', 'pass'];

/**
 * One answer for each point of an rd and each of its conditions: that of the point's worst repeat.
 * `points` come from whole records, and have their quality warnings.
 */
export function answerRequirements(
  { rd, require: conditions }: Directives,
  planned: readonly PlannedPoint[],
  points: readonly Point[],
  { smoke }: RunRequest,
): RequireAnswer[] {
  const results = groupBy(
    points.filter((point) => point.rd === rd && point.kind === 'measure'),
    ({ name, loops, repeat }) => JSON.stringify([name, loops, repeat]),
  );
  const byPoint = groupBy(planned, ({ rd: name, loops }) => JSON.stringify([name, loops]));
  return [...byPoint.values()].flatMap((own) => {
    const [first] = own;
    if (!first) return [];
    const { rd: name, loops } = first;
    const repeats = uniqueBy(own, ({ repeat }) => String(repeat));
    const runs = repeats.flatMap(({ repeat }): (Point | undefined)[] => {
      const found = results.get(JSON.stringify([name, loops, repeat]));
      // A run that was cut short no longer counts once a Resume has done it again.
      return found ? filterOrAll(found, ({ complete }) => complete) : [undefined];
    });
    const warnings = runs.flatMap((point) => point?.verdicts ?? []).map(({ code }) => code);
    return conditions
      .filter((one) => appliesTo(one, first) || !planned.some((other) => appliesTo(one, other)))
      .map((condition) => ({
        kind: 'require' as const,
        rd,
        name,
        loops,
        text: condition.text,
        ...runs.map((point) => judgeRun(point, condition, smoke)).reduce(pickWorse),
        repeats: repeats.length,
        warnings: [...new Set(warnings)],
      }));
  });
}

function judgeRun(
  point: Point | undefined,
  condition: Condition,
  isSmokeTest = false,
): ConditionResult {
  if (isSmokeTest) return notJudged(condition, 'A smoke test is too short to be judged.');
  return point
    ? judgeCondition(point, condition)
    : notJudged(condition, 'The point has no result.');
}

function pickWorse(a: ConditionResult, b: ConditionResult): ConditionResult {
  const order = WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status);
  return (order || estimateMargin(a) - estimateMargin(b)) > 0 ? b : a;
}

/** Of two coarse buckets, the worse is nearer to the limit if they pass, and else farther from it. */
function estimateMargin({ marginPct, bounds, limit, status }: ConditionResult): number {
  if (marginPct !== undefined || !bounds) return marginPct ?? 0;
  return ((status === 'pass' ? 100 : -100) * Math.abs(bounds.fromMs - limit)) / limit;
}

/** A condition on reads says nothing about a point that is planned to only write, and vice versa. */
function appliesTo({ direction }: Condition, point: PlannedPoint): boolean {
  if (!direction) return true;
  const { workloads, onlyDirection } = describePoint(point);
  if (onlyDirection) return onlyDirection === direction;
  return workloads.some(({ readPct, operations }) => {
    if (readPct !== undefined) return readPct !== (direction === 'read' ? 0 : 100);
    return operations?.includes(direction) ?? true;
  });
}
