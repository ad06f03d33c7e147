import { listed } from '#common/words';
import { listStorageChanges } from '#results/match/identity';
import type { RunRecord } from '#common/record';
import { findSecrets } from '#common/plan/secrets';
import { createPreflight, type Preflight, type PreflightResult } from '../preflight';
import type { ConsentAnswer, ConsentQuestion } from '../preflight/questions';
import { activeRuns, attachableRuns, listMachineRuns, type ActiveRun } from './active';
import { preferredEngine } from '../engines';
import { refreshRun } from './follow';
import { HostBusyError, isSameRunsFolder, retryUnclosedParts } from '../hosts/parts';
import type { HostInspections } from '../hosts/inspection';
import { refusal, problemsOf } from '../job';
import { describeEnvironment, launch, type StartOptions } from './launch';
import { createTarget } from '../targets';
import { TargetError, targetTitle, type Probe, type Target } from '../targets/target';

export type { StartOptions as Order };

/** How the shell around the run core talks to its user. */
export interface StartCallbacks {
  readonly signal: AbortSignal;
  /** `later` are the questions that will follow, if the answer is yes. */
  ask(question: ConsentQuestion, later: readonly ConsentQuestion[]): Promise<ConsentAnswer>;
  warn(message: string): void;
  /** Another run has its turn on the target or the host of this title. */
  queued(machine: string): void;
  /** Comes at each look at a profile's hosts, before anything is refused or asked. */
  showHosts(inspections: HostInspections): Promise<void> | void;
}

/** Pre-flight, consent, a turn on the target, and the start. It throws rather than risk anything. */
export async function checkAndLaunch(
  order: StartOptions,
  user: StartCallbacks,
): Promise<ActiveRun> {
  const { job, target, probe, store, resumes, engine: asked = 'auto' } = order;
  const engine =
    asked === 'auto' ? preferredEngine(target.address.settings, job.plan.language) : asked;
  const checks = createPreflight({ job, target, probe, engine }, async (inspections) =>
    user.showHosts(inspections),
  );
  const earlier = resumes === undefined ? undefined : store.get(resumes);

  for (;;) {
    const release = await waitForRunLock(target, checks, user);
    let cleared: PreflightResult | HostBusyError;
    try {
      // An earlier run's end tells what its scratch data is now, even if its client is gone.
      await Promise.allSettled(listRunsOn(probe).map(refreshRun));
      await retryUnclosedParts(probe);
      cleared = await checks.check();
      user.signal.throwIfAborted();
      if (earlier) requireSameStorage(earlier, cleared);
      if (cleared.pending.length === 0)
        return await launch(order, cleared, (text) => user.warn(text));
    } catch (error) {
      if (error instanceof TargetError && error.code === 'busy') continue;
      if (!(error instanceof HostBusyError)) throw error;
      cleared = error;
    } finally {
      release();
    }
    // Nobody waits on a question or on a host, and after either the paths are looked at again.
    await (cleared instanceof HostBusyError ? waitForHost(cleared, user) : askAll(cleared, user));
  }
}

/** A run that has to queue asks its questions at once, so that its user need not stay. */
async function waitForRunLock(
  target: Target,
  checks: Preflight,
  user: StartCallbacks,
): Promise<() => void> {
  const leaving = new AbortController();
  const signal = AbortSignal.any([user.signal, leaving.signal]);
  let asking: Promise<void> | undefined;
  const release = await target
    .acquireRunLock(signal, () => {
      user.queued(target.address.name);
      const going = activeRuns.all().flatMap(listMachineRuns);
      const ahead = {
        watched: going.flatMap(({ watched }) => watched.map(({ path }) => path)),
        written: going.flatMap(({ written }) => written),
      };
      asking = checks.check(ahead).then((cleared) => askAll(cleared, user));
      asking.catch((error: unknown) => leaving.abort(error));
    })
    .catch((error: unknown) => {
      throw leaving.signal.aborted ? leaving.signal.reason : error;
    });
  await asking?.catch((error: unknown) => {
    release();
    throw error;
  });
  return release;
}

/** No turn is held meanwhile, so two targets that are each other's hosts cannot block each other. */
async function waitForHost({ address }: HostBusyError, user: StartCallbacks): Promise<void> {
  const release = await createTarget(address).acquireRunLock(user.signal, () =>
    user.queued(targetTitle(address)),
  );
  release();
}

async function askAll({ pending: open }: PreflightResult, user: StartCallbacks): Promise<void> {
  for (const [index, { question, settle: grant }] of open.entries()) {
    const later = open.slice(index + 1).map((entry) => entry.question);
    const answer = await user.ask(question, later);
    if (answer === 'no')
      throw refusal(
        'no-consent',
        `Nothing was run, since the answer was no: ${question.title}`,
        question.span,
      );
    grant(answer);
  }
}

/** The rest of a run must be measured on the machines and the storage that its beginning was. */
function requireSameStorage({ id, environment }: RunRecord, cleared: PreflightResult): void {
  const changes = listStorageChanges(environment, describeEnvironment(cleared));
  if (changes.length === 0) return;
  const message = `The run ${id} cannot be resumed, since this has changed: ${listed(changes)}. Its points would come from two different systems. Start a new run instead.`;
  throw refusal('changed-since-run', message);
}

function listRunsOn(probe: Probe): ActiveRun[] {
  return attachableRuns().filter(({ setup, parts = [] }) =>
    [setup.probe, ...parts].some((machine) => isSameRunsFolder(machine, probe)),
  );
}

/** Starts a run, and keeps its secrets out of the questions, notes and refusals that name a path. */
export async function startRun(order: StartOptions, user: StartCallbacks): Promise<ActiveRun> {
  const secrets = findSecrets(order.job.plan);
  const hide = (text: string): string => secrets.hideValues(text);
  const hideInQuestion = (question: ConsentQuestion): ConsentQuestion => ({
    ...question,
    title: hide(question.title),
    details: question.details.map(hide),
  });
  try {
    return await checkAndLaunch(order, {
      ...user,
      ask: (question, later) => user.ask(hideInQuestion(question), later.map(hideInQuestion)),
      warn: (message) => user.warn(hide(message)),
    });
  } catch (error) {
    if (secrets.values.length === 0 || !(error instanceof Error) || error === user.signal.reason)
      throw error;
    const problems = problemsOf(error).map((problem) => ({
      ...problem,
      message: hide(problem.message),
    }));
    throw Object.assign(error, { message: hide(error.message), problems });
  }
}
