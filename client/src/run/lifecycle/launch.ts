// Starts a run that has passed the pre-flight: its record, its parts on the hosts, then its engine.
import { existsSync, rmSync } from 'node:fs';
import { posix, win32 } from 'node:path';
import { reasonAndRemedy } from '#common/errors';
import { SCHEMA, type RunRecord } from '#common/record';
import { accessDigest, routeDigest } from '#results/match/identity';
import { Store } from '#results/store';
import { activeRuns, type ActiveRun } from './active';
import type { PreflightResult } from '../preflight';
import { describeLuns, listCacheWarnings, scratchDirectories } from '../preflight/paths';
import type { Setup } from '../engines/engine';
import { listGuardedPaths } from '../guard/paths';
import { layOutHosts, describeEnvironment } from '../hosts/layout';
import { startParts, discardParts } from '../hosts/parts';
import { refusal, type Job } from '../job';
import { stateFolder } from '../state';
import { storeStart } from './storing';
import { TargetError, type Launch, type Probe, type Target } from '../targets/target';

export interface StartOptions {
  readonly job: Job;
  readonly target: Target;
  readonly probe: Probe;
  /** An engine's name. Without one, the target's own setting applies, or else `auto`. */
  readonly engine?: string | undefined;
  readonly store: Store;
  readonly label?: string | undefined;
  readonly resumes?: string | undefined;
}

/** For so long, other clients do not take a run without a process for dead. */
const STARTING_MS = 60_000;

export async function launch(
  options: StartOptions,
  checked: PreflightResult,
  warn: (message: string) => void,
): Promise<ActiveRun> {
  const { target, store } = options;
  const { choice, job, probe, base, machine, touched, watched, written } = checked;
  const now = new Date();
  const id = Store.newId(now);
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
    hosts: hosts.setups.length > 0 ? hosts.setups : undefined,
  };
  const { approximations, hosts: onHosts, ...prepared } = choice.engine.prepare(setup);
  const found = [...listCacheWarnings(touched, probe), ...hosts.warnings];
  const warnings = found.map(({ message }) => message);

  const record: RunRecord = {
    ...createRecord(options, checked, id, now),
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
  };
  let place = store.folderOf('');
  try {
    storeStart(active, options.label);
    place = stateFolder();
    activeRuns.set(id, { ...active, startingUntil: Date.now() + STARTING_MS });
  } catch (error) {
    if (existsSync(store.folderOf(id))) store.delete(id);
    const message = `Its result could not be kept in ${place}: ${reasonAndRemedy(error)}`;
    throw refusal('cannot-store', message);
  }
  try {
    await startParts(id, parts, onHosts ?? []);
    await startEngine(active, prepared, target);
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
  for (const message of [...warnings, ...approximations]) warn(message);
  return active;
}

async function startEngine(active: ActiveRun, prepared: Launch, target: Target): Promise<void> {
  const { run, setup, watched, parts = [] } = active;
  const guard = { paths: setup.guarded ?? [], stamped: watched.map(({ path }) => path) };
  try {
    await target.start(run, prepared, guard);
  } catch (error) {
    // After a lost connection the run may have started anyway. Following it will show that.
    if (error instanceof TargetError && error.code === 'unreachable') return;
    await discardParts(parts);
    throw error;
  }
}

function createRecord(
  { target: { address }, store, resumes }: StartOptions,
  checked: PreflightResult,
  id: string,
  now: Date,
): Omit<RunRecord, 'approximations' | 'warnings'> {
  const { job, choice } = checked;
  const { engine, version } = choice;
  return {
    schema: SCHEMA,
    id,
    status: 'running',
    engine: engine.name,
    engineVersion: version,
    target: address.name,
    route: routeDigest(address.settings, engine.name),
    access: accessDigest(address.settings),
    environment: describeEnvironment(checked),
    startedAt: now.toISOString(),
    resumes,
    language: job.plan.language,
    profile: store.profileName(job.plan.file),
    variables: job.plan.variables,
    request: job.request,
    plannedPoints: job.runs.filter(({ kind }) => kind === 'measure').length,
    problems: [],
    points: [],
  };
}
