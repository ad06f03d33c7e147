// A point's job files, and the script's lines that finish them on the target.
import { max } from 'simple-statistics';
import { sumBy } from '#common/lists';
import { relativeRate, type RelativeRate } from '#common/plan/rates';
import type { JobRun } from '#run/job';
import { commandLine, quoted } from '#run/targets/quote';
import type { Setup } from '../engine';
import { rateParts } from './pacing';
import { jobCount, queueLayout, queueOptions, threadLayout } from './queues';
import { listStreams } from './streams';
import {
  commonSection,
  GLOBAL_SECTION,
  jobFile,
  listApproximations,
  patternOf,
  translate,
  type TranslationContext,
} from './translate';
import { isOlder } from './unsupported';

/** In older versions, such as 3.16, io_uring moves the largest size of a mix in every I/O. */
const IO_URING_SINCE = '3.25';

/** Before this version, fio's io_uring rounds its depth up to a power of two. */
const ANY_DEPTH_SINCE = '3.39';

export interface ScriptPart {
  readonly lines: readonly string[];
  readonly files?: Readonly<Record<string, string>> | undefined;
  readonly approximations?: readonly string[];
}

/** One job file of a point. A run on many hosts has one for each hd. */
export interface PointJob {
  readonly name: string;
  readonly context: TranslationContext;
  /** Of the machine that runs it. */
  readonly cpus: number | undefined;
}

interface QueueProbe<Job> {
  readonly job: Job;
  /** The arguments of `probe_queues`. */
  readonly words: string;
}

/**
 * After its lines, each job's file is ready, and `$used` has the point's I/O interface. `probeLine`
 * gives the line that sets `$queues`.
 */
export function buildPointJobs<Job extends PointJob>(
  jobs: readonly Job[],
  run: JobRun,
  setup: Setup,
  probeLine: (probes: readonly QueueProbe<Job>[]) => string,
): ScriptPart {
  const { fioInterface = 'auto', probe } = setup;
  // The steps of a curve use threads, so they could not reach their share of what a queue does.
  const next = setup.job.plan.runs[run.planned + 1];
  const keepsThreads = fioInterface === 'threads' || (next && relativeRate(next));
  const variants = jobs.map((job) => {
    const streams = job.context.streams?.own ?? listStreams(run);
    const cpus = Math.floor((job.cpus ?? 1) / streams.length);
    const queues = streams.flatMap((stream) =>
      (keepsThreads ? [threadLayout(stream)] : queueLayout(stream, run, cpus))
        .filter(({ depth }) => depth > 1)
        .map((layout) => ({ ...layout, lun: job.context.storageOf(stream.sd).filename })),
    );
    const context = keepsThreads ? job.context : { ...job.context, cpusPerStream: cpus };
    return { job, queues, context };
  });
  const queued = variants.filter(({ queues }) => queues.length > 0);
  if (queued.length === 0) {
    const parts = jobs.map(({ name, context }) => buildJobFile(name, run, context));
    return joinParts([...parts, { lines: ['used=threads'] }]);
  }

  const probes = queued.map(({ job, queues }) => {
    const rings = sumBy(queues, (layout) => layout.jobs);
    const luns = new Set(queues.map(({ lun }) => lun));
    return { job, words: [rings, max(queues.map(({ depth }) => depth)), ...luns].join(' ') };
  });
  const depths = queued.flatMap(({ queues }) => queues.map(({ depth }) => depth));
  const needed = depths.map(Math.log2).every(Number.isInteger) ? IO_URING_SINCE : ANY_DEPTH_SINCE;
  const isSound = !isOlder(probe.programs.fio?.version ?? '0', needed);
  const candidates = fioInterface === 'auto' && isSound ? 'io_uring libaio' : 'libaio';
  const choice = commandLine(['choose_interface', candidates, ...jobs.map(({ name }) => name)]);
  return joinParts([
    ...variants.flatMap(({ job, context }) => [
      buildJobFile(`${job.name}.threads`, run, job.context),
      buildJobFile(`${job.name}.queued`, run, context),
    ]),
    { lines: [probeLine(probes), choice] },
  ]);
}

export function joinParts(parts: readonly ScriptPart[]): Required<ScriptPart> {
  return {
    lines: parts.flatMap(({ lines }) => lines),
    files: Object.fromEntries(parts.flatMap(({ files = {} }) => Object.entries(files))),
    approximations: parts.flatMap(({ approximations = [] }) => approximations),
  };
}

/** The job file of this name, or the lines that write it. */
function buildJobFile(name: string, run: JobRun, context: TranslationContext): ScriptPart {
  const relative = relativeRate(run);
  if (relative) return buildJobFileOnTarget(name, run, relative, context);
  const { sections, approximations } = translate(run, context);
  const files = { [`${name}.fio`]: jobFile([GLOBAL_SECTION, ...sections]) };
  return { lines: [], files, approximations };
}

/** The script writes the job file, once it knows what the earlier run has measured. */
function buildJobFileOnTarget(
  name: string,
  run: JobRun,
  rate: RelativeRate,
  context: TranslationContext,
): ScriptPart {
  const streams = context.streams?.own ?? listStreams(run);
  const commands = streams.map((stream) =>
    commandLine([
      'print_rate_jobs',
      [
        ...commonSection(stream, run, context),
        ...queueOptions(stream, threadLayout(stream).depth),
      ].join('\n'),
      patternOf(stream.wd, '%s'),
      String(jobCount(stream)),
      ...rateParts(stream).map((part) => String(Math.ceil(part * 1e6))),
    ]),
  );
  const lines = [
    `percent_of "$${rate.of === 'curve' ? 'top' : 'measured'}" ${rate.percent}`,
    `printf %s ${quoted(jobFile([GLOBAL_SECTION]))} >${name}.fio`,
    ...commands.map((command) => `${command} >>${name}.fio`),
  ];
  const approximations = [
    ...streams.flatMap((stream) => listApproximations(stream, run, context)),
    'fio takes whole rates and times I/Os in whole microseconds, so a very low or very high rate in percent can be off by some percent.',
  ];
  return { lines, approximations };
}
