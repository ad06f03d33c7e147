// With `--status-interval`, one run prints a document again and again, with all counts so far.
import { getSystemErrorMap } from 'node:util';
import type { IntervalMetrics, Point, Problem } from '#common/record';
import type { ImportedRun } from '../importer';
import { rounded } from '#common/record/counts';
import type { FioJob, FioReport } from './documents';
import { sumJobs } from './figures';
import { describeUnknowns, findPhases } from './phases';
import { buildPoint } from './points';

const COMPLETION_NOTE =
  "fio's percentiles are of the completion latency, unless the job had lat_percentiles=1.";

/** Where a phase stood when a document was printed. */
interface Snapshot {
  readonly seconds: number;
  readonly bytes: number;
}

export class FioRun {
  readonly #marks = new Map<string, Snapshot[]>();
  #latest: FioReport;
  wasStopped = false;

  constructor(first: FioReport) {
    this.#latest = first;
    this.take(first);
  }

  isContinuedBy(report: FioReport): boolean {
    if (report.isText) return false;
    const names = ({ jobs }: FioReport): string => jobs.map(({ jobname }) => jobname).join();
    const sinceMs = (report.timeMs ?? NaN) - (this.#latest.timeMs ?? NaN);
    if (names(report) !== names(this.#latest) || !(sinceMs >= 0)) return false;
    // It tells of a start before the latest document, though fio rounds its age up to seconds.
    const age = report.jobs.reduce((most, { elapsed = 0 }) => Math.max(most, elapsed), 0);
    if (sinceMs < 1000 * age - 950) return true;
    // Early in a run that age is too coarse, but there the jobs' times grow with the clock.
    const grownMs = 1000 * (sumJobs(report.jobs).seconds - sumJobs(this.#latest.jobs).seconds);
    return grownMs > 0 && Math.abs(grownMs - sinceMs) < 200;
  }

  take(report: FioReport): void {
    this.#latest = report;
    for (const { key, jobs, seconds } of findPhases(report)) {
      const { counts } = sumJobs(jobs);
      const earlier = this.#marks.get(key) ?? [];
      const last = earlier.at(-1) ?? { seconds: 0, bytes: 0 };
      // At the end of the ramp time, the counts begin again.
      const marks = seconds < last.seconds || counts.bytes < last.bytes ? [] : earlier;
      if (seconds > (marks.at(-1)?.seconds ?? 0)) marks.push({ seconds, bytes: counts.bytes });
      this.#marks.set(key, marks);
    }
  }

  get imported(): Omit<ImportedRun, 'sources'> {
    const report = this.#latest;
    const phases = findPhases(report);
    const all = phases.map((phase) => {
      const point = buildPoint(phase, report, this.wasStopped);
      return { ...point, intervals: buildIntervals(this.#marks.get(phase.key) ?? [], point) };
    });
    const points = all.filter(({ metrics }) => metrics.iops !== undefined);
    const problems = listErrors(report);
    const { timeMs, jobs } = report;
    const ageSec = jobs[0]?.elapsed ?? phases.reduce((sum, { seconds }) => sum + seconds, 0);
    const hasPercentiles = points.some(({ metrics, bounds }) => metrics.latencyP99Ms ?? bounds);
    return {
      ...decideStatus(problems, this.wasStopped, points.length > 0),
      engine: 'fio',
      engineVersion: report.version,
      ...(timeMs && {
        startedAt: new Date(Math.max(0, timeMs - ageSec * 1000)).toISOString(),
        finishedAt: new Date(timeMs).toISOString(),
      }),
      plannedPoints: all.length,
      points,
      approximations: hasPercentiles ? [COMPLETION_NOTE] : [],
      warnings: describeUnknowns(report, phases),
      identity: JSON.stringify(['fio', timeMs, this.wasStopped, jobs.map(pickIdentity)]),
    };
  }
}

/** Records have their ids from these fields, so the list must never change. */
function pickIdentity(job: FioJob): object {
  const { jobname, groupid, error, elapsed, read, write, trim, mixed, hostname, port } = job;
  const head = { jobname, groupid, error, elapsed, 'job options': job['job options'] };
  return { ...head, read, write, trim, mixed, hostname, port };
}

/** A running fio counts its I/Os later than its bytes and its time, so the bytes tell both rates. */
function buildIntervals(marks: readonly Snapshot[], { metrics }: Point): IntervalMetrics[] {
  const { ios = 0, bytes = 0 } = metrics;
  if (marks.length < 2 || bytes === 0) return [];
  const stretches = marks.map((mark, index) => ({
    seconds: mark.seconds - (marks[index - 1]?.seconds ?? 0),
    bytes: mark.bytes - (marks[index - 1]?.bytes ?? 0),
  }));
  // The closing document can follow the one before it at once.
  return stretches
    .filter(({ seconds }) => seconds >= 0.25)
    .map((stretch) => ({
      iops: rounded((stretch.bytes * (ios / bytes)) / stretch.seconds),
      mibPerSec: rounded(stretch.bytes / 1024 ** 2 / stretch.seconds),
      elapsedSec: rounded(stretch.seconds),
    }));
}

function listErrors({ jobs }: FioReport): Problem[] {
  const messages = jobs
    .filter(({ error }) => error !== 0)
    .map(({ jobname, error }) => {
      const meaning = getSystemErrorMap().get(-error)?.[1];
      // Only the first numbers mean the same on every system.
      const shown = meaning && error <= 34 ? ` (${meaning})` : '';
      return `fio's job ${jobname} ended with error ${error}${shown}.`;
    });
  return [...new Set(messages)].map((message) => ({ code: 'fio-error', message }));
}

function decideStatus(
  errors: Problem[],
  wasStopped: boolean,
  hasFigures: boolean,
): Pick<ImportedRun, 'status' | 'problems'> {
  if (errors.length > 0) return { status: 'failed', problems: errors };
  if (wasStopped) {
    const message = 'fio was stopped, or its output is cut short after these figures.';
    return { status: 'interrupted', problems: [{ code: 'interrupted', message }] };
  }
  if (hasFigures) return { status: 'completed', problems: [] };
  return { status: 'failed', problems: [{ code: 'fio-error', message: 'No job did any I/O.' }] };
}
