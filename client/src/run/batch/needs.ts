// How long a batch job may take, and how many processors it needs.
import { sumBy } from '#common/lists';
import { ioTestOf } from '#common/plan';
import type { TargetSettings } from '#common/targets';
import { describePoint } from '#languages';
import type { Job, JobRun } from '../job';
import { listPathUses } from '../preflight/uses';
import { findOption } from '../targets/slurm/arguments';
import type { BatchNeeds } from '../targets/target';

/** Those of a hard disk or a file server that others use too. */
const SLOW = { bytesPerSec: 20 * 1024 ** 2, seeksPerSec: 50, filesPerSec: 100 };
const MARGIN = { factor: 1.1, perPointSec: 10, fixedSec: 480 };
const CPUS = { least: 2, most: 16, iosPerCpu: 8 };

export function estimateNeeds(job: Job, { molproArgs = [] }: TargetSettings): BatchNeeds {
  const most = (amount: (run: JobRun) => number): number =>
    job.runs.reduce((highest, run) => Math.max(highest, amount(run)), 1);
  const jobs = most(({ parameters }) => parameters.rd.jobs ?? 1);
  const seconds = estimateSeconds(job);
  // MPI starts no more processes than the job has tasks.
  const processes = job.plan.molpro && Number.parseInt(findOption(molproArgs, 'tasks', 'n') ?? '');
  if (processes && processes > 1) return { seconds, tasks: processes * jobs, cpusPerTask: 1 };
  const ios = most((run) => describePoint(run).outstandingIos ?? 1);
  // One is for the sampler and the reports.
  const cpus = Math.max(jobs, Math.min(CPUS.most, Math.ceil(ios / CPUS.iosPerCpu))) + 1;
  return { seconds, tasks: 1, cpusPerTask: Math.max(CPUS.least, cpus) };
}

/** Absent where a program computes for as long as it takes. */
function estimateSeconds(job: Job): number | undefined {
  const { plan, runs } = job;
  const isWholeJob = runs.some((run) => describePoint(run).inputDigest !== undefined);
  if (isWholeJob || plan.commands.some(({ kind }) => kind === 'card')) return undefined;
  const luns = listPathUses(job).filter(({ role }) => role === 'lun');
  const fillSec = sumBy(luns, ({ size = 0 }) => size) / SLOW.bytesPerSec;
  const pointsSec = sumBy(runs, (run) => runSeconds(run, job) + MARGIN.perPointSec);
  return Math.ceil(MARGIN.factor * (fillSec + pointsSec) + MARGIN.fixedSec);
}

function runSeconds(run: JobRun, { plan }: Job): number {
  const test = ioTestOf(run.parameters);
  if (test?.test === 'SL') return (test.jobs * test.seeks) / SLOW.seeksPerSec;
  if (test) return (test.jobs * test.length) / SLOW.bytesPerSec;
  if (run.kind !== 'format') return (run.elapsed ?? 0) + run.warmup + run.pause;
  const trees = listPathUses({ plan, runs: [run] }).filter(({ role }) => role === 'anchor');
  const writing = ({ size = 0, files = 0 }): number =>
    size / SLOW.bytesPerSec + files / SLOW.filesPerSec;
  return sumBy(trees, writing) + run.pause;
}
