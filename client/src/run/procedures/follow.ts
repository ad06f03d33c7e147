// Follows a procedure to its end. The client that holds the lease also launches each step and writes
// the records. Without any client, the procedure waits after the step that is running.
import { existsSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorProblems, reasonAndRemedy } from '#common/errors';
import { SEARCH_TRIALS } from '#common/plan/duration';
import { findSecrets } from '#common/plan/secrets';
import type { RunRecord } from '#common/record';
import { Store, type StoredRecord } from '#results/store';
import { findEngine } from '../engines';
import { refusal, type Job, type JobRun } from '../job';
import {
  activeRuns,
  currentProfilePath,
  listProcedureRecords,
  type ActiveRun,
} from '../lifecycle/active';
import { markAbandoned } from '../lifecycle/finish';
import { abandonRun, followRun, SaveError } from '../lifecycle/follow';
import type { RunUpdate } from '../lifecycle/follow';
import { startRun, type StartCallbacks } from '../lifecycle/start';
import { waitingText } from '../lifecycle/waiting';
import { hideInSources } from '../lifecycle/storing';
import { procedureFolder } from '../state';
import { createTarget, probeTarget } from '../targets';
import { needsLogin } from '../targets/prompts';
import { TargetError, type Probe } from '../targets/target';
import { Lease } from './lease';
import { deleteProcedure, openStepStore, readProcedure, readStopRequest } from './procedure';
import { storeProcedure, type Procedure, type ProcedureStage, type StepOutcome } from './procedure';
import { asStagePoints, copyStepFiles, findStageSearch, readStepRecord } from './records';
import { StepRecords, storeSetupOutput } from './records';
import { runSetup, setupFolder } from './setupCommands';
import { findNextTrial } from './trials';

interface Step {
  readonly procedure: Procedure;
  /** A position in the procedure's `stages`. */
  readonly position: number;
  readonly stage: ProcedureStage;
  readonly owner: ActiveRun;
  /** A set-up has no runs. */
  readonly job: Job;
  readonly title: string | undefined;
  readonly share: number;
  readonly laterRuns: readonly JobRun[] | undefined;
}

const POLL_MS = 250;
const RETRY_MS = 3000;

/** A client that died while it launched a step may have left that launch on its way. */
const LAUNCH_MS = 3000;

const COMPLETED: StepOutcome = { status: 'completed', problems: [] };
const CANCELLED: StepOutcome = { status: 'cancelled', problems: [] };
const LOST: StepOutcome = {
  status: 'interrupted',
  problems: [
    {
      code: 'interrupted',
      message: 'The saved state of the run was lost. Resume the run to measure the rest.',
    },
  ],
};

/** Gives the procedure's first record. `signal` only stops watching. */
export async function followProcedure(
  first: ActiveRun,
  signal: AbortSignal,
  onUpdate: (update: RunUpdate) => void,
): Promise<StoredRecord | undefined> {
  const id = first.procedure?.id ?? first.run.id;
  const follower = new Follower(id, signal, onUpdate);
  let { storeRoot } = first;
  try {
    for (let active; (active = activeRuns.get(id));) {
      ({ storeRoot } = active);
      await follower.advance(active);
    }
  } finally {
    follower.lease.release();
  }
  return new Store(storeRoot).get(id);
}

/** The run of the step that is not over yet, if that has been launched. */
export function findActiveStep({ id, steps }: Procedure): ActiveRun | undefined {
  return [...openStepStore(id, steps.length).listIds()].flatMap(
    (own) => activeRuns.get(own) ?? [],
  )[0];
}

/** Nobody knows beforehand how many trials a search takes, or how long a set-up command does. */
function listLaterRuns({ stages, records }: Procedure, position: number): JobRun[] | undefined {
  if (stages.slice(position).some(({ kind }) => kind === 'search' || kind === 'setup'))
    return undefined;
  const jobs = records.map((id) => activeRuns.get(id)?.setup.job);
  return stages
    .slice(position + 1)
    .flatMap((stage) =>
      stage.kind === 'setup' ? [] : (jobs[stage.record]?.runs.slice(stage.from, stage.to) ?? []),
    );
}

class Follower {
  readonly lease: Lease;
  readonly #id: string;
  readonly #signal: AbortSignal;
  readonly #onUpdate: (update: RunUpdate) => void;
  readonly #records = new StepRecords();
  readonly #probes = new Map<string, Probe>();
  /** The `pause` of the last point that this client saw end. */
  #pauseSeconds = 0;
  /** It is reported through each new attempt, until the target has answered. */
  #outage: TargetError | undefined;

  constructor(id: string, signal: AbortSignal, onUpdate: (update: RunUpdate) => void) {
    this.lease = new Lease(procedureFolder(id));
    this.#id = id;
    this.#signal = signal;
    this.#onUpdate = onUpdate;
  }

  /** Takes or watches one step, or closes the procedure. */
  async advance(first: ActiveRun): Promise<void> {
    this.#signal.throwIfAborted();
    const isDriving = this.lease.take();
    const procedure = readProcedure(this.#id);
    if (!procedure) return closeLost(first);
    const last = procedure.steps.at(-1) ?? COMPLETED;
    const step = last.status === 'completed' ? this.#planStep(procedure) : last;
    if (!isDriving) return this.#watch(procedure, 'job' in step ? step : undefined);
    if (!('job' in step)) return this.#close(procedure, step);

    const outcome = await this.#take(step);
    if (!outcome || !this.lease.isHeld) return;
    this.#outage = undefined;
    const { status, problems } = outcome;
    const next = {
      ...procedure,
      steps: [...procedure.steps, { stage: step.position, status, problems }],
    };
    const owner = activeRuns.get(step.owner.run.id) ?? step.owner;
    saving(owner, () => {
      storeProcedure(next);
      saveRecord(owner, this.#records.join(next, owner));
    });
    if (step.stage.kind === 'setup') {
      const run = setupFolder(owner, procedure.steps.length);
      await createTarget(owner.address)
        .discard(run)
        .catch(() => undefined);
    }
    this.#pauseSeconds = step.job.runs.at(-1)?.pause ?? 0;
  }

  /** Or how the procedure ends, where no step is left. */
  #planStep(procedure: Procedure): Step | StepOutcome {
    const { stages, steps, records } = procedure;
    for (let position = steps.at(-1)?.stage ?? 0; position < stages.length; position++) {
      const stage = stages[position];
      const owner = stage && activeRuns.get(records[stage.record] ?? '');
      if (!stage || !owner) return LOST;
      const taken = steps.filter((step) => step.stage === position).length;
      const within = Math.min(0.9, taken / (SEARCH_TRIALS.short + 1));
      const step = {
        procedure,
        position,
        stage,
        owner,
        share: (position + within) / stages.length,
        laterRuns: listLaterRuns(procedure, position),
      };
      const { job } = owner.setup;
      const runs = stage.kind === 'setup' ? [] : job.runs.slice(stage.from, stage.to);
      const search = findStageSearch(owner, stage);
      const trial = search && findNextTrial(search, this.#records.listPoints(procedure, owner));
      if (trial) {
        const title = [stage.title, trial.title].filter(Boolean).join(', ');
        return { ...step, title, job: { ...job, runs: [...runs.slice(0, -1), trial.run] } };
      }
      if (!search && taken === 0) return { ...step, title: stage.title, job: { ...job, runs } };
    }
    return COMPLETED;
  }

  async #watch(procedure: Procedure, step: Step | undefined): Promise<void> {
    const active = step && findActiveStep(procedure);
    if (step && !active) this.#report(step);
    if (step && active && active.startingUntil <= Date.now())
      await this.#follow(step, active, this.#signal);
    else await sleep(POLL_MS, undefined, { signal: this.#signal });
  }

  /** Absent where the step is to be tried again. */
  async #take(step: Step): Promise<StepOutcome | undefined> {
    const interrupting = new AbortController();
    const interrupt = (): void => {
      if (readStopRequest(this.#id) || !this.lease.isHeld) interrupting.abort();
    };
    const poll = setInterval(interrupt, POLL_MS);
    const signal = AbortSignal.any([this.#signal, interrupting.signal]);
    interrupt();
    this.#report(step);
    try {
      return await (step.stage.kind === 'setup'
        ? this.#setUp(step, step.stage.commands, signal)
        : this.#measure(step, signal));
    } catch (error) {
      this.#signal.throwIfAborted();
      if (!this.lease.isHeld) return undefined;
      if (interrupting.signal.aborted) return await this.#stop(step);
      const problems = errorProblems(error);
      if (problems.length === 0) throw error;
      if (!(error instanceof TargetError) || !(error.code === 'unreachable' || needsLogin(error)))
        return { status: 'failed', problems };
      this.#report(step, { outage: error });
      await sleep(RETRY_MS, undefined, { signal }).catch(() => undefined);
      return undefined;
    } finally {
      clearInterval(poll);
    }
  }

  async #setUp(step: Step, commands: readonly string[], signal: AbortSignal): Promise<StepOutcome> {
    const { owner, procedure } = step;
    const run = setupFolder(owner, procedure.steps.length);
    const result = await runSetup(owner, { run, commands }, this.#callbacks(step, signal));
    storeSetupOutput(this.#id, procedure.steps.length, result.output);
    return result;
  }

  async #measure(step: Step, signal: AbortSignal): Promise<StepOutcome | undefined> {
    const index = step.procedure.steps.length;
    const found = findActiveStep(step.procedure);
    const stored = readStepRecord(this.#id, index);
    if (!found && stored && stored.status !== 'running') return toOutcome(stored);
    const wasLaunching = found !== undefined && found.startingUntil > 0;
    if (wasLaunching) await sleep(LAUNCH_MS, undefined, { signal });
    const record = await this.#follow(step, found ?? (await this.#launch(step, signal)), signal);
    if (!wasLaunching || record?.status !== 'interrupted' || record.points.length > 0)
      return toOutcome(record);
    openStepStore(this.#id, index).delete(record.id);
    return undefined;
  }

  async #launch(step: Step, signal: AbortSignal): Promise<ActiveRun> {
    const { procedure, owner, job } = step;
    await sleep(this.#pauseSeconds * 1000, undefined, { signal });
    this.#pauseSeconds = 0;
    const store = openStepStore(this.#id, procedure.steps.length);
    rmSync(store.root, { recursive: true, force: true });
    const target = createTarget(owner.address);
    const probe = this.#probes.get(owner.run.id) ?? (await probeTarget(target));
    requireSameEngine(owner, probe);
    this.#probes.set(owner.run.id, probe);
    const mayReplaceStorage = procedure.stages.some(({ kind }) => kind === 'setup');
    const own = { id: this.#id, environment: owner.record.environment, mayReplaceStorage };
    // Relative paths start in the profile's folder, which may have been renamed since the start.
    const file = currentProfilePath(owner);
    const isMoved = !existsSync(dirname(job.plan.file));
    const options = {
      job: isMoved ? { ...job, plan: { ...job.plan, file } } : job,
      target,
      probe,
      store,
      engine: owner.record.engine,
      procedure: own,
    };
    return startRun(options, this.#callbacks(step, signal));
  }

  /** Nobody is asked anything after the start. */
  #callbacks(step: Step, signal: AbortSignal): StartCallbacks {
    return {
      signal,
      async ask({ kind, paths, span }) {
        // They are those of the stored plan, which the user has consented to.
        if (kind === 'commands') return 'once';
        const message = `The run was stopped, because ${paths.at(-1)} has been changed or replaced by something else since the run began. What is there now has not been touched. Check its contents before you resume the run.`;
        throw refusal('changed-since-consent', message, span);
      },
      warn: () => undefined,
      queued: (machine, { outage, other } = {}) =>
        this.#report({ ...step, title: waitingText(machine, other) }, { outage }),
      showHosts: () => undefined,
    };
  }

  /** Ends the step that is running, if any. Absent while its target cannot be reached. */
  async #stop(step: Step): Promise<StepOutcome | undefined> {
    const { procedure, owner, stage } = step;
    const active = findActiveStep(procedure);
    const run = stage.kind === 'setup' ? setupFolder(owner, procedure.steps.length) : active?.run;
    try {
      if (run) await createTarget(owner.address).cancel(run);
    } catch (error) {
      if (!(error instanceof TargetError)) throw error;
      // A set-up has no figures to wait for.
      if (!active) {
        if (run) markAbandoned({ ...owner, run });
        return CANCELLED;
      }
      if (readStopRequest(this.#id) === 'give-up') return toOutcome(await abandonRun(active));
      this.#report(step, { outage: error });
      await sleep(RETRY_MS, undefined, { signal: this.#signal });
      return undefined;
    }
    return active ? this.#followToClose(step, active) : CANCELLED;
  }

  /** A cancelled step may never close, so the user can still give it up. */
  async #followToClose(step: Step, active: ActiveRun): Promise<StepOutcome> {
    const givenUp = new AbortController();
    const poll = setInterval(() => {
      if (readStopRequest(this.#id) === 'give-up') givenUp.abort();
    }, RETRY_MS);
    try {
      await this.#follow(step, active, AbortSignal.any([this.#signal, givenUp.signal]));
      return CANCELLED;
    } catch (error) {
      if (!givenUp.signal.aborted) throw error;
      return toOutcome(await abandonRun(active));
    } finally {
      clearInterval(poll);
    }
  }

  #follow(step: Step, active: ActiveRun, signal: AbortSignal): Promise<StoredRecord | undefined> {
    return followRun(active, signal, (update) => this.#report(step, update, active));
  }

  #report(step: Step, update: Partial<RunUpdate> = {}, { setup }: ActiveRun = step.owner): void {
    const { procedure, owner, stage, title, share, laterRuns } = step;
    if ('outage' in update) this.#outage = update.outage;
    const earlier = this.#records
      .listSteps(procedure, owner)
      .flatMap(({ record }) => record.points);
    const ownShare = stage.kind === 'points' ? 1 / procedure.stages.length : undefined;
    this.#onUpdate({
      live: undefined,
      ...update,
      outage: this.#outage,
      finished: [...earlier, ...asStagePoints(stage, update.finished ?? [])],
      step: { active: { ...owner, setup }, title, share, ownShare, laterRuns },
    });
  }

  /** The first record's entry goes last, so that another client finishes what this one could not. */
  #close(procedure: Procedure, { status, problems }: StepOutcome): void {
    const owners = procedure.records.flatMap((id) => activeRuns.get(id) ?? []);
    const isOpen = ({ run, storeRoot }: ActiveRun): boolean =>
      (new Store(storeRoot).get(run.id)?.status ?? 'running') === 'running';
    for (const owner of owners.filter(isOpen)) {
      saving(owner, () => {
        copyStepFiles(procedure, owner);
        saveRecord(owner, this.#records.join(procedure, owner, { status, problems }));
      });
    }
    for (const { run } of owners.toReversed()) activeRuns.delete(run.id);
    deleteProcedure(this.#id);
  }
}

function toOutcome(record: RunRecord | undefined): StepOutcome {
  return record && record.status !== 'running'
    ? { status: record.status, problems: record.problems }
    : LOST;
}

function requireSameEngine({ record, setup }: ActiveRun, probe: Probe): void {
  const engine = findEngine(record.engine, setup.job.plan.language);
  const [then, now] = [setup.probe, probe].map((own) => engine.availability(own));
  if (!now || !then || !('version' in now) || !('version' in then) || now.version === then.version)
    return;
  const message = `The run was stopped, because its engine has changed from version ${then.version} to ${now.version}. Start a new run.`;
  throw refusal('changed-since-run', message);
}

/** A record that was deleted meanwhile is created again, so that the run is not lost. */
function saveRecord({ storeRoot, setup }: ActiveRun, record: RunRecord): void {
  const { plan } = setup.job;
  const store = new Store(storeRoot);
  store.keepProfile(record.id, hideInSources(plan, findSecrets(plan)));
  store.save(record);
}

function saving({ storeRoot }: ActiveRun, save: () => void): void {
  try {
    save();
  } catch (error) {
    const message = `The run has paused, because its result cannot be saved in ${new Store(storeRoot).folderOf('')}: ${reasonAndRemedy(error)} The measurements so far are not lost.`;
    throw new SaveError(message, { cause: error });
  }
}

/** Its records keep the points that they have. One that has just been closed stays as it is. */
function closeLost(first: ActiveRun): void {
  for (const { run, storeRoot } of listProcedureRecords(first.run.id)) {
    const store = new Store(storeRoot);
    const record = store.get(run.id);
    if (record?.status === 'running') store.save({ ...record, ...LOST });
    activeRuns.delete(run.id);
  }
  deleteProcedure(first.run.id);
}
