// The decision of `--fail-on-regression`. It passes only where a loss beyond the limit is ruled out.
import { percentText } from '#common/numberText';
import { counted, grouped } from '#common/words';
import { changeText, listChanges, rateWord } from './compare/changeText';
import type { AdvantagePoint, FigureChange, ComparedPoint, Comparison } from './compare/comparison';
import type { Sampling, Side } from './compare/comparison';
import { IS_HIGHER_BETTER, RESOLUTION } from './compare/figures';
import { parseRollingName } from './compare/rolling';
import { countMoreRuns, findDeviation, MOST_MORE_RUNS, tTest } from './compare/statistics';
import { sideTitle, startSentence, STATUS_PHRASES } from './compare/wording';
import { buildHistory } from './history';

interface GateResult {
  readonly gate: 'pass' | 'fail' | 'inconclusive';
  /** A sentence for each reason not to pass, the failures first. */
  readonly regressions: readonly string[];
  /** The further runs of each side that would probably decide an inconclusive gate. */
  readonly moreRepeats?: number | undefined;
}

/** A gate's result, as a report shows it. */
export interface GateReport extends GateResult {
  readonly summary: string;
  readonly reasons: readonly GateReason[];
}

export interface GateReason {
  readonly gate: 'fail' | 'inconclusive';
  readonly text: string;
  /** Absent where the reason is no single point. */
  readonly point?: ComparedPoint | undefined;
  readonly moreRepeats?: number;
  /** What those repeats would probably show. */
  readonly expected?: 'pass' | 'fail';
  /** The smallest limit that passes. Present where a side is one result, so that none can be added. */
  readonly passingLimitPct?: number;
  /** The loss is significant, so less noise would not make it go away. */
  readonly isSignificantLoss?: boolean;
  /** The earlier results disagree because the point changed among them, and not by noise. */
  readonly hasChanged?: boolean;
  /** A run or a point failed, whatever its figures are. */
  readonly isError?: boolean;
}

interface GatedFigure {
  readonly point?: ComparedPoint;
  readonly title: string;
  readonly change: FigureChange;
  readonly runs: { readonly a: number; readonly b: number };
  readonly isHigherBetter: boolean;
  /** A p99 is too noisy to rule a loss out, so it counts only where it was measured as lost. */
  readonly isTail?: boolean;
}

interface GateContext {
  readonly limitPct: number;
  readonly tests: number;
  readonly sampling: Sampling;
  readonly earlierChanges: ReadonlyMap<string, string>;
}

/** With one run each the noise is unknown. Three runs each give a first usable estimate. */
const FIRST_REPEATS = 2;

/** With fewer earlier results, the interval is wide mainly because the noise is poorly known. */
const ENOUGH_EARLIER = 4;

const LESS_NOISE =
  'To reduce the variation, give each point more time or more data, or stop other load.';

export function reportGate(
  comparison: Comparison,
  sides: Readonly<Record<'a' | 'b', Side>>,
  limitPct: number,
): GateReport {
  const reasons = listReasons(comparison, sides, limitPct);
  const result = decide(reasons);
  const summary = summarizeGate(result, reasons, limitPct, sides);
  const omission = result.gate === 'pass' ? describeUncheckedTails(comparison) : [];
  return { ...result, reasons, summary: [summary, ...omission].join(' ') };
}

function describeUncheckedTails({ points }: Comparison): string[] {
  const { length } = points.filter(({ changes }) => changes.latencyP99Ms?.hasTooFewIos);
  if (length === 0) return [];
  return [
    `The p99 latency of ${counted(length, 'point')} was not checked, because there were too few I/Os. To check it, run for longer.`,
  ];
}

function summarizeGate(
  { gate, moreRepeats }: GateResult,
  reasons: readonly GateReason[],
  limitPct: number,
  { a, b }: Readonly<Record<'a' | 'b', Side>>,
): string {
  const loss = `loss of more than ${limitPct}%`;
  if (gate === 'pass') return `The regression check passed: there is no ${loss}.`;
  if (gate === 'fail') {
    const failures = reasons.filter((reason) => reason.gate === 'fail');
    const causes = [
      failures.some(({ isError }) => isError) && 'errors',
      failures.some(({ isError }) => !isError) && `a ${loss}`,
    ];
    return `The regression check failed: ${sideTitle(b.name)} has ${causes.filter(Boolean).join(' and ')}.`;
  }
  const answer = `The regression check is inconclusive, so it did not pass: a ${loss} is still possible.`;
  if (reasons.some(({ hasChanged }) => hasChanged)) {
    return `${answer} Performance changed among the results of ${sideTitle(a.name)}, so they are not one baseline. Find the cause of that change. To accept it, wait for ${ENOUGH_EARLIER} results since the change, and compare with last:${ENOUGH_EARLIER}.`;
  }
  const limits = reasons.flatMap(({ passingLimitPct }) => passingLimitPct ?? []);
  if (limits.length > 0) {
    const limit =
      limits.length === reasons.length
        ? ` The smallest limit that would pass is ${grouped(Math.max(...limits))}%.`
        : '';
    if (reasons.some(({ isSignificantLoss }) => isSignificantLoss))
      return `${answer} There is a significant loss, which may be just under the limit or over it.${limit} Find the cause of that loss.`;
    return `${answer} The results vary too much to decide at this limit.${limit} ${LESS_NOISE}`;
  }
  if (!moreRepeats) return answer;
  const advice = `${answer} Add about ${counted(moreRepeats, repeatNoun(a))} to each side.`;
  const willFail = reasons.some(({ expected }) => expected === 'fail');
  if (!willFail && reasons.some(({ expected }) => !expected)) return advice;
  return `${advice} The check will then probably ${willFail ? 'fail' : 'pass'}.`;
}

function repeatNoun({ averagesRepeats }: Sampling): string {
  return averagesRepeats ? 'more result' : 'more repeat';
}

function listReasons(
  comparison: Comparison,
  sides: Readonly<Record<'a' | 'b', Side>>,
  limitPct: number,
): GateReason[] {
  const { overall } = comparison;
  const figures = listFigures(comparison);
  const reasons = checkRuns(comparison, sides);
  if (overall?.verdict === 'worse' && -overall.changePct > limitPct) {
    const text = `On average over the repeated points, the change in ${rateWord(comparison.points)} is ${changeText(overall)}.`;
    reasons.push({ gate: 'fail', text });
  }
  const context = {
    limitPct,
    tests: figures.length,
    sampling: sides.a,
    earlierChanges: describeEarlierChanges(sides),
  };
  const ofFigures = figures.flatMap((figure) =>
    checkFigure(figure, context).map((reason) => ({ ...reason, point: figure.point })),
  );
  return [...reasons, ...ofFigures];
}

/** By the point's title, a sentence on its latest change within a rolling baseline. */
function describeEarlierChanges({ a, b }: Readonly<Record<'a' | 'b', Side>>): Map<string, string> {
  if (parseRollingName(a.name) === undefined) return new Map();
  // B can hide a change by returning to the earlier level, and can confirm one at A's last result.
  const series = [a.records, [...new Set([...b.records, ...a.records])]].flatMap(
    (records) => buildHistory(records, a.poolsHosts).series,
  );
  const ofA = new Set(a.records.map(({ id }) => id));
  const sentences = series.flatMap(({ title, runs, changes }) => {
    const change = changes.findLast(({ id }) => ofA.has(id));
    if (!change) return [];
    const { id, outcome } = change;
    const label = runs.find((run) => run.id === id)?.label;
    const name = label === undefined ? id : `${id} (${label})`;
    return [[title, `The point became ${outcome} at the result ${name}.`] as const];
  });
  return new Map(sentences);
}

function decide(reasons: readonly GateReason[]): GateResult {
  const failures = reasons.filter(({ gate }) => gate === 'fail');
  const undecided = reasons.filter(({ gate }) => gate === 'inconclusive');
  const regressions = [...failures, ...undecided].map(({ text }) => text);
  if (failures.length > 0) return { gate: 'fail', regressions };
  if (undecided.length === 0) return { gate: 'pass', regressions };
  const most = undecided.reduce((max, { moreRepeats = 0 }) => Math.max(max, moreRepeats), 0);
  const moreRepeats = most > 0 && most <= MOST_MORE_RUNS ? most : undefined;
  return { gate: 'inconclusive', regressions, moreRepeats };
}

function listFigures({ points, advantage }: Comparison): GatedFigure[] {
  if (advantage) return advantage.points.map(toGatedFigure);
  return points.flatMap((point) =>
    listChanges(point).map(({ figure, name, change }) => ({
      point,
      title: `Point "${point.title}": ${name}`,
      change,
      runs: point.runs,
      isHigherBetter: IS_HIGHER_BETTER[figure],
      isTail: figure === 'latencyP99Ms',
    })),
  );
}

function toGatedFigure({ name, a, b, better, values }: AdvantagePoint): GatedFigure {
  const isHigherBetter = better === 'higher';
  const ratio = b / a;
  const margin = tTest(values.a, values.b, RESOLUTION.figure)?.margin;
  const intervalPct = margin
    ? ([100 * (ratio / margin - 1), 100 * (ratio * margin - 1)] as const)
    : undefined;
  const isWorse = intervalPct?.every((end) => (isHigherBetter ? end < 0 : end > 0));
  const verdict = isWorse ? 'worse' : 'cannot-tell';
  return {
    title: `${name}:`,
    change: { a, b, changePct: 100 * (ratio - 1), intervalPct, verdict },
    runs: { a: values.a.length, b: values.b.length },
    isHigherBetter,
  };
}

function checkFigure(
  figure: GatedFigure,
  { limitPct, tests, sampling, earlierChanges }: GateContext,
): GateReason[] {
  const { title, change, runs, isHigherBetter, isTail } = figure;
  const { changePct, intervalPct, verdict } = change;
  const sign = isHigherBetter ? -1 : 1;
  const isBeyond = (percent: number): boolean => !(sign * percent <= limitPct);
  const measured = `${title} ${changeText(change)}`;
  if (isBeyond(changePct) && verdict === 'worse') return [{ gate: 'fail', text: `${measured}.` }];
  if (isTail && !isBeyond(changePct)) return [];
  if (!intervalPct) {
    const text = `${measured}. With only one run on each side, the random variation is unknown. Run both sides with --repeat 3.`;
    return [{ gate: 'inconclusive', text, moreRepeats: FIRST_REPEATS }];
  }
  if (!intervalPct.some(isBeyond)) return [];

  const toLog = (percent: number): number => Math.log1p(percent / 100);
  const width = toLog(intervalPct[1]) - toLog(changePct);
  // A loss beyond the limit must be told from no change, and any other change from the limit.
  const goal = isBeyond(changePct)
    ? { width: Math.abs(toLog(changePct)), tests }
    : { width: Math.abs(toLog(sign * limitPct) - toLog(changePct)), tests: 1 };
  const moreRepeats = countMoreRuns(runs, width, goal);
  const earlierChange = figure.point && earlierChanges.get(figure.point.title);
  if (earlierChange !== undefined) {
    const text = `${measured}. ${earlierChange}`;
    return [{ gate: 'inconclusive', text, moreRepeats, hasChanged: true }];
  }
  if (sampling.averagesRepeats && Math.min(runs.a, runs.b) === 1) {
    const earlier = Math.max(runs.a, runs.b);
    if (earlier < ENOUGH_EARLIER) {
      const text = `${measured}. ${counted(earlier, 'result')} cannot show how much the point varies. Compare with at least ${ENOUGH_EARLIER}.`;
      return [{ gate: 'inconclusive', text }];
    }
    const noise = percentText(100 * Math.expm1(findDeviation(runs, width)));
    const losses = (isTail ? [changePct] : intervalPct).map((percent) => sign * percent);
    const passingLimitPct = Math.ceil(Math.max(...losses));
    const text = `${measured}. It typically varies by ${noise} between results, so it would pass only with a limit of ${grouped(passingLimitPct)}% or more.`;
    return [
      {
        gate: 'inconclusive',
        text,
        moreRepeats,
        passingLimitPct,
        isSignificantLoss: verdict === 'worse',
      },
    ];
  }
  const noun = repeatNoun(sampling);
  const expected = isBeyond(changePct) ? 'fail' : 'pass';
  const advice =
    moreRepeats > MOST_MORE_RUNS
      ? `Even ${counted(MOST_MORE_RUNS, noun)} would probably not be enough. Give each point more time or more data, stop other load, or raise the limit.`
      : `About ${counted(moreRepeats, noun)} on each side would probably be enough to show a ${expected === 'fail' ? 'failure' : 'pass'}.`;
  return [{ gate: 'inconclusive', text: `${measured}. ${advice}`, moreRepeats, expected }];
}

function checkRuns(
  { unmatched, broken }: Comparison,
  { a, b }: Readonly<Record<'a' | 'b', Side>>,
): GateReason[] {
  const isSmoke = ({ records }: Side): boolean => records.every(({ request }) => request.smoke);
  const missing = unmatched.a.length;
  // An earlier attempt does not matter where a later one has measured all that it lacked.
  const unfinished = b.records.find(
    ({ status }, index) => status !== 'completed' && (index === 0 || missing > 0),
  );
  const reasons = broken.map((title): GateReason => ({
    gate: 'fail',
    text: `Point "${title}" had I/O errors, or did no I/O.`,
    isError: true,
  }));
  if (unfinished) {
    const { id, status } = unfinished;
    const lack =
      missing > 0
        ? `, and ${sideTitle(b.name)} has no result for ${counted(missing, 'point')} of ${sideTitle(a.name)}`
        : '';
    const gate = status === 'failed' ? 'fail' : 'inconclusive';
    reasons.push({ gate, text: `The run ${id} ${STATUS_PHRASES[status]}${lack}.`, isError: true });
  }
  const ofA = new Set(a.records.map(({ id }) => id));
  const shared = b.records.filter(({ id }) => ofA.has(id)).length;
  if (shared > 0 && shared < Math.max(ofA.size, b.records.length)) {
    const text =
      'Some runs are on both sides, which can hide a loss. Give each side its own label.';
    reasons.push({ gate: 'inconclusive', text });
  }
  if (isSmoke(b) && !isSmoke(a)) {
    const text = startSentence(
      `${sideTitle(b.name)} has only smoke tests, which cannot be compared with the full runs of ${sideTitle(a.name)}.`,
    );
    reasons.push({ gate: 'inconclusive', text });
  }
  return reasons;
}
