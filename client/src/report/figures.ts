import { compact, latencyText, throughputText } from '#common/numberText';
import { UNCHOSEN_ENGINE, type Metrics, type Point, type RunRecord } from '#common/record';
import { sizeText } from '#common/words';
import { isBroken } from '#results/repeats';
import { mergeResumedRepeats } from '#results/sweep';
import { engineTitle } from '#results/tools';

export const KNEE_MEANING =
  'The knee is the point beyond which more load raises latency faster than it raises IOPS.';

export const UNCLEAR_KNEE =
  'IOPS still rise a lot beyond the point with the most IOPS for its latency. The figures may be noisy, so repeat the run or add more points.';

const BARS = '▁▂▃▄▅▆▇█';

/** "41.2k IOPS · 322 MiB/s · 0.19 ms", with whatever was measured of that. */
export function headline(metrics: Metrics, unit = 'IOPS'): string {
  return headlineParts(metrics, unit).join(' · ');
}

export function headlineParts({ iops, mibPerSec, latencyMs }: Metrics, unit: string): string[] {
  const parts = [
    iops === undefined ? undefined : `${compact(iops)} ${unit}`,
    // Operations such as getattr move no data.
    mibPerSec === undefined || (iops && !mibPerSec) ? undefined : throughputText(mibPerSec),
    latencyMs === undefined ? undefined : latencyText(latencyMs),
  ];
  return parts.filter((part) => part !== undefined);
}

/** The same for a sentence: "41.2k IOPS and 322 MiB/s, with a mean latency of 0.19 ms". */
export function figuresPhrase(metrics: Metrics, unit: string): string {
  const rates = headlineParts({ ...metrics, latencyMs: undefined }, unit).join(' and ');
  const { latencyMs } = metrics;
  const latency = latencyMs === undefined ? '' : `a mean latency of ${latencyText(latencyMs)}`;
  return [rates, latency].filter(Boolean).join(', with ');
}

/** The most IOPS of a result's sound points, each as the mean of its repeats. */
export function peakRate(chain: readonly RunRecord[]): number | undefined {
  const isValid = ({ verdicts }: Point): boolean =>
    !verdicts.some(({ code }) => code === 'invalid-run');
  const valid = chain.map((record) => ({ ...record, points: record.points.filter(isValid) }));
  const rates = mergeResumedRepeats(valid)
    .filter(({ runs }) => runs.every((run) => run.complete && !isBroken(run)))
    .flatMap(({ point }) => point.metrics.iops ?? []);
  return rates.length > 0 ? rates.reduce((a, b) => Math.max(a, b)) : undefined;
}

/** Bars from zero, so that their heights compare as the figures do. */
export function sparkline(figures: readonly number[]): string {
  const top = Math.max(...figures) || 1;
  return figures
    .map((figure) => BARS.charAt(Math.round((figure / top) * (BARS.length - 1))))
    .join('');
}

/** "fio 3.33 on lab1". */
export function measuredBy(record: RunRecord): string {
  return pointMeasuredBy(record, {});
}

/** "fio 3.33 with io_uring on lab1". */
export function pointMeasuredBy(record: RunRecord, point: Pick<Point, 'ioInterface'>): string {
  const { engine, engineVersion, target, imported } = record;
  const node = record.environment.job?.node;
  const place = node === undefined ? target : `node ${node} of ${target}`;
  if (engine === UNCHOSEN_ENGINE)
    return `the first engine that is found on ${node === undefined ? `a node of ${target}` : place}`;
  const title = engine === 'builtin' ? "BenchLens's built-in engine" : engineTitle(engine);
  const tool = engineVersion === 'unknown' ? title : `${title} ${engineVersion}`;
  // Only fio has a choice of interfaces.
  const name = point.ioInterface === 'threads' ? 'synchronous I/O' : point.ioInterface;
  const how = engine === 'fio' && name ? ` with ${name}` : '';
  return imported ? `${tool} (imported from ${imported.from})` : `${tool}${how} on ${place}`;
}

/** The same in brief, for the end of a line. */
export function sourceText({ engine, target, imported, environment }: RunRecord): string {
  if (imported) return `${engineTitle(engine)}, imported`;
  if (engine === UNCHOSEN_ENGINE) return `a job on ${target}`;
  if (environment.job) return `${engineTitle(engine)} on ${environment.job.node} of ${target}`;
  return target === 'local' ? engineTitle(engine) : `${engineTitle(engine)} on ${target}`;
}

export function ageText(then: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(then)) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ago`;
  const days = Math.floor(minutes / 1440);
  return days < 730 ? `${days} days ago` : `${Math.floor(days / 365.25)} years ago`;
}

/** What to show in place of a time, for an import whose files give only a month, or no date. */
export function impreciseDateText({ imported, startedAt }: RunRecord): string | undefined {
  if (imported?.datePrecision === 'month') return startedAt.slice(0, 7);
  return imported?.datePrecision && 'undated';
}

export function measuredAge(record: RunRecord, now: number): string {
  return impreciseDateText(record) ?? ageText(record.finishedAt ?? record.startedAt, now);
}

/** A sentence for each file that the run has left on its target. */
export function keptFileNotes({ keptFiles = [], target }: RunRecord): string[] {
  return keptFiles.map(({ path, size }) =>
    size === undefined
      ? `${path} could not be fetched, so it is still on ${target}.`
      : `${path} (${sizeText(size)}) was too large to fetch, so it is kept on ${target} and listed with the scratch data.`,
  );
}
