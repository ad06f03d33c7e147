// A point's figures from fio's last report, computed as those of an imported report are.
import { groupBy, sumBy } from '#common/lists';
import type { JobParameters } from '#common/plan';
import { parseDirections } from '#common/plan/fio';
import type { QualityWarning, Validation } from '#common/record';
import { durationText, listed } from '#common/words';
import { parseReport, type FioJob, type FioOptions } from '#formats/fio/documents';
import { computeFigures, computeSyncMetrics, sumJobs } from '#formats/fio/figures';
import { findPhases } from '#formats/fio/phases';
import type { FinalFigures } from '../../engine';
import type { JobSet } from './sets';

/** Jobs whose times differ by less than this share, or by less than a moment, ran together. */
const EVEN = { share: 0.1, seconds: 0.25 };

export interface FinalReport {
  readonly figures: FinalFigures;
  readonly validation: Validation | undefined;
}

/** Absent where the text is not whole, or has other entries than the plan expects. */
export function readFinalReport(text: string, set: JobSet): FinalReport | undefined {
  const report = parseReport(text.replace(/(?<=" : )-?(?:nan|inf)\b/g, '0'));
  // fio ends the list with an entry without a name for each worker that has `stats=0`.
  const entries = report?.jobs.filter(({ jobname }, at) => jobname || at < set.reported.length);
  if (!report || entries?.length !== set.reported.length) return undefined;
  const all = entries.map((job, index) => nameEntry(job, index, set));
  const phases = findPhases({ ...report, jobs: all });
  const measured = phases.filter(({ isVerification }) => !isVerification);
  const jobs = measured.flatMap((phase) => phase.jobs);
  const checks = phases.flatMap((phase) => (phase.isVerification ? phase.jobs : []));
  const seconds = set.isStaggered ? sumBy(measured, (one) => one.seconds) : sumJobs(jobs).seconds;
  const byName = groupBy(jobs, ({ jobname }) => jobname);
  const sync = computeSyncMetrics(jobs, seconds);
  const verify = checks.length > 0 ? computeFigures(checks).metrics : undefined;
  const figures = {
    ...computeFigures(jobs, seconds),
    workloads: Object.fromEntries(
      [...byName].map(([name, own]) => [name, computeFigures(own).metrics]),
    ),
    ...((sync ?? verify) && { operations: { ...(sync && { sync }), ...(verify && { verify }) } }),
    verdicts: [...findIgnoredErrors(all), ...findUnevenJobs(byName, seconds, set)],
  };
  return { figures, validation: countValidated(all, set) };
}

/** The report lacks its options, and its names need not be unique. The plan knows both. */
function nameEntry(job: FioJob, index: number, { reported, members }: JobSet): FioJob {
  const own = reported[index] ?? [];
  const { options } = own.at(-1) ?? {};
  const awaited = members[(options?.wait_for ?? 0) - 1]?.name;
  return {
    ...job,
    // It counts the writes that it only pretends to do.
    ...(options?.['verify_only'] && { write: undefined }),
    jobname: own.map(({ name }) => name).join('+'),
    // `new_group` does not wait.
    groupid: 0,
    sections: own.length,
    'job options': {
      ...(options && toTimingOptions(options)),
      ...(awaited && { wait_for: awaited }),
    },
  };
}

function toTimingOptions(options: JobParameters): FioOptions {
  const time = (key: string): string =>
    `${Math.round(1000 * Number([options[key] ?? 0].flat()[0]))}ms`;
  return {
    rw: options.rw,
    startdelay: time('startdelay'),
    ramp_time: time('ramp_time'),
    verify_backlog: String(options['verify_backlog'] ?? 0),
  };
}

/** With `continue_on_error`, fio ends as if all were well. */
function findIgnoredErrors(jobs: readonly FioJob[]): QualityWarning[] {
  const failed = jobs.filter(({ error, total_err: count }) => error !== 0 || count);
  if (failed.length === 0) return [];
  const names = listed([...new Set(failed.map(({ jobname }) => `[${jobname}]`))], 'and', 3);
  const message = `I/Os of ${names} failed, and may count in the figures.`;
  const remedy = "Do not use this point's figures. Check fio's report and the kernel's log.";
  return [{ code: 'io-errors', message, remedy }];
}

function findUnevenJobs(
  byName: ReadonlyMap<string, readonly FioJob[]>,
  seconds: number,
  { isStaggered }: JobSet,
): QualityWarning[] {
  const short = [...byName].flatMap(([name, jobs]) => {
    const own = sumJobs(jobs).seconds;
    const isShort = own > 0 && seconds - own > Math.max(EVEN.share * seconds, EVEN.seconds);
    return isShort ? `[${name}] ran for ${durationText(own)}` : [];
  });
  if (short.length === 0) return [];
  return [
    {
      code: 'uneven-jobs',
      message: `The jobs did not all run the whole time: ${listed(short, 'and', 3)}. The total is the mean over ${durationText(seconds)}, which is less than the sum of the jobs' own rates.`,
      remedy: isStaggered
        ? "Read each job's own figures, or put stonewall between the steps."
        : "Read each job's own figures, or give all jobs the same runtime with time_based.",
    },
  ];
}

/** A job that mixes reads and writes checks only some of its reads, and does not count them. */
function countValidated(jobs: readonly FioJob[], { reported }: JobSet): Validation | undefined {
  const counts = jobs.flatMap(({ read, error, total_err: errors }, index) => {
    const [member, ...others] = reported[index] ?? [];
    if (!member) return [];
    const { verify = member.options['verify_pattern'] && 'pattern', do_verify: isOn = true } =
      member.options;
    if (!verify || !isOn || ['null', '0'].includes(String(verify))) return [];
    const { reads, writes } = parseDirections(member.options.rw);
    if (error !== 0 || errors || others.length > 0 || (reads && writes)) return NaN;
    return read?.total_ios || [];
  });
  const validatedBlocks = sumBy(counts, Number);
  return validatedBlocks > 0 ? { validatedBlocks } : undefined;
}
