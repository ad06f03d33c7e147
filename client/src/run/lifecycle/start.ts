import { findSecrets } from '#common/plan/secrets';
import type { RunRecord } from '#common/record';
import { listed } from '#common/words';
import { listStorageChanges } from '#results/match/identity';
import { preferredEngine } from '../engines';
import type { ShowHosts } from '../hosts/inspection';
import { describeEnvironment } from '../hosts/layout';
import { HostBusyError, isSameRunsFolder, retryUnclosedParts } from '../hosts/parts';
import { refusal } from '../job';
import { errorProblems } from '#common/errors';
import { createPreflight, type Preflight, type PreflightResult } from '../preflight';
import type { ConsentAnswer, ConsentQuestion } from '../preflight/questions';
import { createTarget } from '../targets';
import { TargetError, targetTitle, type Probe, type Target } from '../targets/target';
import { attachableRuns, listRunningPaths, type ActiveRun } from './active';
import { refreshRun } from './follow';
import { launch, type StartOptions } from './launch';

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
      if (checked.pending.length === 0)
        return await launch(options, checked, (text) => user.warn(text));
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
