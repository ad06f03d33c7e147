import { dirname } from 'node:path';
import type { RunRecord } from '#common/record';
import { connectionTo } from '#common/targets';
import { measuredBy } from '#report/figures';
import { hostsKey, hostsText } from '#report/text/hosts';
import { extentText } from '#report/text/plan';
import { Store, type StoredRecord } from '#results/store';
import { createJob } from '#run/job';
import { activeRuns, attachableRuns, type ActiveRun } from '#run/lifecycle/active';
import { abandonRun, followRun, refreshRun } from '#run/lifecycle/follow';
import {
  isResumable,
  pointsSoFar,
  requireSameConditions,
  requireSecrets,
  reusableVariables,
} from '#run/lifecycle/resume';
import { startRun } from '#run/lifecycle/start';
import { findTarget, probeTarget, createTarget } from '#run/targets';
import { askForConsent } from './consent';
import { EXIT } from './options';
import type { ConsentOptions, ProfileOptions, ResultsOptions, RunOptions } from './options';
import { CommandError, failure, usageError, log } from './output';
import { openProfile, planOrFail } from './profile';
import { requireRecord, openCurrentStore } from './stored';
import { printResult, abortOnCtrlC, watch } from './watch';

export function run(file: string, options: RunOptions): Promise<number> {
  return startAndWatch(file, options);
}

async function startAndWatch(
  file: string,
  options: RunOptions,
  earlier?: { record: RunRecord; store: Store },
): Promise<number> {
  const opened = await openProfile(file, options, earlier && reusableVariables(earlier.record));
  for (const warning of opened.configured.warnings ?? []) log(`Warning: ${warning}`);
  const planning = opened.planning();
  if (earlier && !planning.plan) requireSecrets(earlier.record, planning.missingVariables);
  const plan = planOrFail(file, planning);
  const request = { rds: options.rd, smoke: options.smoke, repeat: options.repeat };
  const job = createJob(plan, request, earlier && pointsSoFar(earlier.record, earlier.store));
  const store = earlier?.store ?? new Store(Store.findRoot(dirname(plan.file), process.cwd()));
  const target = createTarget(findTarget(opened.configured, options.target));
  if (earlier) requireSameConditions(earlier.record, plan, target.address);
  const probe = await probeTarget(target);

  const signal = abortOnCtrlC();
  const order = {
    job,
    target,
    probe,
    store,
    engine: options.engine,
    label: options.label,
    resumes: earlier?.record.id,
  };
  const { isLocal } = connectionTo(target.address);
  let shown = '';
  const active = await startRun(order, {
    signal,
    ask: (question, later) => askForConsent([question, ...later], options, isLocal),
    warn: (message) => log(`Note: ${message}`),
    queued: (machine) => log(`Another run is going on ${machine}. This one waits for its turn.`),
    showHosts: (inspections) => {
      if (hostsKey(inspections) !== shown) log(hostsText(inspections));
      shown = hostsKey(inspections);
    },
  }).catch((error: unknown) => {
    throw signal.aborted
      ? new CommandError(EXIT.interrupted, 'Interrupted. Nothing was run.')
      : error;
  });
  log(`Run ${active.run.id}: ${extentText(job.runs)}, with ${measuredBy(active.record)}.`);
  return watch(active, options, signal);
}

/** Runs the points that a record lacks, as the profile has them now. */
export async function resume(
  id: string,
  options: ConsentOptions & ProfileOptions,
): Promise<number> {
  const store = openCurrentStore();
  await Promise.all(
    attachableRuns()
      .filter((active) => active.run.id === id)
      .map(refreshRun),
  );
  const record = requireRecord(store, id);
  if (!isResumable(record))
    throw failure(`The run ${id} is ${record.status}, so there is nothing to resume.`);
  const { request, target, engine, label, language } = record;
  const same = { ...request, rd: request.rds, target, engine, label, language };
  return startAndWatch(store.profilePath(record), { ...options, ...same }, { record, store });
}

export async function attach(id: string | undefined, options: ResultsOptions): Promise<number> {
  return watch(requireActiveRun(id), options, abortOnCtrlC());
}

export async function cancel(
  id: string | undefined,
  options: ResultsOptions & { readonly giveUp?: boolean },
): Promise<number> {
  if (id !== undefined && options.giveUp && !activeRuns.get(id)) return closeOrphan(id, options);
  const active = requireActiveRun(id);
  const cancelling = createTarget(active.address).cancel(active.run);
  const wasDelivered = await cancelling.then(
    () => true,
    (error: unknown) => {
      if (!options.giveUp) throw error;
      return false;
    },
  );
  const record = wasDelivered
    ? await followRun(active, new AbortController().signal, () => undefined)
    : await abandonRun(active);
  if (record) printResult(record, active.storeRoot, options);
  return EXIT.success;
}

/** A record that another user or machine started. Nothing here knows how to reach its run. */
function closeOrphan(id: string, options: ResultsOptions): number {
  const store = openCurrentStore();
  const record = store.get(id);
  if (record?.status !== 'running') throw failure(`The run ${id} is not going.`);
  const problems = [
    {
      code: 'interrupted',
      message: 'The record was closed without reaching the run, which may still be going.',
    },
  ];
  const closed: StoredRecord = { ...record, status: 'interrupted', problems, label: undefined };
  store.save(closed);
  printResult(closed, store.root, options);
  return EXIT.success;
}

function requireActiveRun(id: string | undefined): ActiveRun {
  const runs = attachableRuns().filter((active) => id === undefined || active.run.id === id);
  const [only] = runs;
  if (only && runs.length === 1) return only;
  if (!only) throw failure(id === undefined ? 'No run is going.' : `The run ${id} is not going.`);
  const choices = runs.map(({ record }) => `${record.id} (${record.profile} on ${record.target})`);
  throw usageError(`Several runs are going. Name one of: ${choices.join(', ')}`);
}
