// Starts a procedure: one pre-flight of all that its steps will do, with every question, and its records.
import { existsSync } from 'node:fs';
import { reasonAndRemedy } from '#common/errors';
import type { Turns } from '#common/record';
import { Store } from '#results/store';
import { countResults, refusal, type Job } from '../job';
import { activeRuns, type ActiveRun } from '../lifecycle/active';
import { requireNotResumed } from '../lifecycle/resume';
import { checkRun, type StartCallbacks, type StartOptions } from '../lifecycle/start';
import { storeStart } from '../lifecycle/storing';
import { deleteProcedure, storeProcedure, type Procedure, type ProcedureStage } from './procedure';
import { findSetupSecrets } from './setupCommands';
import { createTrial, findSearch } from './trials';

export interface RecordOptions extends StartOptions {
  readonly turns?: Turns;
}

/** Any fixed rate shows whether an engine can keep one. */
const SAMPLE_IOPS = 1000;

/** `confirm` asks the procedure's own questions. Gives the first record, and launches no step yet. */
export async function startProcedure(
  records: readonly RecordOptions[],
  stages: readonly ProcedureStage[],
  user: StartCallbacks,
  confirm?: () => Promise<void>,
): Promise<ActiveRun> {
  const ids = records.map(() => Store.newId(new Date()));
  const [id = ''] = ids;
  const mayReplaceStorage = stages.some(({ kind }) => kind === 'setup');
  const owners: ActiveRun[] = [];
  const startedAt = new Date();
  try {
    for (const [index, options] of records.entries()) {
      const own = {
        ...options,
        job: withSampleTrials(options.job),
        procedure: { id, mayReplaceStorage },
      };
      owners.push(toOwner(await checkRun(own, user, ids[index] ?? ''), options, id));
    }
    await confirm?.();
    user.signal.throwIfAborted();
    for (const options of records) requireNotResumed(options, startedAt);
    user.launching?.();
    store({ id, records: ids, stages, steps: [] }, owners, records);
  } catch (error) {
    deleteProcedure(id);
    throw error;
  }
  const notes = owners.flatMap(({ record }) => [...record.warnings, ...record.approximations]);
  for (const message of new Set(notes))
    user.warn(
      findSetupSecrets(
        records.map(({ job }) => job.plan),
        [],
      ).hideValues(message),
    );
  const [first] = owners;
  if (!first) throw new Error('A procedure needs a record.');
  return first;
}

function withSampleTrials(job: Job): Job {
  const runs = job.runs.flatMap((run) => {
    const search = findSearch(job, run);
    if (!search) return run;
    return [undefined, SAMPLE_IOPS].map((askedIops) =>
      createTrial(search, { askedIops, isFullLength: true }),
    );
  });
  return { ...job, runs };
}

/** It has no process, so it holds no path and has no part on a host. */
function toOwner(checked: ActiveRun, { job, turns }: RecordOptions, id: string): ActiveRun {
  const { run, record, setup } = checked;
  const hasSearch = job.runs.some((one) => findSearch(job, one));
  return {
    ...checked,
    run: { ...run, parts: undefined },
    record: {
      ...record,
      plannedPoints: countResults(job),
      // Those of the sample trials would name rates that are never run.
      approximations: hasSearch ? [] : record.approximations,
      turns,
    },
    setup: { ...setup, job },
    watched: [],
    written: [],
    parts: undefined,
    procedure: { id, role: 'record' },
  };
}

/** Other clients find a procedure by its first record, so that comes last. */
function store(
  procedure: Procedure,
  owners: readonly ActiveRun[],
  records: readonly RecordOptions[],
): void {
  try {
    storeProcedure(procedure);
    owners.forEach((owner, index) => storeStart(owner, records[index]?.label));
    for (const owner of owners.toReversed()) activeRuns.set(owner.run.id, owner);
  } catch (error) {
    for (const { run, storeRoot } of owners) {
      const own = new Store(storeRoot);
      if (activeRuns.get(run.id)) activeRuns.delete(run.id);
      if (existsSync(own.folderOf(run.id))) own.delete(run.id);
    }
    throw refusal(
      'cannot-store',
      `The run was not started, because its result cannot be saved: ${reasonAndRemedy(error)}`,
    );
  }
}
