// What fio refuses when it sets up a job, after it has read each option.
import { groupBy } from '#common/lists';
import { nearest } from '#common/nearest';
import { counted, grouped, shortened } from '#common/words';
import type { FioReporter } from '../findings';
import { FIO_LIMITS } from '../limits';
import {
  countClones,
  directionsOf,
  doesIo,
  isOn,
  knows,
  label,
  listBlockSizes,
  numberOf,
  reportedName,
  textOf,
  type Job,
} from '../model/job';
import type { JobFile } from '../model/jobFile';
import { engineOf, valueOf } from '../model/state';
import { originIn } from '../planning/files';
import { lineSpan, valueSpan } from '../syntax/parse';
import { removeLine, rewrite } from './edits';

/** Each gives the option to blame and the message, or nothing. */
type Conflict = (job: Job) => readonly [key: string, message: string] | false;

const CONFLICTS: readonly Conflict[] = [
  (job) =>
    numberOf(job, 'rate') > 0 &&
    numberOf(job, 'rate_iops') > 0 && [
      'rate_iops',
      'rate and rate_iops cannot be used together. Remove one of them.',
    ],
  (job) =>
    numberOf(job, 'rate_min') > 0 &&
    numberOf(job, 'rate_iops_min') > 0 && [
      'rate_iops_min',
      'rate_min and rate_iops_min cannot be used together. Remove one of them.',
    ],
  (job) =>
    exceeds(job, 'rate_min', 'rate') && [
      'rate_min',
      'rate_min is higher than rate. Lower rate_min, or raise rate.',
    ],
  (job) =>
    exceeds(job, 'rate_iops_min', 'rate_iops') && [
      'rate_iops_min',
      'rate_iops_min is higher than rate_iops. Lower rate_iops_min, or raise rate_iops.',
    ],
  (job) =>
    textOf(job, 'zonemode') === 'none' &&
    numberOf(job, 'zonesize') > 0 && [
      'zonesize',
      'zonesize cannot be used with zonemode=none. Remove one of them.',
    ],
  (job) =>
    textOf(job, 'zonemode') === 'strided' &&
    knows(job, 'zonesize') &&
    valueOf(job, 'zonesize') === 0 && ['zonemode', 'zonemode=strided needs zonesize.'],
  (job) =>
    textOf(job, 'zonemode') === 'zbd' &&
    valueOf(job, 'create_serialize') === false && [
      'create_serialize',
      'zonemode=zbd needs create_serialize=1.',
    ],
  (job) =>
    isOn(job, 'sprandom') &&
    knows(job, 'rw') &&
    !(directionsOf(job).writes && directionsOf(job).isRandom) && [
      'sprandom',
      'sprandom needs random writes.',
    ],
  (job) =>
    isOn(job, 'log_issue_time') &&
    knows(job, 'log_offset') &&
    !(isOn(job, 'log_offset') && job.settings.has('write_lat_log')) && [
      'log_issue_time',
      'log_issue_time needs write_lat_log and log_offset=1.',
    ],
  (job) =>
    isOn(job, 'file_append') &&
    engineOf(job) === 'mmap' && [
      'file_append',
      'The mmap engine cannot append to a file. Remove file_append, or use another engine.',
    ],
  (job) =>
    engineOf(job) === 'cpuio' &&
    knows(job, 'cpuload') &&
    numberOf(job, 'cpuload') === 0 && ['ioengine', 'The cpuio engine needs the option cpuload.'],
  (job) =>
    (valueOf(job, 'numjobs') === 0 || numberOf(job, 'numjobs') < 0) && [
      'numjobs',
      'numjobs must be at least 1.',
    ],
  (job) => {
    const size = numberOf(job, 'size');
    const block = Math.min(...listBlockSizes(job));
    const isKnown = knows(job, 'bs', 'bsrange', 'bssplit') && Number.isFinite(block) && doesIo(job);
    return (
      isKnown &&
      size > 0 &&
      size < block && [
        'size',
        `size is ${counted(size, 'byte')}, which is less than one I/O of ${counted(block, 'byte')}. Increase size, or use a smaller bs.`,
      ]
    );
  },
];

export function checkConflicts(file: JobFile, report: FioReporter): void {
  for (const job of file.jobs) {
    for (const findConflict of CONFLICTS) {
      const conflict = findConflict(job);
      const line = conflict && job.settings.get(conflict[0])?.line;
      if (line)
        report.add(
          'conflicting-options',
          lineSpan(line),
          `fio refuses ${label(job)}: ${conflict[1]}`,
        );
    }
  }
  checkWorkers(file, report);
  checkWaits(file, report);
  checkSweptOrder(file, report);
}

function exceeds(job: Job, lowest: string, highest: string): boolean {
  if (!job.settings.has(lowest)) return false;
  const [low = [], high = []] = [lowest, highest].map((key) =>
    [valueOf(job, key) ?? 0].flat().map(Number),
  );
  return [0, 1, 2].some((index) => {
    const limit = high[index] ?? high[0] ?? 0;
    return limit > 0 && (low[index] ?? low[0] ?? 0) > limit;
  });
}

function checkWorkers({ sets }: JobFile, report: FioReporter): void {
  for (const { points, earlierWorkers } of sets) {
    for (const { jobs } of points) {
      let workers = earlierWorkers;
      const over = jobs.find((job) => (workers += countClones(job)) > FIO_LIMITS.workers);
      if (!over) continue;
      const message = `fio allows at most ${grouped(FIO_LIMITS.workers)} jobs in a file, including the copies that numjobs makes. Reduce numjobs.`;
      report.add('conflicting-options', originIn(over, 'numjobs').span, message);
      return;
    }
  }
}

function checkWaits({ sets, assignments }: JobFile, report: FioReporter): void {
  if (!assignments.some(({ name }) => name === 'wait_for')) return;
  const jobs = sets.flatMap((set) => set.jobs);
  if (jobs.some(({ settings }) => settings.get('name')?.unknown)) return;
  const byName = groupBy(jobs, reportedName);
  for (const job of jobs) {
    const setting = job.settings.get('wait_for');
    if (!setting || setting.unknown) continue;
    const name = String(setting.value);
    const isAbove = ({ section }: Job): boolean => section.lastLine < job.section.lastLine;
    const above = byName.get(name)?.slice(0, 2).filter(isAbove).length ?? 0;
    const isItself = name === job.section.name || name === reportedName(job);
    if (above === 1 && !isItself) continue;
    const meant =
      above === 0 && report.hasFewFindings
        ? nearest(name.trim(), jobs.filter(isAbove).map(reportedName))
        : undefined;
    const problem = `${above > 1 ? 'Several jobs' : 'No job'} above ${label(job)} ${above > 1 ? 'are' : 'is'} called '${shortened(name)}'. wait_for must name exactly one earlier job.`;
    const fixes = [
      meant === undefined ? undefined : rewrite(setting, `wait_for=${meant}`),
      removeLine(setting.line),
    ];
    report.add(
      'bad-wait-for',
      valueSpan(setting.line),
      isItself
        ? `${label(job)} cannot wait for itself. Name an earlier job, or remove this line.`
        : problem,
      { fixes },
    );
  }
}

/** The sets are made once, for all values. */
function checkSweptOrder({ sweeps, assignments }: JobFile, report: FioReporter): void {
  const swept = new Set(sweeps.map(({ name }) => name));
  const hasWaits = assignments.some(({ option }) => option?.name === 'wait_for');
  const keys = ['stonewall', 'exitall', ...(hasWaits ? ['wait_for', 'name'] : [])];
  for (const { option, uses, line } of swept.size > 0 ? assignments : []) {
    if (!keys.includes(option?.name ?? '') || !uses.some(({ name }) => swept.has(name))) continue;
    report.add(
      'bad-directive',
      lineSpan(line),
      'A sweep cannot change which jobs run together. Use a fixed value here.',
    );
  }
}
