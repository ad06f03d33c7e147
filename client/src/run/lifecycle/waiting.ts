// What a run waits for before it starts: the run lock, a busy host, and the user's answers.
import { setTimeout as sleep } from 'node:timers/promises';
import { HostBusyError, listUnclosedParts, retryUnclosedParts } from '../hosts/parts';
import { refusal } from '../job';
import type { Preflight, PreflightResult } from '../preflight';
import { createTarget } from '../targets';
import { TargetError, targetTitle, type Target } from '../targets/target';
import { describeOtherRun, listRunningPaths } from './active';
import type { QueueWait, StartCallbacks, StartOptions } from './start';

/** How long a queued run waits before it tries again to reach its target. */
const RECONNECT_MS = 5000;

/** "waiting for another run on lab to end (nightly.vdb)". */
export function waitingText(machine: string, other: string | undefined): string {
  return `waiting for another run on ${machine} to end${other === undefined ? '' : ` (${other})`}`;
}

/** A run that is in the queue stays there when the connection is lost. */
export async function waitThroughOutages(
  { target, probe }: StartOptions,
  preflight: Preflight,
  user: StartCallbacks,
): Promise<() => void> {
  let isQueued = false;
  const queued = (machine: string, wait?: QueueWait): void => {
    for (const { run } of isQueued ? [] : listUnclosedParts(probe)) {
      user.warn(
        `The run ${run.id} was given up earlier, but could not be stopped on ${machine}. It may still be running there.`,
      );
    }
    isQueued = true;
    user.queued(machine, wait);
  };
  for (;;) {
    try {
      if (isQueued) await retryUnclosedParts(probe);
      return await waitForRunLock(target, preflight, { ...user, queued });
    } catch (error) {
      if (!isQueued || !(error instanceof TargetError) || error.code !== 'unreachable') throw error;
      user.queued(target.address.name, { outage: error });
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
  let isWaiting = true;
  const release = await target
    .acquireRunLock(signal, (otherId) => {
      const other = describeOtherRun(otherId);
      user.queued(target.address.name, { other, isBeingChecked: true });
      asking = preflight(listRunningPaths()).then(async (checked) => {
        await askAll(checked, user);
        if (isWaiting) user.queued(target.address.name, { other });
      });
      asking.catch((error: unknown) => refused.abort(error));
    })
    .catch((error: unknown) => {
      throw refused.signal.aborted ? refused.signal.reason : error;
    })
    .finally(() => (isWaiting = false));
  await asking?.catch((error: unknown) => {
    release();
    throw error;
  });
  return release;
}

/** No lock is held meanwhile, so two targets that are each other's hosts cannot deadlock. */
export async function waitForHost({ address }: HostBusyError, user: StartCallbacks): Promise<void> {
  const onQueued = (otherId?: string): void =>
    user.queued(targetTitle(address), { other: describeOtherRun(otherId) });
  const release = await createTarget(address).acquireRunLock(user.signal, onQueued);
  release();
}

export async function askAll({ pending }: PreflightResult, user: StartCallbacks): Promise<void> {
  for (const [index, { question, grant }] of pending.entries()) {
    const later = pending.slice(index + 1).map((entry) => entry.question);
    const answer = await user.ask(question, later);
    if (answer === 'no') {
      const message = `You did not consent, so nothing was run. The question was: ${question.title}`;
      throw refusal('no-consent', message, question.span);
    }
    grant(answer);
  }
}
