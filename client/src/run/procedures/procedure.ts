// A procedure is a search or a comparison in turns. It is a series of steps, each an ordinary run in a
// store of its own. Its next step and its records follow from those, so any client can go on with it.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Problem, RunStatus } from '#common/record';
import { Store } from '#results/store';
import type { Job } from '../job';
import { procedureFiles, procedureFolder } from '../state';
import { PROCEDURE, STOP_REQUEST } from '../stateShapes';
import { findSearch } from './trials';

export interface Procedure {
  readonly id: string;
  /** The ids of the records that it fills, one for each side. Each is an `ActiveRun` too. */
  readonly records: readonly string[];
  readonly stages: readonly ProcedureStage[];
  /** The steps that are over. */
  readonly steps: readonly FinishedStep[];
}

/** A `search` takes a step for each trial. Any other stage is one step. */
export type ProcedureStage = {
  /** A position in the procedure's `records`. */
  readonly record: number;
  /** What a progress message says of it: "round 2 of 6, side new". */
  readonly title?: string | undefined;
} & (
  | { readonly kind: 'setup'; readonly commands: readonly string[] }
  /** Positions in the runs of the record's job. A search has its point, after any format. */
  | { readonly kind: 'points' | 'search'; readonly from: number; readonly to: number }
);

export interface StepOutcome {
  readonly status: Exclude<RunStatus, 'running'>;
  readonly problems: readonly Problem[];
}

export interface FinishedStep extends StepOutcome {
  /** A position in `stages`. */
  readonly stage: number;
}

/** `give-up` closes the records even if the target cannot be reached. */
export type StopRequest = 'cancel' | 'give-up';

export function readProcedure(id: string): Procedure | undefined {
  return procedureFiles<Procedure>(id, 'state', PROCEDURE).get('');
}

export function storeProcedure(procedure: Procedure): void {
  procedureFiles(procedure.id, 'state', PROCEDURE).set('', procedure);
}

export function deleteProcedure(id: string): void {
  rmSync(procedureFolder(id), { recursive: true, force: true, maxRetries: 3 });
}

/** It is kept apart from the state, which only the driving client writes. */
export function requestStop(id: string, request: StopRequest): void {
  if (readStopRequest(id) === 'give-up') return;
  if (existsSync(procedureFolder(id))) procedureFiles(id, 'stop', STOP_REQUEST).set('', request);
}

export function readStopRequest(id: string): StopRequest | undefined {
  return procedureFiles<StopRequest>(id, 'stop', STOP_REQUEST).get('');
}

/** It has the one record of the step at this position, once that has been launched. */
export function openStepStore(id: string, step: number): Store {
  return new Store(join(procedureFolder(id), `step-${step + 1}`));
}

/** The stages of a job's runs at these positions. */
export function listStages(
  job: Job,
  record: number,
  from = 0,
  to = job.runs.length,
): ProcedureStage[] {
  const stages: ProcedureStage[] = [];
  let start = from;
  job.runs.slice(from, to).forEach((run, offset) => {
    if (!findSearch(job, run)) return;
    const index = from + offset;
    const before = index > start ? job.runs[index - 1] : undefined;
    const first =
      before?.kind === 'format' && before.definition === run.definition ? index - 1 : index;
    if (first > start) stages.push({ record, kind: 'points', from: start, to: first });
    stages.push({ record, kind: 'search', from: first, to: index + 1 });
    start = index + 1;
  });
  return start < to ? [...stages, { record, kind: 'points', from: start, to }] : stages;
}
