// What clients do with a job, whether that is one run on the target or a procedure of many.
import type { StoredRecord } from '#results/store';
import { reloadActiveRun, type ActiveRun } from '../lifecycle/active';
import { abandonRun, followRun, type RunUpdate } from '../lifecycle/follow';
import { startRun, type StartCallbacks, type StartOptions } from '../lifecycle/start';
import { createTarget } from '../targets';
import { findActiveStep, followProcedure } from './follow';
import { listStages, readProcedure, requestStop } from './procedure';
import { startProcedure } from './start';
import { listSearches } from './trials';

export function startJob(options: StartOptions, user: StartCallbacks): Promise<ActiveRun> {
  if (listSearches(options.job).length === 0) return startRun(options, user);
  return startProcedure([options], listStages(options.job, 0), user);
}

/** Gives the final record, which for a comparison in turns is the first side's. `signal` only stops watching. */
export function followJob(
  active: ActiveRun,
  signal: AbortSignal,
  onUpdate: (update: RunUpdate) => void,
): Promise<StoredRecord | undefined> {
  return (active.procedure ? followProcedure : followRun)(active, signal, onUpdate);
}

/** The client that follows the job then closes its record. Throws if the target cannot be reached. */
export async function cancelJob(active: ActiveRun): Promise<void> {
  const id = active.procedure?.id;
  if (id !== undefined) requestStop(id, 'cancel');
  const procedure = id === undefined ? undefined : readProcedure(id);
  const running =
    id === undefined ? reloadActiveRun(active) : procedure && findActiveStep(procedure);
  if (running) await createTarget(running.address).cancel(running.run);
}

/** Closes the record of a job whose target is gone for good. */
export function abandonJob(active: ActiveRun): Promise<StoredRecord | undefined> {
  if (!active.procedure) return abandonRun(active);
  requestStop(active.procedure.id, 'give-up');
  return followProcedure(active, new AbortController().signal, () => undefined);
}
