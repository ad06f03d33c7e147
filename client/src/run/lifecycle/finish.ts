// Collects what a run has left on its target, stores its final record, and cleans up.
import type { Problem, RunRecord } from '#common/record';
import { findResumeChain } from '#results/compare/sides';
import { Store, type StoredRecord } from '#results/store';
import { reasonAndRemedy } from '#common/errors';
import { reloadActiveRun, activeRuns, type ActiveRun } from './active';
import { LogCopy, removeClosedLogs, storeResult } from './storing';
import { createTarget } from '../targets';
import { TargetError, type RunExit, type RunArtifacts } from '../targets/target';
import { updateKnownData } from '../preflight/knownData';
import { explainFault } from '../guard';
import { closeParts, markUnclosed, type ClosedPart } from '../hosts/parts';
import { withDeviceEvidence, type SamplerOutput } from '../sampler/evidence';
import { withLeanerEngine } from '../engines/leaner';
import { withAnswers } from '../answers';
import { withWindows } from '../rounds';
import { finalRecord } from './finalRecord';

const NO_ARTIFACTS: RunArtifacts = { stamps: undefined, lastSignAt: undefined, outputs: new Map() };

/** An engine needs this much in its run's folder to go on writing its log. */
const MIN_LOG_SPACE_BYTES = 64 * 1024;

/** The record could not be written. The run's folder stays on its target, for another attempt. */
export class SaveError extends Error {}

export function finish(
  active: ActiveRun,
  log: LogCopy,
  end?: RunExit,
): Promise<StoredRecord | undefined> {
  return finishRun(active, log, end)
    .catch((error: unknown) => readIfClosed(active, error))
    .finally(removeClosedLogs);
}

/** A client that finishes a run deletes its folder, which fails any other client that is reading it. */
export function readIfClosed(active: ActiveRun, error: unknown): StoredRecord | undefined {
  if (!isClosed(active)) throw error;
  return new Store(active.storeRoot).get(active.run.id);
}

/**
 * Writes a run's final record, and deletes its folder on the target. Without `end`, the target is not
 * contacted. Several clients may do this at once, since the folders are deleted last.
 */
async function finishRun(
  started: ActiveRun,
  log: LogCopy,
  end: RunExit | undefined,
): Promise<StoredRecord | undefined> {
  const reloaded = reloadActiveRun(started);
  const active = started.batch?.isPlaced && !reloaded.batch?.isPlaced ? started : reloaded;
  const { run, setup, parts = [] } = active;
  const store = new Store(active.storeRoot);
  const target = createTarget(active.address);
  const artifacts = end ? await target.collect(run) : NO_ARTIFACTS;
  const heartbeat = findLongestInterval(active);
  if (!end && !isClosed(active)) markAbandoned(active);
  const guardProblems = explainFault(artifacts.fault, setup.guarded);
  const closed = end ? await closeParts(parts) : [];
  guardProblems.push(...closed.flatMap(({ problems }) => problems));
  const discardPartsAndRead = async (): Promise<StoredRecord | undefined> => {
    await Promise.allSettled(closed.map(async ({ discard }) => discard?.()));
    return store.get(run.id);
  };
  if (isClosed(active)) return discardPartsAndRead();

  try {
    updateKnownData(active, artifacts, heartbeat);
  } catch {
    // The record matters more: data that is not remembered only costs a question.
  }

  // Once the guard has stopped the run, the engine's own errors are only a consequence.
  const { points, series } = log.collector;
  const problems = guardProblems.length > 0 ? guardProblems : log.collector.problems;
  const ended = finalRecord(active, { points, problems }, artifacts, end);
  const samples = listSamplerOutputs(active, artifacts, closed);
  const sampled = withDeviceEvidence(ended, log.collector.positions, samples);
  const results = withLeanerEngine(withWindows(sampled.points, series), ended.engine, setup);
  const earlier = setup.job.plan.rdDirectives?.length ? readResumedRecords(ended, store) : [];
  const record = withAnswers({ ...sampled, points: results }, setup.job, series, earlier);
  const hasFailed = record.status === 'failed' || record.status === 'interrupted';
  // A run whose folder was deleted looks dead, but its engine may still be writing.
  if (end && hasFailed && end.exitCode === undefined) {
    await target.cancel({ ...run, parts: undefined }).catch(() => undefined);
  }
  const causes = end && hasFailed ? await findFullLogDisk(active) : [];
  try {
    if (end) await log.catchUp(active);
    if (isClosed(active)) return await discardPartsAndRead();
    const explained = { ...record, problems: [...record.problems, ...causes] };
    if (improves(explained, store.get(run.id))) storeResult(active, explained, artifacts.outputs);
  } catch (error) {
    if (error instanceof TargetError) throw error;
    const message = `The run has ended, but its result cannot be saved in ${store.folderOf('')}: ${reasonAndRemedy(error)} The measurements stay on the target until they can be saved.`;
    throw new SaveError(message, { cause: error });
  }
  activeRuns.delete(run.id);
  if (end && !artifacts.needsFolder) await target.discard(run).catch(() => undefined);
  return discardPartsAndRead();
}

/** A final record stays, unless it was marked as interrupted by a client that had seen less of the run. */
function improves(record: RunRecord, stored: RunRecord | undefined): boolean {
  if (!stored || stored.status === 'running') return true;
  if (stored.status !== 'interrupted') return false;
  return record.status !== 'interrupted' || record.points.length > stored.points.length;
}

/** Keeps what is needed to end the run later and to recognise its data, and none of its variables. */
export function markAbandoned(active: ActiveRun): void {
  const { address, machine, watched, written, parts = [] } = active;
  const { host, runsFolder } = active.setup.probe;
  const run = { ...active.run, parts: undefined };
  const heartbeatSeconds = findLongestInterval(active);
  const own = { address, run, machine, watched, written, host, runsFolder, heartbeatSeconds };
  markUnclosed([own, ...parts]);
}

function findLongestInterval({ setup }: ActiveRun): number {
  return setup.job.runs.reduce((longest, { interval }) => Math.max(longest, interval), 1);
}

/** Whole, and newest first. */
export function readResumedRecords({ id, resumes }: RunRecord, store: Store): RunRecord[] {
  if (resumes === undefined) return [];
  const chain = findResumeChain({ id: resumes }, store.list().records);
  return chain.flatMap((summary) => (summary.id === id ? [] : (store.get(summary.id) ?? [])));
}

function listSamplerOutputs(
  { setup: { hosts = [] } }: ActiveRun,
  { counters }: RunArtifacts,
  parts: readonly ClosedPart[],
): SamplerOutput[] {
  if (counters === undefined) return [];
  const ofParts = hosts.slice(0, parts.length).map(({ hds, address }, index) => ({
    text: parts[index]?.counters ?? '',
    hds,
    isOnTarget: !address.via,
  }));
  const hds = parts.length > 0 ? [] : hosts.flatMap((host) => host.hds);
  return [{ text: counters, hds, isOnTarget: true }, ...ofParts];
}

/** Whether another client has finished it. A run whose entry was lost with the state folder is still open. */
export function isClosed({ run, storeRoot }: ActiveRun): boolean {
  return !activeRuns.get(run.id) && new Store(storeRoot).get(run.id)?.status !== 'running';
}

/** An engine cannot log that the log's disk is full, so this checks after a failure. */
async function findFullLogDisk({ address, run, setup }: ActiveRun): Promise<Problem[]> {
  const path = `${run.folder}/log`;
  const inspection = await createTarget(address)
    .inspect(run.base, [{ path, willWrite: false }])
    .catch(() => undefined);
  if ((inspection?.facts[0]?.freeBytes ?? Infinity) >= MIN_LOG_SPACE_BYTES) return [];
  const message = `The disk of ${setup.probe.runsFolder} on ${address.name}, where a run keeps its log, is full. Free some space there, and resume the run.`;
  return [{ code: 'no-room-for-log', message }];
}
