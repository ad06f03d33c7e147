// What fio's output leaves open about its jobs.
import { listed } from '#common/words';
import type { FioJob, FioReport } from './documents';
import { listsOptions, mergeOptions } from './parameters';
import { hasSeveralSections, type Phase } from './phases';

export function describeUnknowns(report: FioReport, phases: readonly Phase[]): string[] {
  const { global, ambiguous, isText } = report;
  const grouped = report.jobs.filter((job) => hasSeveralSections(job, global));
  const untimed = phases.filter(
    ({ jobs }) => namesOf(jobs).length > 1 && !areStartsKnown(jobs, report),
  );
  const notes = [
    Object.keys(ambiguous).length > 0 &&
      'Its global sections differ, and fio does not say which of them each job had.',
    grouped.length > 0 &&
      `With group_reporting, fio added up several jobs under the name ${listed(namesOf(grouped))}. ${isText ? 'It does not' : "The options that it lists are only the last job's, and it does not"} show whether the jobs ran at the same time.`,
    ...untimed.map(
      ({ jobs }) =>
        `The output does not show whether ${listed(namesOf(jobs), 'and', 4)} ran at the same time. They are added up as if they did.`,
    ),
    !listsOptions(report) &&
      `The output lists ${isText ? 'only a few' : 'none'} of the jobs' options. Whether the I/O was direct, or its rate limited, is unknown.`,
  ];
  return notes.filter((note) => note !== false);
}

/** A range of delays is drawn at random, and a command takes an unknown time. */
function areStartsKnown(jobs: readonly FioJob[], report: FioReport): boolean {
  if (jobs.every((job) => job.job_start)) return true;
  const all = jobs.map((job) => mergeOptions(report.global, job['job options']));
  const isRandom = all.some(({ startdelay = '' }) => /[-:]/.test(startdelay));
  const commands = new Set(all.map((options) => options['exec_prerun']));
  return listsOptions(report) && !isRandom && commands.size === 1;
}

function namesOf(jobs: readonly FioJob[]): string[] {
  return [...new Set(jobs.map(({ jobname }) => jobname))];
}
