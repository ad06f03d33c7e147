import { existsSync, realpathSync } from 'node:fs';
import { dirname, basename, resolve } from 'node:path';
import { describeError } from '#common/errors';
import type { RunRecord } from '#common/record';
import { connectionTo } from '#common/targets';
import { counted, listed } from '#common/words';
import { adapterFor } from '#languages';
import { measuredBy } from '#report/figures';
import { hostsKey, hostsText } from '#report/text/hosts';
import { extentText } from '#report/text/plan';
import { recordText } from '#report/text/record';
import { findResumeChain } from '#results/compare/sides';
import { Store, type StoredRecord } from '#results/store';
import { createJob, refusal } from '#run/job';
import { activeRuns, attachableRuns, explainDamagedEntry, noteRename } from '#run/lifecycle/active';
import type { ActiveRun } from '#run/lifecycle/active';
import { refreshRun, SaveError, type RunUpdate } from '#run/lifecycle/follow';
import {
  isResumable,
  MissingSecrets,
  pointsSoFar,
  requireSameConditions,
  requireSecrets,
  reusableVariables,
} from '#run/lifecycle/resume';
import type { StartCallbacks } from '#run/lifecycle/start';
import { abandonJob, cancelJob, followJob, startJob } from '#run/procedures';
import { startTurns, type TurnsOptions } from '#run/procedures/turns';
import { findTarget, probeTarget, createTarget } from '#run/targets';
import { needsLogin } from '#run/targets/prompts';
import { TargetError } from '#run/targets/target';
import {
  EXIT,
  CommandError,
  failure,
  usageError,
  log,
  diagnosticText,
  print,
  printJson,
  toCommandError,
} from './command';
import type { ConsentOptions, ProfileOptions, ResultsOptions } from './command';
import { askForConsent } from './consent';
import { openProfile, planOrFail } from './profile';
import { ProgressDisplay } from './progress';
import { requireRecord, openStore } from './stored';
import { planResumedSides, planSides, printTurns, type SideOptions } from './turns';

/** A cancelled run usually closes within this time. */
const CLOSING_MS = 5000;

/** The notes that this command has logged at the start of its run. */
const shownNotes = new Set<string>();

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

export async function ab(
  file: string,
  options: RunOptions & SideOptions & Pick<TurnsOptions, 'rounds' | 'seed'>,
): Promise<number> {
  const { rd: rds, smoke, repeat, rounds, seed, engine, label } = options;
  const sides = await planSides(file, options);
  const store = openStore(dirname(resolve(file)));
  const request = { rds, smoke, repeat };
  return startAndWatchTurns({ sides, store, request, rounds, seed, engine, label }, options);
}

async function startAndWatchTurns(
  turns: Omit<TurnsOptions, 'probe'>,
  options: ConsentOptions & ResultsOptions,
): Promise<number> {
  const signal = abortOnCtrlC();
  const probe: TurnsOptions['probe'] = (address) => probeTarget(createTarget(address));
  const active = await startWithConsent(
    (user) => startTurns({ ...turns, probe }, user),
    options,
    signal,
  );
  const { rounds = 0, seed } = active.record.turns ?? {};
  const names = listed(turns.sides.map(({ name }) => name));
  log(
    `Run ${active.run.id}: ${names} take turns for ${counted(rounds, 'round')}, in random order (seed ${seed}).`,
  );
  return watch(active, options, signal);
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
  const active = await startWithConsent((user) => startJob(startOptions, user), options, signal);
  const once = job.runs.filter(({ round = 1 }) => round === 1);
  const extent = extentText(once, job.request.smoke ? [] : job.plan.rdDirectives);
  log(`Run ${active.run.id}: ${extent}, with ${measuredBy(active.record)}.`);
  return watch(active, options, signal);
}

function startWithConsent(
  start: (user: StartCallbacks) => Promise<ActiveRun>,
  options: ConsentOptions,
  signal: AbortSignal,
): Promise<ActiveRun> {
  let shown = '';
  let waiting = '';
  return start({
    signal,
    ask: (question, later, address) =>
      askForConsent(
        [question, ...later],
        options,
        address !== undefined && connectionTo(address).isLocal,
      ),
    warn: (message) => {
      shownNotes.add(message);
      log(`Note: ${message}`);
    },
    queued: (machine, { outage, other, isBeingChecked } = {}) => {
      if (isBeingChecked) return;
      const which = other === undefined ? '' : ` (${other})`;
      const text = outage
        ? `The connection was lost. The run stays in the queue; reconnecting. ${outage.message}`
        : `Another run is in progress on ${machine}${which}. This one waits for its turn.`;
      if (text !== waiting) log(text);
      waiting = text;
    },
    showHosts: (inspections) => {
      if (hostsKey(inspections) !== shown) log(hostsText(inspections));
      shown = hostsKey(inspections);
    },
  }).catch((error: unknown) => {
    throw signal.aborted
      ? new CommandError(EXIT.interrupted, 'Interrupted. Nothing was run.')
      : error;
  });
}

/** Runs the points that a record lacks, as the profile has them now. */
export function resume(id: string, options: ConsentOptions & SideOptions): Promise<number> {
  return resumeAndWatch(id, options).catch((error: unknown) => {
    if (!(error instanceof MissingSecrets)) throw error;
    const flags = error.names.map((name) => `--var ${name}=VALUE`).join(' ');
    throw refusal('needs-secret', `${error.message} To do that, add ${flags}.`);
  });
}

async function resumeAndWatch(id: string, options: ConsentOptions & SideOptions): Promise<number> {
  const store = openStore();
  const chain = new Set(findResumeChain({ id }, store.list().records).map((one) => one.id));
  for (const active of attachableRuns()) {
    if (active.run.id === id || chain.has(active.run.id)) await refreshRun(active);
  }
  const record = requireRecord(store, id);
  const [damaged] = activeRuns.listDamaged(id);
  if (damaged !== undefined) throw failure(explainDamagedEntry(damaged, id));
  if (!isResumable(record))
    throw failure(
      `The run ${id} cannot be resumed, because ${record.imported ? 'it was imported' : `its status is "${record.status}"`}. Only an interrupted, cancelled or failed run can be.`,
    );
  const { request, target, engine, label, language } = record;
  if (record.turns) {
    const sides = await planResumedSides(record, store, options);
    return startAndWatchTurns({ sides, store, request, earlier: record }, options);
  }
  if (options.sides)
    throw usageError(`The run ${id} is not a comparison in turns. Remove --side and --side-setup.`);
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
  const { id: own } = active.run;
  const giveUp = `To stop waiting and keep what was measured so far, run "benchlens cancel ${own} --give-up".`;
  const slow = setTimeout(() => {
    if (!options.giveUp) log(`Waiting for the run on ${active.address.name} to end. ${giveUp}`);
  }, CLOSING_MS);
  try {
    const record = await (options.giveUp ? cancelOrAbandon(active) : cancelAndWait(active, giveUp));
    if (record) printResult(record, active.storeRoot, options);
  } finally {
    clearTimeout(slow);
  }
  return EXIT.success;
}

async function cancelAndWait(active: ActiveRun, remedy: string): Promise<StoredRecord | undefined> {
  await cancelJob(active).catch((error: unknown) => {
    if (!(error instanceof TargetError)) throw error;
    const message = `The run could not be cancelled, and may still be running. ${error.message} ${remedy}`;
    throw toCommandError(new TargetError(error.code, message), 'Nothing was cancelled.');
  });
  return followJob(active, new AbortController().signal, () => undefined);
}

async function cancelOrAbandon(active: ActiveRun): Promise<StoredRecord | undefined> {
  try {
    await cancelJob(active);
    return await followJob(active, AbortSignal.timeout(CLOSING_MS), () => undefined);
  } catch (error) {
    if (error instanceof SaveError) throw error;
    return abandonJob(active);
  }
}

/** A record that another user or machine started. Nothing here knows how to reach its run. */
function closeUnreachableRecord(id: string, options: ResultsOptions): number {
  const store = openStore();
  const record = store.get(id);
  if (record?.status !== 'running') throw failure(`The run ${id} is not in progress.`);
  const message =
    'The run was marked as interrupted without contacting its target. It may still be running there.';
  const problems = [{ code: 'interrupted', message }];
  const closed: StoredRecord = { ...record, status: 'interrupted', problems, label: undefined };
  store.save(closed);
  activeRuns.delete(id);
  printResult(closed, store.root, options);
  return EXIT.success;
}

function requireActiveRun(id: string | undefined): ActiveRun {
  // Any side's record stands for its comparison.
  const wanted = id && (activeRuns.get(id)?.procedure?.id ?? id);
  const runs = attachableRuns().filter(
    (active) => wanted === undefined || active.run.id === wanted,
  );
  const [only] = runs;
  if (only && runs.length === 1) return only;
  const [damaged] = only ? [] : activeRuns.listDamaged(id);
  if (damaged !== undefined) throw failure(explainDamagedEntry(damaged, id));
  if (!only)
    throw failure(
      id === undefined ? 'No run is in progress.' : `The run ${id} is not in progress.`,
    );
  const choices = runs.map(({ record }) => `${record.id} (${record.profile} on ${record.target})`);
  throw usageError(`Several runs are in progress. Give one of these ids: ${choices.join(', ')}`);
}

/** Shows a run until it ends. Ctrl-C cancels it. Any other end of this process leaves it running. */
async function watch(
  active: ActiveRun,
  options: ResultsOptions,
  interrupted: AbortSignal,
): Promise<number> {
  const detaching = new AbortController();
  const detach = (): void => detaching.abort();
  const display = new ProgressDisplay(active);
  const requestCancel = (): void => {
    display.close();
    log('Cancelling the run. Press Ctrl-C again to exit without waiting.');
    process.once('SIGINT', detach);
    cancelJob(active).catch((error: unknown) =>
      log(`The run could not be cancelled: ${describeError(error)}`),
    );
  };
  if (interrupted.aborted) requestCancel();
  else interrupted.addEventListener('abort', requestCancel);
  process.once('SIGTERM', detach).once('SIGHUP', detach);

  let folder = readCurrentFolder();
  const show = (update: RunUpdate): void => {
    const [before, now] = [folder, readCurrentFolder()];
    folder = now;
    if (before && now && before !== now)
      noteRename(active.run.id, ...findRenamedFolder(before, now));
    const { outage } = update;
    // The terminal has been asked already, or there is none.
    if (outage && needsLogin(outage)) return detaching.abort(outage);
    display.show(update);
  };
  try {
    const record = await followJob(active, detaching.signal, show).finally(() => display.close());
    if (!record) throw failure(`The result of the run ${active.run.id} has been deleted.`);
    const status = printResult(record, active.storeRoot, options);
    return interrupted.aborted && status !== EXIT.success ? EXIT.interrupted : status;
  } catch (error) {
    if (error instanceof SaveError) {
      const remedy = `To save the result afterwards, run: benchlens attach ${active.run.id}`;
      throw failure(`${error.message} ${remedy}`);
    }
    if (!detaching.signal.aborted) throw error;
    const remedy = `The run may still be in progress. Follow it with: benchlens attach ${active.run.id}`;
    const { reason } = detaching.signal;
    if (reason instanceof TargetError) throw failure(`${reason.message} ${remedy}`);
    throw new CommandError(EXIT.interrupted, remedy);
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
  const store = new Store(storeRoot);
  // Only custom results are compared with other records, and listing a store takes time.
  const others = adapterFor(record).customResults ? store.list().records : [];
  const records = record.turns ? printTurns(record, record.turns, store, { format }) : [record];
  const isOneScreen = process.stdout.isTTY && process.stderr.isTTY;
  if (!record.turns && format === 'json') printJson(record);
  else if (!record.turns) print(recordText(record, others, isOneScreen ? shownNotes : undefined));
  const answers = records.flatMap((one) => one.answers ?? []);
  const isUnmet = answers.some((one) => one.kind === 'require' && one.status !== 'pass');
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
