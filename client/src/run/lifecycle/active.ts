import { join, posix, sep } from 'node:path';
import type { Environment, RunRecord } from '#common/record';
import { Store } from '#results/store';
import type { MachineRun } from '../preflight/knownData';
import type { RunningPaths } from '../preflight/paths';
import type { Setup } from '../engines/engine';
import type { HostPart } from '../hosts/parts';
import { ACTIVE_RUNS, StateFiles } from '../state';
import { ACTIVE_RUN } from '../stateShapes';

/** A run whose record is not finished yet: all that any client needs to attach to it. */
export interface ActiveRun extends MachineRun {
  readonly storeRoot: string;
  /** Where its profile is now, if that has been renamed since the start. */
  readonly renamedTo?: string | undefined;
  /** The record as it was at the start. */
  readonly record: RunRecord;
  readonly setup: Setup;
  readonly written: readonly string[];
  readonly parts?: readonly HostPart[] | undefined;
  /** Until this time the client may still be starting it, so no other client attaches. */
  readonly startingUntil: number;
  /** Present where it belongs to a search or a comparison in turns. */
  readonly procedure?: ProcedureRole | undefined;
  readonly batch?: BatchRun | undefined;
}

/** What a batch job was submitted with. Until it is placed, its set-up and its record lack the node. */
export interface BatchRun {
  readonly isPlaced?: true;
  /** The engine that was asked for, or `auto`. */
  readonly wanted: string;
  /** Those among which the job chooses. */
  readonly launches: readonly { engine: string; approximations: readonly string[] }[];
  /** The absolute paths of the data that the job makes, and removes at its end. */
  readonly newPaths: readonly string[];
  /** The paths at which it expects data, as the profile spells them. */
  readonly existing: readonly string[];
  /** What the run that it resumes was measured on. */
  readonly resumed?: Environment | undefined;
}

/** A batch job starts none before it is placed, or if it refuses the run. */
export function hasEngine({ batch, record }: ActiveRun): boolean {
  return !batch || (batch.isPlaced === true && record.problems.length === 0);
}

export interface ProcedureRole {
  /** Also the id of the procedure's first record. */
  readonly id: string;
  /** A `step` runs on the target. A `record` has no process, and collects the points of steps. */
  readonly role: 'record' | 'step';
}

export const activeRuns = new StateFiles<ActiveRun>(ACTIVE_RUNS, ACTIVE_RUN);

export function explainDamagedEntry(path: string, id = 'ID'): string {
  return `The state file ${path} is damaged, so its run cannot be followed or cancelled. The run may still be running on its target. To mark it as interrupted, run "benchlens cancel ${id} --give-up" in a terminal.`;
}

/** The paths of all active runs, on their targets and on their hosts. */
export function listRunningPaths(): RunningPaths {
  const all = activeRuns.all().flatMap((active) => [active, ...(active.parts ?? [])]);
  return {
    watched: all.flatMap(({ watched }) => watched.map(({ path }) => path)),
    written: all.flatMap(({ written }) => written),
  };
}

/** Each procedure is one of them. The state files of the ids in `except` are not read. */
export function attachableRuns(except: Iterable<string> = []): ActiveRun[] {
  return listStartedRuns(except).filter(
    ({ run, procedure }) => !procedure || procedure.id === run.id,
  );
}

/** Those that have, or have had, a process on their target. */
export function listLaunchedRuns(): ActiveRun[] {
  return listStartedRuns().filter(({ procedure }) => procedure?.role !== 'record');
}

function listStartedRuns(except: Iterable<string> = []): ActiveRun[] {
  return activeRuns.all(except).filter(({ startingUntil }) => startingUntil <= Date.now());
}

export function currentProfilePath({ renamedTo, setup }: ActiveRun): string {
  return renamedTo ?? setup.job.plan.file;
}

/** The profile's path, for a run that this account has started from here, and otherwise the id. */
export function describeOtherRun(id: string | undefined): string | undefined {
  if (id === undefined) return undefined;
  const active = activeRuns
    .all()
    .find((one) => [one, ...(one.parts ?? [])].some(({ run }) => run.id === id));
  return active ? currentProfilePath(active) : `run ${id}`;
}

/** Picks up the renames that `noteRename` has stored since. */
export function reloadActiveRun(active: ActiveRun): ActiveRun {
  return activeRuns.get(active.run.id) ?? active;
}

/** Tells a run that a file or a folder was renamed, so that its result ends up with its profile. */
export function noteRename(id: string, from: string, to: string): ActiveRun | undefined {
  const active = activeRuns.get(id);
  if (!active?.procedure) return active && storeRename(active, from, to);
  const sides = listProcedureRecords(active.procedure.id).map((side) =>
    storeRename(side, from, to),
  );
  return sides.find(({ run }) => run.id === id);
}

export function listProcedureRecords(id: string): ActiveRun[] {
  return activeRuns
    .all()
    .filter(({ procedure }) => procedure?.id === id && procedure.role === 'record');
}

function storeRename(active: ActiveRun, from: string, to: string): ActiveRun {
  const moved = (path: string): string =>
    path === from || path.startsWith(from + sep) ? join(to, path.slice(from.length)) : path;
  const [storeRoot, renamedTo] = [moved(active.storeRoot), moved(currentProfilePath(active))];
  if (storeRoot === active.storeRoot && renamedTo === currentProfilePath(active)) return active;

  // In another folder a relative lun is another file, so the result does not follow it there.
  const name = new Store(storeRoot).profileName(renamedTo);
  const isBeside = posix.dirname(name) === posix.dirname(active.record.profile);
  const record = isBeside ? { ...active.record, profile: name } : active.record;
  const { home } = active.address;
  const address = { ...active.address, home: home && moved(home) };
  const renamed = { ...active, storeRoot, renamedTo, record, address };
  try {
    activeRuns.set(active.run.id, renamed);
  } catch {
    // Its result is then kept under the old name.
  }
  return renamed;
}
