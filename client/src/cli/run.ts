import { existsSync, realpathSync } from 'node:fs';
import { dirname, basename } from 'node:path';
import { describeError } from '#common/errors';
import type { RunRecord } from '#common/record';
import { connectionTo } from '#common/targets';
import { adapterFor } from '#languages';
import { measuredBy } from '#report/figures';
import { hostsKey, hostsText } from '#report/text/hosts';
import { extentText } from '#report/text/plan';
import { progressText, recordText } from '#report/text/record';
import { Store, type StoredRecord } from '#results/store';
import { createJob } from '#run/job';
import { activeRuns, attachableRuns, reloadActiveRun, noteRename } from '#run/lifecycle/active';
import type { ActiveRun } from '#run/lifecycle/active';
import {
  abandonRun,
  followRun,
  refreshRun,
  SaveError,
  type RunUpdate,
} from '#run/lifecycle/follow';
import {
  isResumable,
  pointsSoFar,
  requireSameConditions,
  requireSecrets,
  reusableVariables,
} from '#run/lifecycle/resume';
import { startRun } from '#run/lifecycle/start';
import { findTarget, probeTarget, createTarget } from '#run/targets';
import {
  EXIT,
  CommandError,
  failure,
  usageError,
  log,
  diagnosticText,
  print,
  printJson,
} from './command';
import type { ConsentOptions, ProfileOptions, ResultsOptions } from './command';
import { askForConsent } from './consent';
import { openProfile, planOrFail } from './profile';
import { requireRecord, openStore } from './stored';

interface RunOptions extends ProfileOptions, ConsentOptions {
  readonly rd?: readonly string[];
  readonly target?: string;
  readonly engine: string;
  readonly smoke?: boolean;
  readonly repeat?: number;
  readonly label?: string;
}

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
  const store = earlier?.store ?? openStore(dirname(plan.file));
  const target = createTarget(findTarget(opened.configured, options.target));
  if (earlier) requireSameConditions(earlier.record, plan, target.address);
  const probe = await probeTarget(target);

  const signal = abortOnCtrlC();
  const startOptions = {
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
  const active = await startRun(startOptions, {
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
  const once = job.runs.filter(({ round = 1 }) => round === 1);
  const extent = extentText(once, job.request.smoke ? [] : job.plan.rdDirectives);
  log(`Run ${active.run.id}: ${extent}, with ${measuredBy(active.record)}.`);
  return watch(active, options, signal);
}

/** Runs the points that a record lacks, as the profile has them now. */
export async function resume(
  id: string,
  options: ConsentOptions & ProfileOptions,
): Promise<number> {
  const store = openStore();
  const active = attachableRuns().find((one) => one.run.id === id);
  if (active) await refreshRun(active);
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
  if (id !== undefined && options.giveUp && !activeRuns.get(id))
    return closeUnreachableRecord(id, options);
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
function closeUnreachableRecord(id: string, options: ResultsOptions): number {
  const store = openStore();
  const record = store.get(id);
  if (record?.status !== 'running') throw failure(`The run ${id} is not going.`);
  const message = 'The record was closed without reaching the run, which may still be going.';
  const problems = [{ code: 'interrupted', message }];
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

/** Shows a run until it ends. Ctrl-C cancels it. Any other end of this process leaves it running. */
async function watch(
  active: ActiveRun,
  options: ResultsOptions,
  interrupted: AbortSignal,
): Promise<number> {
  const detaching = new AbortController();
  const detach = (): void => detaching.abort();
  const requestCancel = (): void => {
    log('Cancelling. Press Ctrl-C again to stop waiting for that.');
    process.once('SIGINT', detach);
    createTarget(reloadActiveRun(active).address)
      .cancel(active.run)
      .catch((error: unknown) => log(`The run could not be cancelled: ${describeError(error)}`));
  };
  if (interrupted.aborted) requestCancel();
  else interrupted.addEventListener('abort', requestCancel);
  process.once('SIGTERM', detach).once('SIGHUP', detach);

  let shown = '';
  let folder = readCurrentFolder();
  const show = ({ live, outage }: RunUpdate): void => {
    const [before, now] = [folder, readCurrentFolder()];
    folder = now;
    if (before && now && before !== now)
      noteRename(active.run.id, ...findRenamedFolder(before, now));
    const text =
      outage === undefined
        ? live && progressText(active.setup, live)
        : `The connection was lost. The run continues; reconnecting. ${outage}`;
    if (text !== undefined && text !== shown) log(text);
    shown = text ?? shown;
  };
  try {
    const record = await followRun(active, detaching.signal, show);
    if (!record) throw failure(`The record of ${active.run.id} has been deleted.`);
    const status = printResult(record, active.storeRoot, options);
    return interrupted.aborted && status !== EXIT.success ? EXIT.interrupted : status;
  } catch (error) {
    if (error instanceof SaveError) {
      const remedy = `To keep it then: benchlens attach ${active.run.id}`;
      throw failure(`${error.message} ${remedy}`);
    }
    if (!detaching.signal.aborted) throw error;
    throw new CommandError(
      EXIT.interrupted,
      `The run may still be going. Follow it with: benchlens attach ${active.run.id}`,
    );
  }
}

/** Aborts at the first Ctrl-C, which then no longer ends the process. */
function abortOnCtrlC(): AbortSignal {
  const interrupted = new AbortController();
  process.once('SIGINT', () => interrupted.abort());
  return interrupted.signal;
}

function printResult(record: StoredRecord, storeRoot: string, { format }: ResultsOptions): number {
  for (const problem of record.problems) log(diagnosticText({ severity: 'error', ...problem }));
  // Only custom results are compared with other records, and listing a store takes time.
  const others = adapterFor(record).customResults ? new Store(storeRoot).list().records : [];
  if (format === 'json') printJson(record);
  else print(recordText(record, others));
  const isUnmet = record.answers?.some((one) => one.kind === 'require' && one.status !== 'pass');
  if (record.status === 'completed') return isUnmet ? EXIT.failure : EXIT.success;
  return record.status === 'cancelled' ? EXIT.interrupted : EXIT.failure;
}

/** A process keeps its current folder through a rename, so a new real path reveals one. */
function readCurrentFolder(): string | undefined {
  try {
    return realpathSync.native('.');
  } catch {
    return undefined;
  }
}

/** `/a/b/c` becomes `/a/x/c` when `/a/b` is renamed. */
function findRenamedFolder(from: string, to: string): [string, string] {
  const isParentRenamed = basename(from) === basename(to) && !existsSync(dirname(from));
  return isParentRenamed ? findRenamedFolder(dirname(from), dirname(to)) : [from, to];
}
