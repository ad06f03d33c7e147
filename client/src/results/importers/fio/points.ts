// A group of fio's jobs runs together, as the workloads of an rd do. So each group is one point.
import { groupedBy } from '../../../../../server/src/common/lists';
import { durationText, shortened } from '../../../../../server/src/common/words';
import { barePoint } from '../../point';
import type { Metrics, Point, Verdict } from '../../record';
import type { FioJob, Options, Report } from './documents';
import { figuresOf } from './figures';
import { definitionsOf, isCached, isPaced, merged, secondsIn, shapingOf } from './parameters';

const CACHED: Verdict = {
  code: 'page-cache',
  message: 'The job had no direct I/O, so it may have measured the page cache.',
  remedy: 'Run it with direct=1.',
};

export function groupsOf({ jobs }: Report): Map<number, FioJob[]> {
  return groupedBy(jobs, ({ groupid }) => groupid);
}

/** `wasStopped` says that fio is known not to have come to its end. */
export function pointOf(jobs: readonly FioJob[], report: Report, wasStopped: boolean): Point {
  const workloads = workloadsOf(jobs, report);
  const hosts = groupedBy(jobs, ({ hostname, port }) => hostname && `${hostname}:${port}`);
  const hds = [...hosts.keys()].flatMap((name) => (name ? [{ name }] : []));
  const longest = (key: string): number | undefined =>
    Math.max(...workloads.map(({ options }) => secondsIn(options[key]) ?? 0)) || undefined;
  const elapsed = longest('runtime');
  const unsure = shapingOf(merged(report.unsure));
  const iorate = workloads.some(({ options }) => isPaced(options)) ? 'limited' : 'max';
  const parameters = {
    rd: { elapsed, interval: 1, warmup: longest('ramp_time') ?? 0, iorate },
    wds: workloads.map(({ wd }) => wd),
    sds: workloads.map(({ sd }) => sd),
    ...(hds.length > 0 && { hds }),
    ...(Object.keys(unsure).length > 0 && { general: unsure }),
  };
  const figures = figuresOf(jobs);
  const { elapsedSec = 0 } = figures.metrics;
  const isShort = elapsed !== undefined && elapsedSec < 0.95 * elapsed;
  const hasEnded = !wasStopped || (elapsed !== undefined && !isShort);
  const name = shortened([...new Set(jobs.map(({ jobname }) => jobname))].join('+'));
  const metricsOf = (host: string): Metrics => figuresOf(hosts.get(host) ?? []).metrics;
  return {
    ...barePoint(name, parameters),
    complete: hasEnded && elapsedSec > 0 && jobs.every(({ error }) => error === 0),
    ...figures,
    workloads: Object.fromEntries(workloads.map(({ wd, metrics }) => [wd.name, metrics])),
    ...(hds.length > 0 && {
      hosts: Object.fromEntries(hds.map((hd) => [hd.name, metricsOf(hd.name)])),
    }),
    verdicts: [
      ...(workloads.some(({ options }) => isCached(merged(report.unsure, options)))
        ? [CACHED]
        : []),
      ...(isShort && elapsedSec > 0 ? [endedEarly(elapsedSec, elapsed)] : []),
    ],
  };
}

type Workload = ReturnType<typeof definitionsOf> & { options: Options; metrics: Metrics };

/** The clones that `numjobs` makes are one workload. */
function workloadsOf(jobs: readonly FioJob[], { global }: Report): Workload[] {
  const clones = groupedBy(jobs, (job) => JSON.stringify([job.jobname, job['job options']]));
  const names = new Set<string>();
  return [...clones.values()].map((same, index) => {
    const { jobname = '', 'job options': own } = same[0] ?? {};
    const name = names.has(jobname) ? `${jobname} (${index + 1})` : jobname;
    names.add(name);
    const options = merged(global, own);
    const { metrics } = figuresOf(same);
    return { ...definitionsOf(name, options, metrics), options, metrics };
  });
}

function endedEarly(seconds: number, runtime: number): Verdict {
  const ran = `The job ran for ${durationText(seconds)} of its runtime of ${durationText(runtime)}`;
  return {
    code: 'ended-early',
    message: `${ran}: it was stopped, or had done its work.`,
    remedy: 'With time_based, it goes on for the whole runtime.',
  };
}
