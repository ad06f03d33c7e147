// The figures that stand after an rd or wd line.
import type { Standing } from '#results/compare/baseline';
import type { Measurement, RdResult, Section } from '#results/match';
import { metricsFor } from '#results/match';
import type { Metrics, Point, RunRecord } from '#common/record';
import type { LivePoint } from '#run/collector';
import { baselineInline } from '../baseline';
import { doubtsAbout } from '../doubts';
import { headline, headlineParts, rateUnit, sourceText, sparkline } from '../figures';
import { compact } from '#common/numberText';
import { fwdOperationTexts, operationTexts } from '../operations';
import { loopsText } from '#common/plan/valueText';

const MOST_BARS = 24;

export interface Inline {
  readonly text: string;
  readonly isStale: boolean;
  /** It has a quality warning, or its run did not measure all that it should have. */
  readonly isDoubtful: boolean;
}

export interface Share extends Measurement {
  readonly metrics: Metrics;
  readonly bounds: Point['bounds'];
}

export function rdInline(result: RdResult, standing?: Standing): Inline | undefined {
  const shares = wholeShares(result);
  const peak = peakOf(shares);
  if (!peak) return undefined;
  const doubts = doubtsAbout(shares.map(({ point }) => point)).map(({ title }) => title);
  const [figure, ...rest] =
    result.plannedPoints === 1 ? pointParts(peak) : sweepParts(peak, shares, result);
  return inline(result, peak, [
    // A narrow window cuts the end of the line off.
    doubts.length > 0 ? `⚠ ${figure} · ${doubts.join(', ')}` : (figure ?? ''),
    ...rest,
    standing ? baselineInline(standing, peak.point) : '',
  ]);
}

/** A workload shows what it did in the rd that was measured last. */
export function workloadInline(
  results: readonly RdResult[],
  section: Section,
  name: string,
): Inline | undefined {
  for (const result of latestFirst(results)) {
    const peak = peakOf(sharesOf(result, section, name));
    if (!peak) continue;
    const fwd = (peak.run ?? peak.point).parameters.fwds?.find((entry) => entry.name === name);
    const operations = fwd ? fwdOperationTexts(peak.point, fwd, peak.metrics) : [];
    const figures = operations.join(' · ') || rateText(peak);
    const prefix = result.plannedPoints > 1 ? 'peak ' : '';
    return inline(result, peak, [`${prefix}${figures} in rd=${result.rd}`]);
  }
  return undefined;
}

export function liveInline({ run, latest }: LivePoint, record: RunRecord): string {
  const state = run?.kind === 'measure' ? latest?.warmup && 'warming up' : 'formatting';
  const figures = latest ? headline(latest, run && rateUnit(run)) : 'starting';
  const parts = [loopsText(run?.loops ?? {}), figures, state, sourceText(record)];
  return `● ${parts.filter(Boolean).join(' · ')}`;
}

/** The figures of the whole of each point. */
export function wholeShares({ measurements }: RdResult): Share[] {
  return measurements.map((entry) => {
    const { metrics, bounds } = entry.point;
    return { ...entry, metrics, bounds };
  });
}

export function sharesOf({ measurements }: RdResult, section: Section, name: string): Share[] {
  return measurements.flatMap((measurement) => {
    const metrics = metricsFor(measurement, section, name);
    const bounds = metrics === measurement.point.metrics ? measurement.point.bounds : undefined;
    return metrics?.iops === undefined ? [] : [{ ...measurement, metrics, bounds }];
  });
}

/** Current results come before stale ones. */
export function latestFirst(results: readonly RdResult[]): RdResult[] {
  const isStale = ({ changes }: RdResult): number => Number(changes !== undefined);
  const isSmoke = ({ lead }: RdResult): number => Number(caveatOf(lead) !== '');
  return results.toSorted(
    (a, b) =>
      isStale(a) - isStale(b) ||
      isSmoke(a) - isSmoke(b) ||
      b.lead.record.startedAt.localeCompare(a.lead.record.startedAt),
  );
}

/** A smoke test or a point that was cut short is no peak while there are whole points. */
export function peakOf(shares: readonly Share[]): Share | undefined {
  const whole = shares.filter((share) => caveatOf(share) === '');
  return (whole.length > 0 ? whole : shares).toSorted(
    (a, b) => (b.metrics.iops ?? 0) - (a.metrics.iops ?? 0),
  )[0];
}

export function caveatOf({ standing }: Measurement): string {
  if (standing === 'smoke') return 'smoke test';
  return standing === 'partial' ? 'cut short' : '';
}

/** What tells a point from the others of its rd: its loops, and its place on a curve. */
export function pointLabel({ point, run }: Measurement): string {
  const { loops, parameters }: Pick<Point, 'loops' | 'parameters'> = run ?? point;
  const name = run?.rd ?? point.name;
  const rate = String(parameters.rd.iorate ?? parameters.rd.fwdrate);
  const step = /_\((.*)\)$/.exec(name)?.[1] ?? (rate === 'curve' ? 'max' : '');
  return `${loopsText(loops)} ${step}`.trim() || name;
}

function inline(result: RdResult, shown: Share, parts: readonly string[]): Inline {
  const { lead, changes, measurements, plannedPoints } = result;
  const isStale = changes !== undefined;
  const hasFailed = ({ record, standing }: Measurement): boolean =>
    record.status === 'failed' && standing !== 'full';
  const isDoubtful =
    measurements.length < plannedPoints ||
    measurements.some(
      (one) => hasFailed(one) || !one.point.complete || one.point.verdicts.length > 0,
    );
  const notes = [
    caveatOf(shown),
    hasFailed(shown) ? 'run failed' : '',
    sourceText(lead.record),
    isStale ? 'stale' : '',
  ];
  return { text: [...parts, ...notes].filter(Boolean).join(' · '), isStale, isDoubtful };
}

function pointParts({ point, repeats }: Share): string[] {
  const operations = operationTexts(point);
  return [
    ...headlineParts(point.metrics, rateUnit(point)),
    ...(operations.length > 1 ? operations : []),
    repeats > 1 ? `${repeats} runs` : '',
  ];
}

function sweepParts(peak: Share, shares: readonly Share[], { plannedPoints }: RdResult): string[] {
  const rates = shares.map(({ metrics }) => metrics.iops ?? 0);
  return [
    `peak ${rateText(peak)} at ${pointLabel(peak)}`,
    rates.length > 1 && rates.length <= MOST_BARS ? sparkline(rates) : '',
    rates.length < plannedPoints ? `${rates.length} of ${plannedPoints} points` : '',
  ];
}

function rateText({ point, metrics: { iops = 0 } }: Share): string {
  return `${compact(iops)} ${rateUnit(point)}`;
}
