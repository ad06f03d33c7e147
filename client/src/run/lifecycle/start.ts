// Repeats the pre-flight under the target's run lock until the run may start.
import { findSecrets } from '#common/plan/secrets';
import type { Environment, RunRecord } from '#common/record';
import { listed } from '#common/words';
import { listStorageChanges } from '#results/match/identity';
import { errorProblems } from '#common/errors';
import { Store } from '#results/store';
import type { ShowHosts } from '../hosts/inspection';
import { describeEnvironment } from '../hosts/layout';
import { HostBusyError, isSameRunsFolder, retryUnclosedParts } from '../hosts/parts';
import { refusal, type Job } from '../job';
import { createPreflight, type PreflightResult } from '../preflight';
import { holdConsent } from '../preflight/procedureConsent';
import type { ConsentAnswer, ConsentQuestion } from '../preflight/questions';
import { TargetError, type Probe, type Target } from '../targets/target';
import type { TargetAddress } from '../targets/target';
import { listLaunchedRuns, type ActiveRun } from './active';
import { refreshRun } from './follow';
import { requireNotResumed } from './resume';
import { launch, prepareRun, wantedEngine } from './launch';
import { askAll, waitForHost, waitThroughOutages } from './waiting';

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

export interface QueueWait {
  readonly outage?: TargetError | undefined;
  /** The run that holds the lock, where that is known. */
  readonly other?: string | undefined;
  /** The run may still be refused. If it is not, and still has to wait, `queued` is called again. */
  readonly isBeingChecked?: boolean;
}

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
  queued(machine: string, wait?: QueueWait): void;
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
  const message = `${outcome}, because the following has changed: ${listed(changes)}. Its points would come from two different systems. Start a new run instead.`;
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
