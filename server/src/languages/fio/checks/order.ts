// Mistakes that lie between jobs: which run together, and what one leaves for the next.
import { counted, listed, shortened, sizeText } from '#common/words';
import type { FioReporter } from '../findings';
import {
  areaBytes,
  directionsOf,
  doesIo,
  isOn,
  isTimed,
  knows,
  label,
  listBlockSizes,
  listNamedFiles,
  numberOf,
  textOf,
  usesFiles,
  verifies,
  type Job,
} from '../model/job';
import type { JobFile } from '../model/jobFile';
import { isDevicePath, listDataEffects, originIn } from '../planning/files';
import { lineSpan } from '../syntax/parse';
import { addBelow, insertBelow, removeLine } from './edits';

/** These show that jobs are meant to run side by side. */
const COORDINATION = [
  'flow',
  'rate',
  'rate_iops',
  'thinktime',
  'startdelay',
  'wait_for',
  'new_group',
  'exitall',
  'prio',
  'prioclass',
  'cgroup',
];

/** Such a file is plainly there to be laid out. */
const SCRATCH_NAME = /(?:scratch|test|te?mp|fio|bench)[^/]{0,64}$/i;

export function checkOrder(file: JobFile, report: FioReporter): void {
  const hasStonewall = file.assignments.some(({ option }) => option?.name === 'stonewall');
  for (const set of file.sets) {
    const jobs = set.jobs.filter((job) => doesIo(job) && knows(job, 'rw', 'bs', 'stonewall'));
    if (jobs.length < 2) continue;
    if (!hasStonewall) checkTogether(jobs, report);
    checkBlending(jobs, report);
  }
  checkContents(file, report);
}

function patternOf(job: Job): string {
  return `${textOf(job, 'rw')} ${listBlockSizes(job).join()}`;
}

function checkTogether(jobs: readonly Job[], report: FioReporter): void {
  const [first, second] = jobs;
  if (
    !first ||
    !second ||
    jobs.some(({ settings }) => COORDINATION.some((key) => settings.has(key)))
  )
    return;
  if (
    jobs.every(
      (job) =>
        patternOf(job) === patternOf(first) &&
        numberOf(job, 'iodepth') === numberOf(first, 'iodepth'),
    )
  )
    return;
  const edits = jobs
    .slice(1)
    .flatMap(({ section: { header } }) => (header ? insertBelow(header, 'stonewall') : []));
  const message = `${listed(jobs.slice(0, 5).map(label), 'and', 3)} run at the same time, and compete for the storage. To run them one after another, add stonewall.`;
  const all =
    jobs.length > 4
      ? `All ${jobs.length} jobs${message.slice(message.indexOf(' run at the same'))}`
      : message;
  report.add('jobs-run-together', originIn(second).span, all, {
    fix: { title: `Add stonewall to ${counted(edits.length, 'job')}`, edits },
  });
}

/** Reads and writes stay apart in any case, so only jobs with a direction in common blend. */
function checkBlending(jobs: readonly Job[], report: FioReporter): void {
  let firstOf = new Map<string, Job>();
  for (const job of jobs) {
    if (isOn(job, 'new_group') || !isOn(job, 'group_reporting')) firstOf = new Map();
    for (const direction of (['reads', 'writes'] as const).filter(
      (one) => directionsOf(job)[one],
    )) {
      const other = firstOf.get(direction) ?? job;
      firstOf.set(direction, other);
      if (patternOf(other) === patternOf(job)) continue;
      const message = `With group_reporting, the ${direction} of ${label(job)} and ${label(other)} are combined into one result, although their I/O patterns differ. Add new_group to report them separately.`;
      report.add('blended-report', originIn(job).span, message, {
        fix: addBelow(job.section.header, 'new_group'),
      });
    }
  }
}

/** Follows each named file through the sets. */
function checkContents({ sets }: JobFile, report: FioReporter): void {
  const lastChange = new Map<string, { job: Job; state: 'trimmed' | 'partial' | 'written' }>();
  const changed = new Set(
    sets.flatMap(({ jobs }) => jobs.filter((job) => directionsOf(job).writes)).flatMap(pathsOf),
  );
  for (const set of sets) {
    const jobs = set.jobs.filter((job) => usesFiles(job) && knows(job, 'rw'));
    const written = new Set(jobs.filter((job) => directionsOf(job).writes).flatMap(pathsOf));
    for (const job of jobs.filter((one) => directionsOf(one).reads && !directionsOf(one).writes)) {
      const unwritten = pathsOf(job).filter((path) => !written.has(path));
      const changes = unwritten.map((path) => lastChange.get(path));
      const change = changes.find((one) => one && one.state !== 'written');
      if (change && !verifies(job))
        reportUnwritten(job, change.job, change.state === 'trimmed', report);
      const untouched = unwritten.find(
        (path) => !changed.has(path) && !isDevicePath(path) && !SCRATCH_NAME.test(path),
      );
      if (untouched !== undefined) checkLayout(job, untouched, report);
    }
    for (const job of jobs) {
      const { reads, writes, trims } = directionsOf(job);
      // A new file of a job that only writes is merely allocated.
      const isPartial =
        !reads &&
        !isOn(job, 'overwrite') &&
        (isOn(job, 'create_only') || isTimed(job) || numberOf(job, 'runtime') > 0);
      for (const path of pathsOf(job)) {
        const before = lastChange.get(path)?.state ?? (isDevicePath(path) ? 'written' : undefined);
        if (trims && !writes) lastChange.set(path, { job, state: 'trimmed' });
        else if (writes)
          lastChange.set(path, {
            job,
            state: isPartial && before !== 'written' ? 'partial' : 'written',
          });
      }
    }
  }
}

function pathsOf(job: Job): string[] {
  return listNamedFiles(job).map(({ path }) => path);
}

function reportUnwritten(job: Job, earlier: Job, isTrimmed: boolean, report: FioReporter): void {
  const cause = isTrimmed
    ? `${label(earlier)} has trimmed`
    : `${label(earlier)} may not have had time to write`;
  const message = `${label(job)} reads blocks that ${cause}. Storage answers such reads without accessing its media, so the figures are too good. Write the whole file first.`;
  report.add('reads-unwritten', originIn(job).span, message, {
    severity: isTrimmed ? 'warning' : 'info',
  });
}

function checkLayout(job: Job, path: string, report: FioReporter): void {
  const size = job.settings.get('size');
  const area = areaBytes(job);
  if (!size || !area || !listDataEffects(job).includes('layout')) return;
  const message = `If ${shortened(path)} is smaller than ${sizeText(area)}, fio deletes it and writes a new file, although ${label(job)} only reads. Remove size to read the file as it is.`;
  report.add('read-job-writes', lineSpan(size.line), message, {
    fix: size.section === job.section ? removeLine(size.line) : undefined,
  });
}
