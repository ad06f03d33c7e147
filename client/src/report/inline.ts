// The figures that stand after an rd or wd line.
import type { Measurement, RdResult, Section } from '../results/match';
import { metricsFor } from '../results/match';
import type { Metrics, Point, RunRecord } from '../results/record';
import type { Live } from '../run/collector';
import { compact, headline, sourceText, sparkline } from './figures';
import { loopsText } from './values';

const MOST_BARS = 24;

export interface Inline {
  readonly text: string;
  readonly isStale: boolean;
}

export interface Share extends Measurement {
  readonly metrics: Metrics;
}

export function rdInline(result: RdResult): Inline {
  const { measurements, plannedPoints } = result;
  const shares = measurements.map((entry) => ({ ...entry, metrics: entry.point.metrics }));
  const peak = peakOf(shares);
  if (!peak || plannedPoints === 1) return inline(result, peak, [headline(peak?.metrics ?? {})]);
  const rates = shares.map(({ metrics }) => metrics.iops ?? 0);
  return inline(result, peak, [
    `peak ${rateText(peak.metrics)} at ${pointLabel(peak)}`,
    rates.length > 1 && rates.length <= MOST_BARS ? sparkline(rates) : '',
    rates.length < plannedPoints ? `${rates.length} of ${plannedPoints} points` : '',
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
    const prefix = result.plannedPoints > 1 ? 'peak ' : '';
    return inline(result, peak, [`${prefix}${rateText(peak.metrics)} in rd=${result.rd}`]);
  }
  return undefined;
}

export function liveInline({ run, latest }: Live, record: RunRecord): string {
  const state = run?.kind === 'measure' ? latest?.warmup && 'warming up' : 'formatting';
  const figures = latest ? headline(latest) : 'starting';
  const parts = [loopsText(run?.loops ?? {}), figures, state, sourceText(record)];
  return `● ${parts.filter(Boolean).join(' · ')}`;
}

export function sharesOf({ measurements }: RdResult, section: Section, name: string): Share[] {
  return measurements.flatMap((measurement) => {
    const metrics = metricsFor(measurement, section, name);
    return metrics?.iops === undefined ? [] : [{ ...measurement, metrics }];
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
  const rate = String(parameters.rd.iorate ?? parameters.rd['fwdrate']);
  const step = /_\((.*)\)$/.exec(name)?.[1] ?? (rate === 'curve' ? 'max' : '');
  return `${loopsText(loops)} ${step}`.trim() || name;
}

function inline({ lead, changes }: RdResult, shown: Share | undefined, parts: string[]): Inline {
  const isStale = changes !== undefined;
  const notes = [caveatOf(shown ?? lead), sourceText(lead.record), isStale ? 'stale' : ''];
  return { text: [...parts, ...notes].filter(Boolean).join(' · '), isStale };
}

function rateText({ iops = 0 }: Metrics): string {
  return `${compact(iops)} IOPS`;
}
