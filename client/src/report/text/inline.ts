// The figures that stand after the line of a run or a workload.
import { filterOrAll, groupBy } from '#common/lists';
import { compact, latencyText } from '#common/numberText';
import { loopsText } from '#common/plan/valueText';
import type { Metrics, Point, RunRecord } from '#common/record';
import { listed } from '#common/words';
import { describePoint, adapterFor, adapterForPoint, rateUnit } from '#languages';
import type { CustomResults, DefinitionRef } from '#languages/adapter';
import type { BaselineComparison } from '#results/compare/baseline';
import { shownOutcome } from '#results/compare/changeText';
import { IS_HIGHER_BETTER, SUSPECT_PCT } from '#results/compare/figures';
import type { RdResult } from '#results/match';
import type { RdAnswers } from '#results/match/answers';
import { isWhole, type Measurement } from '#results/match/measurements';
import type { LivePoint } from '#run/collector';
import { warningTitle } from '#results/quality';
import { listTrialWarnings } from '../answers';
import { findWorstOutcome, listWorst, requireShort, searchShort, steadyShort } from '../answers';
import { baselineInline } from '../baseline';
import { headline, headlineParts, sourceText, sparkline } from '../figures';
import { summarizeWarnings } from '../qualityWarnings';
import { summarizeValidation } from '../validation';

const MOST_BARS = 24;

export interface InlineText {
  /** A workload's main figure alone, for a line that also has the total. */
  readonly brief?: string;
  readonly text: string;
  /**
   * `warning`: it has a quality warning or a loss against the baseline, or its run did not measure
   * or answer all that it should have.
   * `failed`: a requirement is not met, or no rate passed a search.
   */
  readonly state: 'current' | 'warning' | 'failed' | 'stale' | 'live';
}

export function rdInline(
  result: RdResult,
  vsBaseline?: BaselineComparison,
  matched?: RdAnswers,
): InlineText | undefined {
  const answers = result.changes ? undefined : matched;
  const peak = findPeak(result.measurements);
  if (!peak) return undefined;
  const points = result.measurements.map(({ point }) => point);
  const warnings = summarizeWarnings(points);
  const saysNotSteady = answers?.steady.some(({ reached }) => !reached);
  const titles = warnings
    .filter(({ code }) => !saysNotSteady || code !== 'steady-not-reached')
    .map(({ title }) => title);
  const searched = answers && searchText(answers, rateUnit(peak.point));
  const [figure, ...rest] = searched
    ? [searched]
    : result.plannedPoints === 1
      ? pointParts(peak)
      : sweepParts(peak, result);
  const inline = buildInline(result, peak, [
    // A narrow window cuts the end of the line off.
    warnings.length > 0 ? `⚠ ${figure}` : (figure ?? ''),
    ...(answers ? listAnswerParts(answers) : []),
    titles.join(', '),
    ...rest,
    summarizeValidation(points)?.short ?? '',
    vsBaseline ? baselineInline(vsBaseline, peak.point) : '',
  ]);
  const isLoss = inline.state === 'current' && vsBaseline && hasLoss(vsBaseline);
  return withOutcome(isLoss ? { ...inline, state: 'warning' } : inline, answers);
}

/** A significant loss, or an inconclusive one that is larger than ordinary noise. */
function hasLoss(vsBaseline: BaselineComparison): boolean {
  if (vsBaseline.isBaseline) return false;
  return [...vsBaseline.points.values()].some(({ verdict, figure, change }) => {
    const outcome = shownOutcome(verdict, change);
    const lossPct = IS_HIGHER_BETTER[figure] ? -change.changePct : change.changePct;
    return outcome === 'cannot-tell'
      ? lossPct > SUSPECT_PCT
      : outcome === 'worse' || outcome === 'mixed';
  });
}

/** For an rd without a result: a preparation, or a search in which no rate passed. */
export function answersInline(answers: RdAnswers, unit: string): InlineText | undefined {
  const { record, prepared } = answers;
  if (!record) return undefined;
  const last = prepared.at(-1);
  if (!last) {
    const warnings = answers.search.flatMap((answer) => listTrialWarnings(answer, record.points));
    const titles = [...new Set(warnings.map(warningTitle))].join(', ');
    const parts = [searchText(answers, unit), titles && `⚠ ${titles}`, sourceText(record)];
    const text = parts.filter(Boolean).join(' · ');
    return withOutcome({ text, state: 'current' }, answers);
  }
  const warnings = summarizeWarnings(prepared).map(({ title }) => `⚠ ${title}`);
  const isCutShort = prepared.some(({ complete }) => !complete);
  const parts = [
    ...warnings,
    ...headlineParts(last.metrics, unit).slice(0, 2),
    'preparation',
    isCutShort && 'cut short',
    record.request.smoke && 'smoke test',
    sourceText(record),
  ];
  const state = isCutShort || warnings.length > 0 ? 'warning' : 'current';
  return { text: parts.filter(Boolean).join(' · '), state };
}

/** Nothing counts as passed while a directive, as it is written now, lacks its answer. */
export function listAnswerParts({ require, steady, isIncomplete }: RdAnswers): string[] {
  const isShown = !isIncomplete || listWorst(require)[0]?.status === 'fail';
  return [
    isShown ? requireShort(require) : '',
    steadyShort(steady),
    isIncomplete ? '? not answered yet: run again' : '',
  ].filter(Boolean);
}

export function withOutcome(inline: InlineText, answers: RdAnswers | undefined): InlineText {
  if (!answers || inline.state === 'stale') return inline;
  const { require, steady, search, isIncomplete } = answers;
  const outcome = findWorstOutcome([...require, ...steady, ...search]);
  if (outcome === 'bad') return { ...inline, state: 'failed' };
  return outcome === 'doubtful' || isIncomplete ? { ...inline, state: 'warning' } : inline;
}

/** Of several points, the one with the highest rate. Of a point's repeats, the lowest counts. */
function searchText({ search }: RdAnswers, unit: string): string {
  const rising = search.toSorted((a, b) => (a.iops ?? 0) - (b.iops ?? 0));
  const points = [...groupBy(rising, ({ loops }) => loopsText(loops)).values()];
  const [best, ...repeats] = points.at(-1) ?? [];
  if (!best) return '';
  const failed = points.filter(([lowest]) => lowest?.iops === undefined).length;
  const rest = failed > 0 ? `, ${failed} without a rate` : '';
  const isBest = points.length > 1 && best.iops !== undefined;
  return [
    searchShort(best, unit) + (isBest ? ` at ${loopsText(best.loops)}` : ''),
    isBest && `best of ${points.length} points${rest}`,
    repeats.length > 0 && `lowest of ${repeats.length + 1} runs`,
  ]
    .filter(Boolean)
    .join(' · ');
}

/** A workload shows what it did in the rd that was measured last. */
export function workloadInline(
  results: readonly RdResult[],
  definition: DefinitionRef,
): InlineText | undefined {
  for (const result of latestFirst(results)) {
    const peak = findPeak(narrowTo(result, definition));
    if (!peak) continue;
    const { workloads } = describePoint(peak.run ?? peak.point);
    const own = workloads.find(({ name }) => name === definition.name)?.operations ?? [];
    const figures = workloadOperationTexts(peak.point, own).join(' · ');
    const prefix = result.plannedPoints > 1 ? 'peak ' : '';
    const { definitionTitle, figureLabels } = adapterForPoint(peak.point);
    if (figureLabels) {
      const [first, ...rest] = headlineParts(peak.point.metrics, rateUnit(peak.point));
      const brief = `${figureLabels.own}: ${prefix}${first}`;
      return { ...buildInline(result, peak, [brief, ...rest]), brief };
    }
    const run = definitionTitle(result.rd);
    return buildInline(result, peak, [`${prefix}${figures || rateText(peak)} in ${run}`]);
  }
  return undefined;
}

export function liveInline(live: LivePoint, record: RunRecord): InlineText {
  const parts = [...liveParts(live, adapterFor(record).customResults), sourceText(record)];
  return { text: `● ${parts.filter(Boolean).join(' · ')}`, state: 'live' };
}

function liveParts(
  { run, latest, step }: LivePoint,
  custom?: CustomResults,
): (string | undefined)[] {
  if (custom) {
    const figure = run && latest && custom.figureText({ name: run.rd, metrics: latest });
    return [figure ? `${run.rd} ${figure}` : (step ?? run?.rd)];
  }
  const state = run?.kind === 'measure' ? latest?.warmup && 'warming up' : 'formatting';
  const figures = latest ? headline(latest, run && rateUnit(run)) : (step ?? 'starting');
  const round = run?.round === undefined ? '' : `round ${run.round}`;
  return [run?.isTrial ? 'trial' : round, loopsText(run?.loops ?? {}), figures, state];
}

/** "figures of rd=before", where only other definitions with the same settings have run. */
export function originText(measurements: readonly Measurement[]): string {
  const origins = measurements.flatMap(({ origin }) => origin ?? []);
  if (origins.length === 0) return '';
  const some = origins.length < measurements.length ? 'some ' : '';
  return `${some}figures of ${listed([...new Set(origins)], 'and', 2)}`;
}

/** A result's measurements, with one workload's or storage's figures in place of the point's. */
export function narrowTo({ measurements }: RdResult, definition: DefinitionRef): Measurement[] {
  return measurements.flatMap((measurement) => {
    const { point, run } = measurement;
    const { parameters } = run ?? point;
    const metrics = adapterForPoint(point).findDefinitionMetrics?.(point, parameters, definition);
    if (metrics?.iops === undefined) return [];
    const { bounds, histogram }: Partial<Point> = metrics === point.metrics ? point : {};
    return { ...measurement, point: { ...point, metrics, bounds, histogram } };
  });
}

/** Current results come before stale ones. */
export function latestFirst(results: readonly RdResult[]): RdResult[] {
  const isStale = ({ changes }: RdResult): number => Number(changes !== undefined);
  const isSmoke = ({ lead }: RdResult): number => Number(!isWhole(lead));
  const isBorrowed = ({ measurements }: RdResult): number =>
    Number(measurements.every(({ origin }) => origin));
  return results.toSorted(
    (a, b) =>
      isStale(a) - isStale(b) ||
      isSmoke(a) - isSmoke(b) ||
      isBorrowed(a) - isBorrowed(b) ||
      b.lead.record.startedAt.localeCompare(a.lead.record.startedAt),
  );
}

/** A smoke test or a point that was cut short is the peak only if no point is complete. */
export function findPeak(measurements: readonly Measurement[]): Measurement | undefined {
  return filterOrAll(measurements, isWhole).toSorted(
    (a, b) => (b.point.metrics.iops ?? 0) - (a.point.metrics.iops ?? 0),
  )[0];
}

export function incompleteText({ completeness }: Measurement): string {
  if (completeness === 'smoke') return 'smoke test';
  return completeness === 'partial' ? 'cut short' : '';
}

/** What tells a point from the others of its rd: its loops, and its place on a curve. */
export function pointLabel({ point, run }: Measurement): string {
  const { loops, parameters }: Pick<Point, 'loops' | 'parameters'> = run ?? point;
  const name = run?.rd ?? point.name;
  const { rate } = describePoint({ parameters });
  const step =
    /_\((.*)\)$/.exec(name)?.[1] ?? (rate?.kind === 'max' && rate.isCurveTop ? 'max' : '');
  return `${loopsText(loops)} ${step}`.trim() || name;
}

function buildInline(result: RdResult, shown: Measurement, parts: readonly string[]): InlineText {
  const { lead, changes, measurements, plannedPoints } = result;
  const isStale = changes !== undefined;
  const hasFailed = ({ record, completeness }: Measurement): boolean =>
    record.status === 'failed' && completeness !== 'full';
  const hasWarning =
    measurements.length < plannedPoints ||
    measurements.some(
      (one) => hasFailed(one) || !one.point.complete || one.point.verdicts.length > 0,
    );
  const notes = [
    incompleteText(shown),
    hasFailed(shown) ? 'run failed' : '',
    originText(measurements),
    sourceText(lead.record),
    isStale ? 'stale' : '',
  ];
  const validation = summarizeValidation(measurements.map(({ point }) => point));
  const text = [...(validation?.isCorrupt ? [`⚠ ${validation.short}`] : parts), ...notes]
    .filter(Boolean)
    .join(' · ');
  return { text, state: isStale ? 'stale' : hasWarning ? 'warning' : 'current' };
}

function pointParts({ point, repeats }: Measurement): string[] {
  const operations = operationTexts(point);
  return [
    ...headlineParts(point.metrics, rateUnit(point)),
    ...(operations.length > 1 ? operations : []),
    repeats > 1 ? `${repeats} runs` : '',
  ];
}

function sweepParts(peak: Measurement, { measurements, plannedPoints }: RdResult): string[] {
  const rates = measurements.flatMap(({ point }) =>
    point.complete ? (point.metrics.iops ?? 0) : [],
  );
  return [
    `peak ${rateText(peak)} at ${pointLabel(peak)}`,
    rates.length > 1 && rates.length <= MOST_BARS ? sparkline(rates) : '',
    rates.length < plannedPoints ? `${rates.length} of ${plannedPoints} points` : '',
  ];
}

function rateText({ point }: Measurement): string {
  return `${compact(point.metrics.iops ?? 0)} ${rateUnit(point)}`;
}

/** "read 1.2k/s 0.05 ms", for each operation that the run asked for. */
function operationTexts(point: Point): string[] {
  const asked = new Set(listAsked(point));
  return Object.entries(point.operations ?? {})
    .filter(([name, { iops }]) => iops && (asked.has(name) || asked.size === 0))
    .map(([name, metrics]) => operationText(name, metrics));
}

/** The same for one workload, whose operations are `own`, as far as they can be told apart. */
function workloadOperationTexts(point: Point, own: readonly string[]): string[] {
  if (own.length === 1) return own.map((name) => operationText(name, point.metrics));
  const all = listAsked(point);
  return own.flatMap((name) => {
    const isOnlyOne = all.indexOf(name) === all.lastIndexOf(name);
    const metrics = isOnlyOne ? point.operations?.[name] : splitReadsAndWrites(point, name, own);
    return metrics?.iops === undefined ? [] : [operationText(name, metrics)];
  });
}

function listAsked(point: Point): string[] {
  return describePoint(point).workloads.flatMap(({ operations = [] }) => operations);
}

/** A workload that only reads and writes has the share and the latency of each among its figures. */
function splitReadsAndWrites(
  { metrics }: Point,
  name: string,
  own: readonly string[],
): Metrics | undefined {
  const { iops, readPct, readLatencyMs, writeLatencyMs } = metrics;
  const onlyTransfers = own.every((other) => other === 'read' || other === 'write');
  if (!onlyTransfers || iops === undefined || readPct === undefined) return undefined;
  return name === 'read'
    ? { iops: (iops * readPct) / 100, latencyMs: readLatencyMs }
    : { iops: iops * (1 - readPct / 100), latencyMs: writeLatencyMs };
}

function operationText(name: string, { iops = 0, latencyMs }: Metrics): string {
  const rate = `${name} ${compact(iops)}/s`;
  return latencyMs === undefined ? rate : `${rate} ${latencyText(latencyMs)}`;
}
