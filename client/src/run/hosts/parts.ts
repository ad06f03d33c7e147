// A run has a part on each host: a small run of its own, which ends when the target's heartbeat stops.
import type { Problem } from '#common/record';
import { updateKnownData, type MachineRun } from '../preflight/knownData';
import type { GuardedPath } from '#common/guard';
import { explainFault } from '../guard';
import type { Job } from '../job';
import { planSampling } from '../sampler/launch';
import { StateFiles } from '../state';
import { HOST_PART } from '../stateShapes';
import { createTarget } from '../targets';
import { ShellTarget } from '../targets/shellTarget';
import { TargetError, type Launch, type Probe, type TargetAddress } from '../targets/target';
import type { RunArtifacts, RunFolder, Target } from '../targets/target';

export interface HostPart extends MachineRun, Pick<Probe, 'host' | 'runsFolder'> {
  /** The real paths that the run changes there. */
  readonly written: readonly string[];
  readonly guarded?: readonly GuardedPath[] | undefined;
  /** Present for a whole run that was given up: how often it writes to its log. */
  readonly heartbeatSeconds?: number | undefined;
}

/** Another run holds the run lock on this host. */
export class HostBusyError extends Error {
  readonly address: TargetAddress;

  constructor(address: TargetAddress) {
    super(`Another run is in progress on ${address.name}.`);
    this.address = address;
  }
}

/** Each heartbeat, once a second, touches the part's log. Its data may change a little later. */
const HEARTBEAT_SECONDS = 2;

/** Parts, and runs that were given up, whose machine has not been reached since to end them. */
export const unclosedParts = new StateFiles<HostPart>('unheard', HOST_PART);

/** Starts all or none. They stay idle until the engine on the target sends them commands. */
export async function startParts(
  id: string,
  parts: readonly HostPart[],
  launches: readonly Launch[],
  job: Job,
): Promise<void> {
  const starts = await Promise.allSettled(
    parts.map(async ({ address, run, watched, guarded = [] }, index) => {
      const launch = launches[index];
      if (!launch) throw new Error(`The engine has nothing to start on ${address.name}.`);
      const guard = { paths: guarded, stamped: watched.map(({ path }) => path), sharedAs: id };
      const sampling = { ...planSampling(job, { guarded }), isPart: true };
      await new ShellTarget(address).start(run, launch, guard, sampling).catch((error: unknown) => {
        const isBusy = error instanceof TargetError && error.code === 'busy';
        throw isBusy ? new HostBusyError(address) : error;
      });
    }),
  );
  const failed = starts.find((start) => start.status === 'rejected');
  if (!failed) return;
  await discardParts(parts);
  throw failed.reason;
}

/** For parts that have written nothing. On an unreachable host, the watchdog ends the part. */
export async function discardParts(parts: readonly HostPart[]): Promise<void> {
  await Promise.allSettled(
    parts.map(async ({ address, run }) => {
      const host = new ShellTarget(address);
      await host.close(run);
      await host.discard(run);
    }),
  );
}

export interface ClosedPart {
  /** Why its guard stopped the run. */
  readonly problems: readonly Problem[];
  readonly counters?: string | undefined;
  /** Deletes its folder. Until the run's record is stored, another client may need to read it too. */
  readonly discard?: (() => Promise<void>) | undefined;
}

/**
 * Ends each part, and stores the stamps of its data. `retryUnclosedParts` later closes the parts on
 * unreachable hosts.
 */
export async function closeParts(parts: readonly HostPart[]): Promise<ClosedPart[]> {
  markUnclosed(parts);
  const closings = await Promise.allSettled(parts.map(closePart));
  return closings.map((closing) =>
    closing.status === 'fulfilled' ? closing.value : { problems: [] },
  );
}

export function markUnclosed(parts: readonly HostPart[]): void {
  for (const part of parts) unclosedParts.set(part.run.id, part);
}

/** Closes what earlier runs have left on the machine of this probe, or without one on any. */
export async function retryUnclosedParts(probe?: Probe): Promise<void> {
  await Promise.allSettled(
    listUnclosedParts(probe).map(async (part) => (await closePart(part)).discard?.()),
  );
}

export function listUnclosedParts(probe?: Probe): HostPart[] {
  return unclosedParts.all().filter((part) => !probe || isSameRunsFolder(part, probe));
}

/** An account's folder counts as one with root's, since its runs with and without sudo share a queue. */
export function isSameRunsFolder(part: Pick<Probe, 'host' | 'runsFolder'>, probe: Probe): boolean {
  const [own, other] = [probe.runsFolder, part.runsFolder];
  // All machines of a cluster share that folder.
  if (probe.scheduler) return own === other;
  const isShared = own === other || own === toRootsFolder(other) || other === toRootsFolder(own);
  return part.host === probe.host && isShared;
}

/** As sudo.sh and common.sh choose it. */
function toRootsFolder(folder: string): string {
  const isDefault = /^(\/var)?\/tmp\/benchlens-\d+$/.test(folder);
  return isDefault ? folder.replace(/\d+$/, '0') : `${folder.replace(/\/$/, '')}-root`;
}

async function closePart(part: HostPart): Promise<ClosedPart> {
  const { address, run, guarded } = part;
  const host = createTarget(address);
  const artifacts = await closeRun(host, run);
  updateKnownData(part, artifacts, part.heartbeatSeconds ?? HEARTBEAT_SECONDS);
  unclosedParts.delete(run.id);
  return {
    problems: explainFault(artifacts.fault, guarded, address.name),
    counters: artifacts.counters,
    discard: artifacts.needsFolder ? undefined : () => host.discard(run),
  };
}

async function closeRun(target: Target, run: RunFolder): Promise<RunArtifacts> {
  if (target instanceof ShellTarget) return target.close(run);
  await target.cancel(run);
  return target.collect(run);
}
