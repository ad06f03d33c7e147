// Splits fio's output into runs, and gives each its points.
import { getSystemErrorMap } from 'node:util';
import { sumBy } from '#common/lists';
import type { IntervalMetrics, Point, Problem } from '#common/record';
import { rounded } from '#common/record/counts';
import { readEach, decideStatus, type Importer, type ParsedRun } from '../importer';
import {
  LARGEST_DOCUMENT_MIB,
  VERSION_KEY,
  readJsonItems,
  type OutputItem,
  type FioJob,
  type FioReport,
} from './documents';
import { sumJobs } from './figures';
import { describeUnknowns, findPhases } from './phases';
import { buildPoint } from './points';
import { readTextItems } from './text';

/** How fio introduces a job, in its text and before the document of a client. */
const TEXT = /: \(g=\d+\): rw=\w+, bs=|: \(groupid=\d+, jobs=\d+\): err=/;

const NO_FIGURES =
  "is fio's output, but has no figures: it is cut short, or no job did any I/O. Look in it for an error from fio.";
const TOO_LARGE = `has a JSON document of more than ${LARGEST_DOCUMENT_MIB} MiB, which is too large to import. Run fio with group_reporting, or with json instead of json+.`;

const STOPPED = 'fio was stopped, or its output is cut short after these figures.';
const NO_IO = { code: 'fio-error', message: 'No job did any I/O.' };
const COMPLETION_NOTE =
  "fio's percentiles are of the completion latency, unless the job had lat_percentiles=1. They leave out the time to submit an I/O.";

export const fioImporter: Importer = {
  title: "fio's JSON or normal output",
  async read(sources) {
    const results = await readEach(sources, async (source) => {
      const { head } = source;
      if (!head.includes(VERSION_KEY) && !TEXT.test(head)) return [];
      // Where a file has both forms, the JSON tells more.
      return (
        (await readRuns(readJsonItems(source))) ??
        (await readRuns(readTextItems(source))) ??
        NO_FIGURES
      );
    });
    return results.map((result) =>
      'reason' in result ? { ...result, isFinal: result.reason === TOO_LARGE } : result,
    );
  },
};

async function readRuns(
  items: AsyncIterable<OutputItem>,
): Promise<ParsedRun[] | string | undefined> {
  const results: ParsedRun[] = [];
  let run: FioRun | undefined;
  let hasSignal = false;
  let isBroken = false;
  for await (const item of items) {
    if (item.kind === 'too-large') return TOO_LARGE;
    hasSignal ||= item.kind === 'signal';
    isBroken ||= item.kind === 'broken';
    if (item.kind !== 'report') continue;
    if (!run?.isContinuedBy(item.report)) {
      if (run) results.push(run.finish(isBroken));
      run = new FioRun(item.report);
    }
    run.take(item.report);
    run.wasStopped ||= hasSignal;
    [hasSignal, isBroken] = [false, false];
  }
  if (run) results.push(run.finish(hasSignal || isBroken));
  if (results.length > 0) return results;
  return isBroken
    ? "is cut short or damaged: fio's JSON in it is incomplete. Copy the whole file again, or run fio again."
    : undefined;
}

/** A phase's totals when a document was printed. */
interface Snapshot {
  readonly seconds: number;
  readonly bytes: number;
}

/** With `--status-interval`, one run prints a document again and again, with all counts so far. */
class FioRun {
  readonly #snapshots = new Map<string, Snapshot[]>();
  #latest: FioReport;
  wasStopped = false;

  constructor(first: FioReport) {
    this.#latest = first;
  }

  isContinuedBy(report: FioReport): boolean {
    if (report.isText) return false;
    const names = ({ jobs }: FioReport): string => jobs.map(({ jobname }) => jobname).join();
    const sinceMs = (report.timeMs ?? NaN) - (this.#latest.timeMs ?? NaN);
    if (names(report) !== names(this.#latest) || !(sinceMs >= 0)) return false;
    // It shows a start before the latest document, though fio rounds its age up to seconds.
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
      const earlier = this.#snapshots.get(key) ?? [];
      const last = earlier.at(-1) ?? { seconds: 0, bytes: 0 };
      // At the end of the ramp time, the counts begin again.
      const snapshots = seconds < last.seconds || counts.bytes < last.bytes ? [] : earlier;
      if (seconds > (snapshots.at(-1)?.seconds ?? 0))
        snapshots.push({ seconds, bytes: counts.bytes });
      this.#snapshots.set(key, snapshots);
    }
  }

  finish(isCutShort: boolean): ParsedRun {
    this.wasStopped ||= isCutShort;
    const report = this.#latest;
    const phases = findPhases(report);
    const all = phases.map((phase) => {
      const point = buildPoint(phase, report, this.wasStopped);
      return { ...point, intervals: buildIntervals(this.#snapshots.get(phase.key) ?? [], point) };
    });
    const points = all.filter(({ metrics }) => metrics.iops !== undefined);
    const problems = listErrors(report);
    if (problems.length + points.length === 0 && !this.wasStopped) problems.push(NO_IO);
    const { timeMs, jobs } = report;
    const ageSec = jobs[0]?.elapsed ?? sumBy(phases, ({ seconds }) => seconds);
    const hasPercentiles = points.some(({ metrics, bounds }) => metrics.latencyP99Ms ?? bounds);
    return {
      ...decideStatus(problems, this.wasStopped && STOPPED),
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
function buildIntervals(snapshots: readonly Snapshot[], { metrics }: Point): IntervalMetrics[] {
  const { ios = 0, bytes = 0 } = metrics;
  if (snapshots.length < 2 || bytes === 0) return [];
  return snapshots.flatMap((snapshot, index) => {
    const before = snapshots[index - 1] ?? { seconds: 0, bytes: 0 };
    const [seconds, moved] = [snapshot.seconds - before.seconds, snapshot.bytes - before.bytes];
    // The closing document can follow the one before it at once.
    if (seconds < 0.25) return [];
    return {
      iops: rounded((moved * (ios / bytes)) / seconds),
      mibPerSec: rounded(moved / 1024 ** 2 / seconds),
      elapsedSec: rounded(seconds),
    };
  });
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
