import type { RunRecord } from '#common/record';
import type { Watched } from '../preflight';
import type { Setup } from '../engines/engine';
import type { HostPart } from '../hosts/parts';
import { StateFiles } from './state';
import type { RunFolder, TargetAddress } from '../targets/target';

/** A run whose record is not finished yet: all that any client needs to attach to it. */
export interface ActiveRun {
  readonly run: RunFolder;
  readonly address: TargetAddress;
  readonly machine: string;
  readonly storeRoot: string;
  /** Where its profile is now, if that has been renamed since the start. */
  readonly renamedTo?: string | undefined;
  /** The record as it was at the start. */
  readonly record: RunRecord;
  readonly setup: Setup;
  readonly watched: readonly Watched[];
  readonly written: readonly string[];
  readonly parts?: readonly HostPart[] | undefined;
  /** Until this time its starter may still be at work, and nobody else must judge it dead. */
  readonly startingUntil: number;
}

export const activeRuns = new StateFiles<ActiveRun>('active');

/** The run on its target, and its part on each host. */
export function watchersOf(active: ActiveRun): (ActiveRun | HostPart)[] {
  return [active, ...(active.parts ?? [])];
}

/** Without those of these ids, whose entries are not even read. */
export function attachableRuns(except: Iterable<string> = []): ActiveRun[] {
  return activeRuns.all(except).filter(({ startingUntil }) => startingUntil <= Date.now());
}

export function profileOf({ renamedTo, setup }: ActiveRun): string {
  return renamedTo ?? setup.job.plan.file;
}

/** With what has been renamed since. */
export function asItIsNow(active: ActiveRun): ActiveRun {
  return activeRuns.get(active.run.id) ?? active;
}
