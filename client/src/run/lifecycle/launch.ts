// Turns a run that has passed the pre-flight into its record and its process or batch job.
import { existsSync, rmSync } from 'node:fs';
import { posix, win32 } from 'node:path';
import { SCHEMA, UNCHOSEN_ENGINE, type RunRecord } from '#common/record';
import { termsFor } from '#languages';
import { accessDigest, routeDigest } from '#results/match/identity';
import { reasonAndRemedy } from '#common/errors';
import { Store } from '#results/store';
import { prepareSubmission } from '../batch/submission';
import { preferredEngine } from '../engines';
import { describeEnvironment, layOutHosts } from '../hosts/layout';
import { startParts, discardParts } from '../hosts/parts';
import { countResults, refusal } from '../job';
import type { PreflightResult } from '../preflight';
import { TargetError, type Target, type Launch } from '../targets/target';
import type { Scheduler } from '../targets/target';
import { activeRuns, type ActiveRun } from './active';
import { listRelativePathNotes } from '../preflight/relativePaths';
import { describeLuns, listCacheWarnings, scratchDirectories } from '../preflight/paths';
import type { Setup } from '../engines/engine';
import { listGuardedPaths } from '../guard/paths';
import { planSampling } from '../sampler/launch';
import { stateFolder } from '../state';
import { storeStart } from './storing';
import { readResumedRecords } from './finish';
import type { StartCallbacks, StartOptions } from './start';

/** A run that has passed the pre-flight, with all that its launch needs. */
interface CheckedRun {
  readonly active: ActiveRun;
  /** What the user is told once it has started. */
  readonly notes: readonly string[];
  start(): Promise<void>;
}

/** For so long, other clients do not take a run without a process for dead. */
const STARTING_MS = 60_000;

/** Starts a run that has passed the pre-flight: its record, its parts on the hosts, then its engine. */
export async function launch(
  options: StartOptions,
  checked: PreflightResult,
  user: StartCallbacks,
): Promise<ActiveRun> {
  const { target, store } = options;
  const id = Store.newId(new Date());
  const prepared = target.scheduler
    ? prepareBatchRun(options, checked, id, target.scheduler)
    : prepareRun(options, checked, id);
  const { active, notes } = prepared;
  user.launching?.();
  let place = store.folderOf('');
  try {
    storeStart(active, options.label);
    place = stateFolder();
    activeRuns.set(id, { ...active, startingUntil: Date.now() + STARTING_MS });
  } catch (error) {
    if (existsSync(store.folderOf(id))) store.delete(id);
    const message = `The run was not started, because its result cannot be saved in ${place}: ${reasonAndRemedy(error)}`;
    throw refusal('cannot-store', message);
  }
  try {
    await prepared.start();
  } catch (error) {
    activeRuns.delete(id);
    rmSync(store.folderOf(id), { recursive: true, force: true });
    throw error;
  }
  try {
    activeRuns.set(id, active);
  } catch {
    // The run has started. Other clients attach to it once `startingUntil` has passed.
  }
  for (const message of notes) user.warn(message);
  return active;
}

export function wantedEngine({ job: { plan }, target, engine = 'auto' }: StartOptions): string {
  return engine === 'auto' ? preferredEngine(target.address.settings, plan.language) : engine;
}

export function prepareRun(
  options: StartOptions,
  checked: PreflightResult,
  id: string,
): CheckedRun {
  const { target, store, procedure } = options;
  const { choice, job, probe, base, machine, touched, watched, written } = checked;
  const folder = (probe.platform === 'win32' ? win32 : posix).join(probe.runsFolder, id);
  const hosts = layOutHosts(checked.hosts, id, probe);
  const luns = describeLuns(touched);
  const setup: Setup = {
    job,
    probe,
    folder,
    base,
    luns: { ...luns, ...hosts.luns },
    guarded: listGuardedPaths(touched, luns),
    directories: scratchDirectories(touched),
    molproArgs: target.address.settings.molproArgs,
    // fio keeps a fixed rate with threads, so a search measures its maximum with them too.
    fioInterface: job.runs.some(({ isTrial }) => isTrial)
      ? 'threads'
      : target.address.settings.fioInterface,
    hosts: hosts.setups.length > 0 ? hosts.setups : undefined,
  };
  const { approximations, hosts: onHosts, ...prepared } = choice.engine.prepare(setup);
  const found = [
    ...listCacheWarnings(touched, probe, 'target', termsFor(job.runs[0])),
    ...hosts.warnings,
    ...listRelativePathNotes(checked),
  ];
  const warnings = found.map(({ message }) => message);

  const record: RunRecord = {
    ...createRecord(options, checked, id),
    approximations,
    warnings,
    ...(found.length > 0 && { warningCodes: found.map(({ code }) => code) }),
  };
  const parts = onHosts ? hosts.parts : [];
  // A part on the target itself outlives the engine, so it is the one to guard the data there.
  const hasOwnPart = parts.some(({ address }) => !address.via);
  const active: ActiveRun = {
    run: { id, folder, base, parts: parts.map(({ address, run }) => ({ address, run })) },
    address: target.address,
    machine,
    storeRoot: store.root,
    record,
    setup: hasOwnPart ? { ...setup, guarded: [] } : setup,
    watched: hasOwnPart ? [] : watched,
    written,
    parts,
    startingUntil: 0,
    procedure: procedure && { id: procedure.id, role: 'step' },
  };
  const start = async (): Promise<void> => {
    await startParts(id, parts, onHosts ?? [], job);
    await startEngine(active, prepared, target);
  };
  return { active, notes: [...warnings, ...approximations], start };
}

function prepareBatchRun(
  options: StartOptions,
  checked: PreflightResult,
  id: string,
  scheduler: Scheduler,
): CheckedRun {
  const {
    job,
    target: { address },
    store,
  } = options;
  const { probe, base, machine, written } = checked;
  const run = { id, folder: posix.join(probe.runsFolder, id), base, submittedAt: Date.now() };
  const created = { ...createRecord(options, checked, id), approximations: [], warnings: [] };
  const resumed = readResumedRecords(created, store).find(({ points }) =>
    points.some(({ kind, complete }) => kind !== 'format' && complete),
  )?.environment;
  const { files, allocation, batch, watched, notes } = prepareSubmission({
    asked: job,
    checked,
    run,
    scheduler,
    wanted: wantedEngine(options),
    resumed,
  });
  const isChosen = batch.launches.every(({ engine }) => engine === created.engine);
  const engine = isChosen ? created.engine : UNCHOSEN_ENGINE;
  const record = {
    ...created,
    engine,
    route: routeDigest(address.settings, engine),
    environment: {},
  };
  const { molproArgs, fioInterface } = address.settings;
  const setup = { job, probe, folder: run.folder, base, luns: {}, molproArgs, fioInterface };
  const active = {
    run,
    address,
    machine,
    storeRoot: store.root,
    record,
    setup,
    watched,
    written,
    startingUntil: 0,
    batch,
  };
  const start = (): Promise<void> =>
    scheduler.submit(run, files, allocation).catch((error: unknown) => {
      if (!mayHaveStarted(error)) throw error;
    });
  return { active, notes, start };
}

async function startEngine(active: ActiveRun, prepared: Launch, target: Target): Promise<void> {
  const { run, setup, watched, parts = [] } = active;
  const guard = { paths: setup.guarded ?? [], stamped: watched.map(({ path }) => path) };
  try {
    await target.start(run, prepared, guard, planSampling(setup.job, setup));
  } catch (error) {
    if (mayHaveStarted(error)) return;
    await discardParts(parts);
    throw error;
  }
}

/** After a lost connection the run may have started anyway. Following it will show that. */
function mayHaveStarted(error: unknown): boolean {
  return error instanceof TargetError && error.code === 'unreachable';
}

function createRecord(
  { target: { address }, store, resumes }: StartOptions,
  checked: PreflightResult,
  id: string,
): Omit<RunRecord, 'approximations' | 'warnings'> {
  const { job, choice } = checked;
  return {
    schema: SCHEMA,
    id,
    status: 'running',
    engine: choice.engine.name,
    engineVersion: choice.version,
    target: address.name,
    route: routeDigest(address.settings, choice.engine.name),
    access: accessDigest(address.settings),
    environment: describeEnvironment(checked),
    startedAt: new Date().toISOString(),
    resumes,
    language: job.plan.language,
    profile: store.profileName(job.plan.file),
    variables: job.plan.variables,
    request: job.request,
    plannedPoints: countResults(job),
    problems: [],
    points: [],
  };
}
