// Turns a run that has passed the pre-flight on its forecast into the files and the needs of a batch job.
import { posix } from 'node:path';
import type { Environment } from '#common/record';
import { listDevices } from '#results/devices';
import { connectionTo } from '#common/targets';
import type { Setup } from '../engines/engine';
import { listGuardedPaths } from '../guard/paths';
import { Refusal, type Job } from '../job';
import type { BatchRun } from '../lifecycle/active';
import type { PreflightResult } from '../preflight';
import { createsAnchors, describeLuns } from '../preflight/paths';
import { listPathUses } from '../preflight/uses';
import { listVariables } from '../preflight/variables';
import type { Allocation, RunFolder, Scheduler } from '../targets/target';
import type { CandidateEngine } from './candidates';
import { buildJobFiles, listNewPaths, scratchLinkName, type PreparedCandidate } from './files';
import { estimateNeeds } from './needs';

export interface Submission {
  readonly files: Readonly<Record<string, string>>;
  readonly allocation: Allocation;
  readonly batch: BatchRun;
  /** Those of the pre-flight that exist already. */
  readonly watched: PreflightResult['watched'];
  readonly notes: readonly string[];
}

interface SubmissionInput {
  /** As it was asked for. The pre-flight has that of one engine. */
  readonly asked: Job;
  readonly checked: PreflightResult;
  readonly run: RunFolder;
  readonly scheduler: Scheduler;
  /** The engine that was asked for, or `auto`. */
  readonly wanted: string;
  /** Where the run resumes one that has measured something: what that ran on. */
  readonly resumed: Environment | undefined;
}

export function prepareSubmission({
  asked,
  checked,
  run,
  scheduler,
  wanted,
  resumed,
}: SubmissionInput): Submission {
  const { login, job, probe, touched } = checked;
  const { settings, name } = login.address;
  const node = resumed?.job?.node;
  const allocation = scheduler.allocate(
    { ...estimateNeeds({ ...asked, plan: job.plan }, settings), node },
    probe,
  );
  const candidates = prepareCandidates(checked, run, allocation.cpus);
  const newPaths = listNewPaths(touched);
  const watched = checked.watched.filter(({ path }) => !newPaths.includes(path));
  const storage = listDevices({ environment: resumed ?? {} }).flatMap((device) =>
    typeof device.identity === 'string' ? [[device.name, device.identity] as const] : [],
  );
  const files = buildJobFiles({
    run,
    settings,
    setupLines: connectionTo(login.address).batch?.setup ?? [],
    candidates,
    loginBoot: probe.runsKey?.split(' ')[0] ?? '',
    watched: watched.map(({ path }) => path),
    createsAnchors: createsAnchors(job.plan),
    resumed: { machine: resumed?.machine, storage: new Map(storage) },
  });
  const existing = touched.filter(
    ({ use, facts }) => use.role !== 'scratch' && facts.kind !== 'missing',
  );
  const batch = {
    wanted,
    launches: candidates.map(({ engine, approximations }) => ({
      engine: engine.name,
      approximations,
    })),
    newPaths,
    existing: existing.map(({ use }) => use.path),
    resumed,
  };
  const notes = [
    ...allocation.notes,
    ...touched
      .filter(({ use }) => use.role !== 'side' && !use.parts && !posix.isAbsolute(use.path))
      .slice(0, 1)
      .map(
        ({ use }) =>
          `The relative path "${use.path}" starts in ${run.base}, which the nodes share. To measure a node's own disk, give an absolute path.`,
      ),
    // One in small letters is more likely a value that the user forgot, which the job would show late.
    ...listVariables(touched.map(({ use }) => use))
      .filter((variable) => variable !== variable.toUpperCase())
      .map(
        (variable) =>
          `$${variable} has no value, so it is taken from the job's environment on ${name}.`,
      ),
    ...(node === undefined ? [] : [`The job waits for ${node}, on which the run began.`]),
  ];
  return { files, allocation, batch, watched, notes };
}

/** A launch that an older version of its program gets too is left to that one. */
function prepareCandidates(
  checked: PreflightResult,
  run: RunFolder,
  cpus: number,
): PreparedCandidate[] {
  const refusals: Refusal[] = [];
  const all = (checked.candidates ?? []).flatMap((candidate) => {
    try {
      return prepareCandidate(candidate, checked, run, cpus);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusals.push(error);
      return [];
    }
  });
  if (all.length === 0) throw refusals[0] ?? new Error('The pre-flight has found no engine.');
  const keys = all.map(({ launch, approximations }) => JSON.stringify([launch, approximations]));
  return all.filter((_, index) => keys[index] !== keys[index + 1]);
}

function prepareCandidate(
  candidate: CandidateEngine,
  { login, touched: forecast }: PreflightResult,
  { folder, base }: RunFolder,
  cpus: number,
): PreparedCandidate {
  const { engine, job, probe } = candidate;
  const touched = listPathUses(job).map((use) => {
    const { facts } = forecast.find((entry) => entry.use.path === use.path) ?? {};
    if (!facts) throw new Error(`The pre-flight has not seen ${use.path}.`);
    return { use, facts };
  });
  const luns = describeLuns(touched);
  const links = touched
    .filter(({ use }) => use.role === 'scratch')
    .map(({ use }, index) => [use.path, `${folder}/${scratchLinkName(index)}`]);
  const { molproArgs, fioInterface } = login.address.settings;
  const setup: Setup = {
    job,
    probe: { ...probe, cpus },
    folder,
    base,
    luns,
    guarded: listGuardedPaths(touched, luns),
    directories: Object.fromEntries(links),
    molproArgs,
    fioInterface,
  };
  const { approximations, ...launch } = engine.prepare(setup);
  return { ...candidate, setup, launch, approximations, touched };
}
