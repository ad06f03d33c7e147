import { existsSync, rmSync } from 'node:fs';
import { posix, win32 } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findSecrets } from '#common/plan/secrets';
import { SCHEMA, UNCHOSEN_ENGINE, type Environment, type RunRecord } from '#common/record';
import { listed } from '#common/words';
import { termsFor } from '#languages';
import { listStorageChanges, accessDigest, routeDigest } from '#results/match/identity';
import { errorProblems, reasonAndRemedy } from '#common/errors';
import { Store } from '#results/store';
import { prepareSubmission } from '../batch/submission';
import { preferredEngine } from '../engines';
import type { ShowHosts } from '../hosts/inspection';
import { describeEnvironment, layOutHosts } from '../hosts/layout';
import {
  HostBusyError,
  isSameRunsFolder,
  listUnclosedParts,
  retryUnclosedParts,
  startParts,
  discardParts,
} from '../hosts/parts';
import { countResults, refusal, type Job } from '../job';
import { createPreflight, type Preflight, type PreflightResult } from '../preflight';
import { holdConsent } from '../preflight/procedureConsent';
import type { ConsentAnswer, ConsentQuestion } from '../preflight/questions';
import { createTarget } from '../targets';
import { TargetError, targetTitle, type Probe, type Target, type Launch } from '../targets/target';
import type { Scheduler, TargetAddress } from '../targets/target';
import { listLaunchedRuns, listRunningPaths, activeRuns, type ActiveRun } from './active';
import { readResumedRecords, refreshRun } from './follow';
import { requireNotResumed } from './resume';
import { listRelativePathNotes } from '../preflight/relativePaths';
import { describeLuns, listCacheWarnings, scratchDirectories } from '../preflight/paths';
import type { Setup } from '../engines/engine';
import { listGuardedPaths } from '../guard/paths';
import { planSampling } from '../sampler/launch';
import { stateFolder } from '../state';
import { storeStart } from './storing';

export interface StartOptions {
  readonly job: Job;
  readonly target: Target;
  readonly probe: Probe;
  /** An engine's name. Without one, the target's own setting applies, or else `auto`. */
  readonly engine?: string | undefined;
  readonly store: Store;
  readonly label?: string | undefined;
  readonly resumes?: string | undefined;
  /** Present where the run belongs to a procedure. */
  readonly procedure?: ProcedureOptions | undefined;
}

interface ProcedureOptions {
  readonly id: string;
  /** What the step before this one ran on. */
  readonly environment?: Environment | undefined;
  /** Its set-up commands may make a new file system for each turn, so only the machines must stay. */
  readonly mayReplaceStorage: boolean;
}

/** A run that has passed the pre-flight, with all that its launch needs. */
interface CheckedRun {
  readonly active: ActiveRun;
  /** What the user is told once it has started. */
  readonly notes: readonly string[];
  start(): Promise<void>;
}

/** For so long, other clients do not take a run without a process for dead. */
const STARTING_MS = 60_000;

/** How long a queued run waits before it tries again to reach its target. */
const RECONNECT_MS = 5000;

/** What the editor or the command line supplies, to talk to the user while a run starts. */
export interface StartCallbacks {
  readonly signal: AbortSignal;
  /** `later` are the questions that will follow, if the answer is yes. */
  ask(
    question: ConsentQuestion,
    later: readonly ConsentQuestion[],
    target?: TargetAddress,
  ): Promise<ConsentAnswer>;
  warn(message: string): void;
  /** Another run holds the run lock on the target or the host of this title. */
  queued(machine: string, outage?: TargetError): void;
  /** The wait and the questions are over, and the run's record is about to be stored. */
  launching?(): void;
  readonly showHosts: ShowHosts;
}

export function startRun(options: StartOptions, user: StartCallbacks): Promise<ActiveRun> {
  return withSecretsHidden(options, user, (discreet) =>
    whenAllowed(options, discreet, (checked) => launch(options, checked, discreet)),
  );
}

/** Makes every check and asks every question that `startRun` would, and starts and stores nothing. */
export function checkRun(
  options: StartOptions,
  user: StartCallbacks,
  id: string,
): Promise<ActiveRun> {
  return withSecretsHidden(options, user, (discreet) =>
    whenAllowed(options, discreet, async (checked) => prepareRun(options, checked, id).active),
  );
}

/** Keeps a job's secrets out of the questions, notes and refusals that name a path. */
async function withSecretsHidden(
  { job, target }: StartOptions,
  user: StartCallbacks,
  start: (user: StartCallbacks) => Promise<ActiveRun>,
): Promise<ActiveRun> {
  const secrets = findSecrets(job.plan);
  const hide = (text: string): string => secrets.hideValues(text);
  const hideInQuestion = (question: ConsentQuestion): ConsentQuestion => ({
    ...question,
    title: hide(question.title),
    details: question.details.map(hide),
  });
  try {
    return await start({
      ...user,
      ask: (question, later) =>
        user.ask(hideInQuestion(question), later.map(hideInQuestion), target.address),
      warn: (message) => user.warn(hide(message)),
    });
  } catch (error) {
    if (secrets.values.length === 0 || !(error instanceof Error) || error === user.signal.reason)
      throw error;
    const problems = errorProblems(error).map((one) => ({ ...one, message: hide(one.message) }));
    throw Object.assign(error, { message: hide(error.message), problems });
  }
}

/** Takes the run lock and repeats the pre-flight, until that has no question left. `go` has the lock. */
async function whenAllowed(
  options: StartOptions,
  user: StartCallbacks,
  go: (checked: PreflightResult) => Promise<ActiveRun>,
): Promise<ActiveRun> {
  const { job, target, probe, store, resumes, procedure } = options;
  const engine = wantedEngine(options);
  const preflight = createPreflight(
    { job, target, probe, engine, procedure: procedure?.id },
    user.showHosts,
  );
  const earlier = resumes === undefined ? undefined : store.get(resumes);
  const startedAt = new Date();
  requireNotResumed(options, startedAt);

  // A run that was given up may still hold the lock.
  await retryUnclosedParts(probe);
  for (;;) {
    const release = await waitThroughOutages(options, preflight, user);
    let checked: PreflightResult | HostBusyError;
    try {
      // Finishing an earlier run updates the stamps of its scratch data, even if its client is gone.
      await Promise.allSettled(listRunsOn(probe).map(refreshRun));
      await retryUnclosedParts(probe);
      requireNotResumed(options, startedAt);
      checked = await preflight();
      user.signal.throwIfAborted();
      // A batch job compares its storage itself.
      if (!target.scheduler) requireSameStorage(earlier, procedure, checked);
      if (checked.pending.length === 0) {
        if (procedure) holdConsents(procedure.id, checked);
        return await go(checked);
      }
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

function wantedEngine({ job: { plan }, target, engine = 'auto' }: StartOptions): string {
  return engine === 'auto' ? preferredEngine(target.address.settings, plan.language) : engine;
}

/** A run that is in the queue stays there when the connection is lost. */
async function waitThroughOutages(
  { target, probe }: StartOptions,
  preflight: Preflight,
  user: StartCallbacks,
): Promise<() => void> {
  let isQueued = false;
  const queued = (machine: string): void => {
    for (const { run } of isQueued ? [] : listUnclosedParts(probe)) {
      user.warn(`The run ${run.id} was given up, but could not be ended on ${machine}.`);
    }
    isQueued = true;
    user.queued(machine);
  };
  for (;;) {
    try {
      if (isQueued) await retryUnclosedParts(probe);
      return await waitForRunLock(target, preflight, { ...user, queued });
    } catch (error) {
      if (!isQueued || !(error instanceof TargetError) || error.code !== 'unreachable') throw error;
      user.queued(target.address.name, error);
    }
    await sleep(RECONNECT_MS, undefined, { signal: user.signal }).catch(() =>
      user.signal.throwIfAborted(),
    );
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
function requireSameStorage(
  earlier: RunRecord | undefined,
  procedure: ProcedureOptions | undefined,
  checked: PreflightResult,
): void {
  const environment = earlier?.environment ?? procedure?.environment;
  if (!environment) return;
  const paths = procedure?.mayReplaceStorage ? [] : undefined;
  const changes = listStorageChanges(environment, describeEnvironment(checked), paths);
  if (changes.length === 0) return;
  const outcome = earlier ? `The run ${earlier.id} cannot be resumed` : 'The run was stopped';
  const message = `${outcome}, since this has changed: ${listed(changes)}. Its points would come from two different systems. Start a new run instead.`;
  throw refusal('changed-since-run', message);
}

function holdConsents(procedure: string, checked: PreflightResult): void {
  for (const { machine, touched, written } of [checked, ...checked.hosts]) {
    const own = touched.filter(({ facts }) => written.includes(facts.realPath));
    for (const { facts } of own) holdConsent(procedure, machine, facts);
  }
}

function listRunsOn(probe: Probe): ActiveRun[] {
  return listLaunchedRuns().filter(({ setup, parts = [] }) =>
    [setup.probe, ...parts].some((machine) => isSameRunsFolder(machine, probe)),
  );
}

function prepareRun(options: StartOptions, checked: PreflightResult, id: string): CheckedRun {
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

/** Starts a run that has passed the pre-flight: its record, its parts on the hosts, then its engine. */
async function launch(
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
    const message = `Its result could not be kept in ${place}: ${reasonAndRemedy(error)}`;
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
