import { existsSync, rmSync } from 'node:fs';
import { posix, win32 } from 'node:path';
import { findSecrets } from '#common/plan/secrets';
import { SCHEMA, type RunRecord } from '#common/record';
import { listed } from '#common/words';
import { listStorageChanges, accessDigest, routeDigest } from '#results/match/identity';
import { errorProblems, reasonAndRemedy } from '#common/errors';
import { Store } from '#results/store';
import { preferredEngine } from '../engines';
import type { ShowHosts } from '../hosts/inspection';
import { describeEnvironment, layOutHosts } from '../hosts/layout';
import {
  HostBusyError,
  isSameRunsFolder,
  retryUnclosedParts,
  startParts,
  discardParts,
} from '../hosts/parts';
import { countResults, refusal, type Job } from '../job';
import { createPreflight, type Preflight, type PreflightResult } from '../preflight';
import type { ConsentAnswer, ConsentQuestion } from '../preflight/questions';
import { createTarget } from '../targets';
import { TargetError, targetTitle, type Probe, type Target, type Launch } from '../targets/target';
import { attachableRuns, listRunningPaths, activeRuns, type ActiveRun } from './active';
import { refreshRun } from './follow';
import { describeLuns, listCacheWarnings, scratchDirectories } from '../preflight/paths';
import type { Setup } from '../engines/engine';
import { listGuardedPaths } from '../guard/paths';
import { planSampling } from '../sampler/launch';
import { stateFolder } from '../state';
import { storeStart } from './storing';

interface StartOptions {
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

/** What the editor or the command line supplies, to talk to the user while a run starts. */
export interface StartCallbacks {
  readonly signal: AbortSignal;
  /** `later` are the questions that will follow, if the answer is yes. */
  ask(question: ConsentQuestion, later: readonly ConsentQuestion[]): Promise<ConsentAnswer>;
  warn(message: string): void;
  /** Another run holds the run lock on the target or the host of this title. */
  queued(machine: string): void;
  readonly showHosts: ShowHosts;
}

/** Starts a run, and keeps its secrets out of the questions, notes and refusals that name a path. */
export async function startRun(options: StartOptions, user: StartCallbacks): Promise<ActiveRun> {
  const secrets = findSecrets(options.job.plan);
  const hide = (text: string): string => secrets.hideValues(text);
  const hideInQuestion = (question: ConsentQuestion): ConsentQuestion => ({
    ...question,
    title: hide(question.title),
    details: question.details.map(hide),
  });
  try {
    return await checkAndLaunch(options, {
      ...user,
      ask: (question, later) => user.ask(hideInQuestion(question), later.map(hideInQuestion)),
      warn: (message) => user.warn(hide(message)),
    });
  } catch (error) {
    if (secrets.values.length === 0 || !(error instanceof Error) || error === user.signal.reason)
      throw error;
    const problems = errorProblems(error).map((one) => ({ ...one, message: hide(one.message) }));
    throw Object.assign(error, { message: hide(error.message), problems });
  }
}

/** Takes the run lock and repeats the pre-flight, until that has no question left. */
async function checkAndLaunch(options: StartOptions, user: StartCallbacks): Promise<ActiveRun> {
  const { job, target, probe, store, resumes, engine: asked = 'auto' } = options;
  const engine =
    asked === 'auto' ? preferredEngine(target.address.settings, job.plan.language) : asked;
  const preflight = createPreflight({ job, target, probe, engine }, user.showHosts);
  const earlier = resumes === undefined ? undefined : store.get(resumes);

  for (;;) {
    const release = await waitForRunLock(target, preflight, user);
    let checked: PreflightResult | HostBusyError;
    try {
      // Finishing an earlier run updates the stamps of its scratch data, even if its client is gone.
      await Promise.allSettled(listRunsOn(probe).map(refreshRun));
      await retryUnclosedParts(probe);
      checked = await preflight();
      user.signal.throwIfAborted();
      if (earlier) requireSameStorage(earlier, checked);
      if (checked.pending.length === 0) return await launch(options, checked, user);
    } catch (error) {
      if (error instanceof TargetError && error.code === 'busy') continue;
      if (!(error instanceof HostBusyError)) throw error;
      checked = error;
    } finally {
      release();
    }
    // The lock is free during a question or the wait for a host, so the paths must be checked again.
    await (checked instanceof HostBusyError ? waitForHost(checked, user) : askAll(checked, user));
  }
}

/** A run that has to queue asks its questions at once, so that its user need not stay. */
async function waitForRunLock(
  target: Target,
  preflight: Preflight,
  user: StartCallbacks,
): Promise<() => void> {
  const refused = new AbortController();
  const signal = AbortSignal.any([user.signal, refused.signal]);
  let asking: Promise<void> | undefined;
  const release = await target
    .acquireRunLock(signal, () => {
      user.queued(target.address.name);
      asking = preflight(listRunningPaths()).then((checked) => askAll(checked, user));
      asking.catch((error: unknown) => refused.abort(error));
    })
    .catch((error: unknown) => {
      throw refused.signal.aborted ? refused.signal.reason : error;
    });
  await asking?.catch((error: unknown) => {
    release();
    throw error;
  });
  return release;
}

/** No lock is held meanwhile, so two targets that are each other's hosts cannot deadlock. */
async function waitForHost({ address }: HostBusyError, user: StartCallbacks): Promise<void> {
  const onQueued = (): void => user.queued(targetTitle(address));
  const release = await createTarget(address).acquireRunLock(user.signal, onQueued);
  release();
}

async function askAll({ pending }: PreflightResult, user: StartCallbacks): Promise<void> {
  for (const [index, { question, grant }] of pending.entries()) {
    const later = pending.slice(index + 1).map((entry) => entry.question);
    const answer = await user.ask(question, later);
    if (answer === 'no') {
      const message = `Nothing was run, since the answer was no: ${question.title}`;
      throw refusal('no-consent', message, question.span);
    }
    grant(answer);
  }
}

/** The rest of a run must be measured on the machines and the storage that its beginning was. */
function requireSameStorage({ id, environment }: RunRecord, checked: PreflightResult): void {
  const changes = listStorageChanges(environment, describeEnvironment(checked));
  if (changes.length === 0) return;
  const message = `The run ${id} cannot be resumed, since this has changed: ${listed(changes)}. Its points would come from two different systems. Start a new run instead.`;
  throw refusal('changed-since-run', message);
}

function listRunsOn(probe: Probe): ActiveRun[] {
  return attachableRuns().filter(({ setup, parts = [] }) =>
    [setup.probe, ...parts].some((machine) => isSameRunsFolder(machine, probe)),
  );
}

/** Starts a run that has passed the pre-flight: its record, its parts on the hosts, then its engine. */
async function launch(
  options: StartOptions,
  checked: PreflightResult,
  user: StartCallbacks,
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
    fioInterface: target.address.settings.fioInterface,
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
    await startParts(id, parts, onHosts ?? [], job);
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
  for (const message of [...warnings, ...approximations]) user.warn(message);
  return active;
}

async function startEngine(active: ActiveRun, prepared: Launch, target: Target): Promise<void> {
  const { run, setup, watched, parts = [] } = active;
  const guard = { paths: setup.guarded ?? [], stamped: watched.map(({ path }) => path) };
  try {
    await target.start(run, prepared, guard, planSampling(setup.job, setup));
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
    startedAt: now.toISOString(),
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
