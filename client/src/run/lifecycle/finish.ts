import { reasonAndRemedy } from '#common/errors';
import type { Problem } from '#common/record';
import { Store, type Stored } from '#results/store';
import { activeRuns, asItIsNow, type ActiveRun } from './active';
import { rememberData } from '../preflight/stamps';
import { guardProblem } from '../guard/problems';
import { closeParts, leaveUnheard } from '../hosts/parts';
import type { LogCopy } from './logCopy';
import { finalRecord, type End } from './outcome';
import { storeResult } from './storing';
import { targetAt } from '../targets';
import { TargetError, type RunArtifacts } from '../targets/target';

const NOTHING_LEFT: RunArtifacts = { stamps: undefined, lastSignAt: undefined, outputs: new Map() };

/** An engine needs this much in its run's folder to go on writing its log. */
const LEAST_ROOM_BYTES = 64 * 1024;

/** The run is over, and waits on its target until its record can be written. */
export class Unkept extends Error {}

/**
 * Writes a run's final record, and clears its folder off the target. Without `end`, the target is
 * not asked. Several clients may do this at once: the folder goes only after the record is final.
 */
export async function finishRun(
  started: ActiveRun,
  log: LogCopy,
  end: End | undefined,
): Promise<Stored | undefined> {
  const active = asItIsNow(started);
  const { run, setup, parts = [] } = active;
  const store = new Store(active.storeRoot);
  const target = targetAt(active.address);
  const leftovers = end ? await target.collect(run) : NOTHING_LEFT;
  const silence = setup.job.runs.reduce((longest, { interval }) => Math.max(longest, interval), 1);
  if (!end) leaveUnheard(parts);
  const stops = [
    ...(leftovers.fault === undefined ? [] : [guardProblem(leftovers.fault, setup.guarded ?? [])]),
    ...(end ? await closeParts(parts) : []),
  ];
  if (isClosed(active)) return store.get(run.id);

  try {
    rememberData(active, leftovers, silence);
  } catch {
    // The record matters more: data that is not remembered only costs a question.
  }

  // What an engine says as the guard ends it is only a consequence.
  const { points } = log.collector;
  const problems = stops.length > 0 ? stops : log.collector.problems;
  const record = finalRecord(active, { points, problems }, leftovers, end);
  const hasFailed = record.status === 'failed' || record.status === 'interrupted';
  // A run whose folder was deleted looks dead, and its engine must not write on unseen.
  if (end && hasFailed && end.exitCode === undefined) {
    await target.cancel({ ...run, parts: undefined }).catch(() => undefined);
  }
  const causes = end && hasFailed ? await lackOfRoom(active) : [];
  try {
    if (end) await log.catchUp(active);
    if (isClosed(active)) return store.get(run.id);
    storeResult(
      active,
      { ...record, problems: [...record.problems, ...causes] },
      leftovers.outputs,
    );
  } catch (error) {
    if (error instanceof TargetError) throw error;
    const message = `The run is over, but its result cannot be kept in ${store.folderOf('')}: ${reasonAndRemedy(error)} Nothing is lost meanwhile.`;
    throw new Unkept(message, { cause: error });
  }
  activeRuns.delete(run.id);
  if (end && !leftovers.needsFolder) await target.discard(run).catch(() => undefined);
  return store.get(run.id);
}

/** By another client. A run whose entry was lost with the state folder is still open. */
export function isClosed({ run, storeRoot }: ActiveRun): boolean {
  return !activeRuns.get(run.id) && new Store(storeRoot).get(run.id)?.status !== 'running';
}

/** An engine that cannot write its log cannot say so either. */
async function lackOfRoom({ address, run, setup }: ActiveRun): Promise<Problem[]> {
  const path = `${run.folder}/log`;
  const inspection = await targetAt(address)
    .inspect(run.base, [{ path, willWrite: false }])
    .catch(() => undefined);
  if ((inspection?.facts[0]?.freeBytes ?? Infinity) >= LEAST_ROOM_BYTES) return [];
  const message = `The disk of ${setup.probe.runsFolder} on ${address.name}, where a run keeps its log, is full. Free some space there, and resume the run.`;
  return [{ code: 'no-room-for-log', message }];
}
