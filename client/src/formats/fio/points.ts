// The jobs of a phase run together, as the workloads of an rd do. So each phase is one point.
import { groupBy } from '#common/lists';
import type { Parameters, Settings } from '#common/plan';
import type { Metrics, Point, QualityWarning } from '#common/record';
import { bareParameters, barePoint } from '#common/record/point';
import { durationText, shortened } from '#common/words';
import type { FioJob, FioOptions, FioReport } from './documents';
import { computeFigures, computeSyncMetrics } from './figures';
import {
  toDefinitions,
  isCached,
  isRateLimited,
  toKnownSettings,
  listsOptions,
  mergeOptions,
  parseSeconds,
  pickLoadOptions,
} from './parameters';
import { hasSeveralSections, isStaggered, namesOf, type FioPhase } from './phases';

const CACHED: QualityWarning = {
  code: 'page-cache',
  message: 'The job did not use direct I/O, so it may have measured the page cache.',
  remedy: 'Run it with direct=1.',
};

const STAGGERED: QualityWarning = {
  code: 'staggered-jobs',
  message:
    "With group_reporting, fio added up jobs that did not start together. fio's own rates are therefore too high. The rates here are calculated over the longest time that the jobs can have taken.",
  remedy: 'Run it without group_reporting, or put stonewall between the steps.',
};

/** A job section, with the clones that `numjobs` makes of it. */
interface JobSection {
  readonly name: string;
  readonly job: FioJob;
  readonly clones: number;
  /** Those that are known to hold for it. */
  readonly options: FioOptions;
  readonly hasAllOptions: boolean;
  readonly metrics: Metrics;
}

/** `wasStopped` says that fio is known not to have come to its end. */
export function buildPoint(phase: FioPhase, report: FioReport, wasStopped: boolean): Point {
  const { jobs, seconds, isPass } = phase;
  const workloads = listWorkloads(jobs, report);
  const hosts = groupBy(jobs, ({ hostname, port }) => hostname && `${hostname}:${port}`);
  const hds = [...hosts.keys()].flatMap((name) => (name ? [{ name }] : []));
  const figures = computeFigures(jobs, seconds);
  const sync = computeSyncMetrics(jobs, seconds);
  const name = shortened(namesOf(jobs).join('+'));
  const readsBack = workloads.some(({ options, metrics }) => isVerifying(options, metrics));
  const general = {
    ...pickLoadOptions(mergeOptions(report.ambiguous)),
    ...(readsBack && { validate: 'yes' }),
  };
  const parameters = {
    ...(workloads.every(({ hasAllOptions }) => hasAllOptions)
      ? fullParameters(workloads, sync !== undefined)
      : bareParameters(knownSettings(name, workloads, report))),
    ...(hds.length > 0 && { hds }),
    ...(Object.keys(general).length > 0 && { general }),
  };
  const elapsed = longest(workloads, 'runtime');
  const { elapsedSec = 0 } = figures.metrics;
  const isSteady = jobs.some(({ steadystate }) => steadystate?.attained);
  const isShort = elapsed !== undefined && elapsedSec < 0.95 * elapsed && !isSteady;
  const hasEnded = !wasStopped || (elapsed !== undefined && !isShort);
  const metricsOf = (host: string): Metrics => computeFigures(hosts.get(host) ?? []).metrics;
  const wasCached = workloads.some(
    ({ options, hasAllOptions, metrics }) => hasAllOptions && isCached(options, metrics),
  );
  const wasStaggered = jobs.some((job) => isStaggered(job, report.global));
  return {
    ...barePoint(name, parameters),
    complete: hasEnded && elapsedSec > 0 && jobs.every(({ error }) => error === 0),
    ...figures,
    workloads: Object.fromEntries(workloads.map((workload) => [workload.name, workload.metrics])),
    ...(sync && { operations: { sync } }),
    ...(wasStaggered && { reported: computeFigures(jobs).metrics }),
    ...(hds.length > 0 && {
      hosts: Object.fromEntries(hds.map((hd) => [hd.name, metricsOf(hd.name)])),
    }),
    verdicts: [
      ...(wasStaggered ? [STAGGERED] : []),
      ...(wasCached ? [CACHED] : []),
      ...(isShort && !isPass && elapsedSec > 0 ? [endedEarly(elapsedSec, elapsed)] : []),
    ],
  };
}

function listWorkloads(jobs: readonly FioJob[], report: FioReport): JobSection[] {
  const sections = groupBy(jobs, (job) => JSON.stringify([job.jobname, job['job options']]));
  const names = new Set<string>();
  const isListed = listsOptions(report);
  // The size of the I/Os can be told from the figures.
  const ambiguous = Object.keys(pickLoadOptions(mergeOptions(report.ambiguous))).filter(
    (key) => key !== 'bs',
  );
  return [...sections.values()].flatMap((same, index) => {
    const [job] = same;
    if (!job) return [];
    const name = names.has(job.jobname) ? `${job.jobname} (${index + 1})` : job.jobname;
    names.add(name);
    const isOne = !hasSeveralSections(job, report.global);
    const options = isOne || report.isText ? mergeOptions(report.global, job['job options']) : {};
    const hasAllOptions = isListed && isOne && ambiguous.every((key) => key in options);
    const { metrics } = computeFigures(same);
    return { name, job, clones: same.length, options, hasAllOptions, metrics };
  });
}

/** A job that waits for syncs does not keep its queue full, so it has no `iorate=max`. */
function fullParameters(workloads: readonly JobSection[], hasSyncs: boolean): Parameters {
  const all = workloads.map(({ name, options, metrics }) => toDefinitions(name, options, metrics));
  const isLimited = workloads.some(({ options }) => isRateLimited(options));
  return {
    rd: {
      elapsed: longest(workloads, 'runtime'),
      interval: 1,
      warmup: longest(workloads, 'ramp_time') ?? 0,
      ...(isLimited ? { iorate: 'limited' } : !hasSyncs && { iorate: 'max' }),
    },
    wds: all.map(({ wd }) => wd),
    sds: all.map(({ sd }) => sd),
  };
}

/** Where the pattern is unknown, the name has to tell the workload from others. */
function knownSettings(
  name: string,
  workloads: readonly JobSection[],
  report: FioReport,
): Settings {
  const each = workloads.map(({ job, clones, options, metrics }): Settings => {
    const listed = Object.entries(pickLoadOptions(mergeOptions(report.global, job['job options'])));
    if (!report.isText && hasSeveralSections(job, report.global)) {
      return { lastJob: listed.map((option) => option.join('=')).join(' ') };
    }
    return {
      ...(job.latency_depth && { iodepth: String(job.latency_depth) }),
      ...toKnownSettings(options, metrics),
      ...(clones > 1 && { entries: clones }),
    };
  });
  const settings = each.flatMap((own, index) =>
    Object.entries(own).map(
      ([key, value]) => [each.length > 1 ? `${key} (job ${index + 1})` : key, value] as const,
    ),
  );
  return { ...(each.some(({ rw }) => !rw) && { run: name }), ...Object.fromEntries(settings) };
}

/** Its reads include those that check its writes, so its mix is not the one that it asked for. */
function isVerifying({ verify }: FioOptions, { readPct = 0 }: Metrics): boolean {
  return verify !== undefined && readPct > 0 && readPct < 100;
}

function longest(workloads: readonly JobSection[], key: string): number | undefined {
  return Math.max(...workloads.map(({ options }) => parseSeconds(options[key]) ?? 0)) || undefined;
}

function endedEarly(seconds: number, runtime: number): QualityWarning {
  const ran = `The job ran for ${durationText(seconds)} of its runtime of ${durationText(runtime)}`;
  return {
    code: 'ended-early',
    message: `${ran}: it was stopped, or it finished its I/O early.`,
    remedy: 'Add time_based to make the job run for the whole runtime.',
  };
}
