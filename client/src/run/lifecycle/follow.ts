// Follows a run's log to its end, and writes the run's final record.
import { setTimeout as sleep } from 'node:timers/promises';
import { findSecrets } from '#common/plan/secrets';
import type { Point, Problem, RunRecord } from '#common/record';
import { hideInRecord } from '#results/store/secrets';
import { findResumeChain } from '#results/compare/sides';
import { Store, type StoredRecord } from '#results/store';
import { reasonAndRemedy } from '#common/errors';
import { groupBy } from '#common/lists';
import { loopsText } from '#common/plan/valueText';
import { describePoint } from '#languages';
import { addLeftDataWarning, placeRun, withRealScratch } from '../batch/report';
import { reloadActiveRun, activeRuns, hasEngine, type ActiveRun } from './active';
import type { LivePoint } from '../collector';
import { LogCopy, removeClosedLogs, storeResult } from './storing';
import { createTarget } from '../targets';
import type { FollowEvent } from '../targets/target';
import { TargetError, type RunExit, type RunArtifacts, type Target } from '../targets/target';
import { updateKnownData } from '../preflight/knownData';
import { explainFault } from '../guard';
import { closeParts, markUnclosed, type ClosedPart } from '../hosts/parts';
import { withDeviceEvidence, type SamplerOutput } from '../sampler/evidence';
import { withLeanerEngine } from '../engines/leaner';
import { findEngine } from '../engines';
import type { ReportedOutput } from '../engines/engine';
import { findSpan, type JobRun } from '../job';
import { withAnswers } from '../answers';
import { isSurplus, listNeededRuns, listSeries, withWindows, type Series } from '../rounds';

export interface RunUpdate {
  readonly finished: readonly Point[];
  readonly live: LivePoint | undefined;
  /** Why the connection to the target is down. The run itself continues. */
  readonly outage?: TargetError | undefined;
  /** Why a batch job is not measuring, as in "queued as Slurm job 12: waiting for a free node". */
  readonly wait?: string | undefined;
  /** Present for a batch job, whose engine and set-up are known only once it has reached its node. */
  readonly active?: ActiveRun | undefined;
  /** Present in a procedure. */
  readonly step?: StepProgress;
}

export interface StepProgress {
  /** The record that the step belongs to, with the step's own set-up. */
  readonly active: ActiveRun;
  /** "trial 4 at 12.5k IOPS", or "round 2 of 6, side new". */
  readonly title: string | undefined;
  /** How much of the procedure is done, from 0 to 1, as far as that can be known. */
  readonly share: number;
}

const RETRY_MS = [200, 1000, 2000, 5000];
const SKIP_RETRY_MS = 5000;

/** Follows a run to its end, through any number of lost connections. `signal` only stops watching. */
export async function followRun(
  started: ActiveRun,
  signal: AbortSignal,
  onUpdate: (update: RunUpdate) => void,
): Promise<StoredRecord | undefined> {
  let active = started.batch ? reloadActiveRun(started) : started;
  let log = await LogCopy.replay(active);
  let failures = 0;
  let wait: string | undefined;
  const report = (outage?: TargetError): void => {
    const { finished, live } = log.collector;
    onUpdate({ finished, live, outage, ...(active.batch && { wait, active }) });
  };
  const skipSteadyRounds = createSkipper(active);
  report();
  for (;;) {
    try {
      const target = createTarget(reloadActiveRun(active).address);
      for await (const event of target.follow(active.run, log.length, signal)) {
        if (event.type === 'over') return await finish(active, log, event);
        // The run was given up while its target still answers.
        if (!activeRuns.has(active.run.id) && isClosed(active)) break;
        if (event.type === 'log') log.append(event.bytes);
        if (event.type === 'placed') [active, log] = await place(active, log, event);
        const waited = wait;
        wait = event.type === 'alive' ? event.wait : undefined;
        if (event.type !== 'alive' || wait !== waited || failures > 0) report();
        failures = 0;
        await skipSteadyRounds(target, log.collector.series);
      }
    } catch (error) {
      if (!(error instanceof TargetError)) throw error;
      report(error);
    }
    // Another client may have seen the end, or abandoned the run.
    if (isClosed(active)) {
      removeClosedLogs();
      return new Store(active.storeRoot).get(active.run.id);
    }
    await sleep(RETRY_MS[failures++] ?? RETRY_MS.at(-1), undefined, { signal });
  }
}

/** Completes a batch job's run with what it has found on its node, and gives the log its reader. */
async function place(
  active: ActiveRun,
  log: LogCopy,
  { report }: Extract<FollowEvent, { type: 'placed' }>,
): Promise<[ActiveRun, LogCopy]> {
  if (!active.batch || active.batch.isPlaced) return [active, log];
  const current = reloadActiveRun(active);
  const placed = current.batch?.isPlaced ? current : placeRun(current, active.batch, report);
  try {
    if (placed !== current && activeRuns.has(active.run.id)) activeRuns.set(active.run.id, placed);
  } catch {
    // Each client that attaches gets the report again.
  }
  // What another client has copied meanwhile is sent to this one too.
  return [placed, new LogCopy(placed)];
}

/** Tells the target once of each steady rd. Until that succeeds, the run only takes longer. */
function createSkipper({
  run,
}: ActiveRun): (target: Target, all: readonly Series[]) => Promise<void> {
  const nextTryAt = new Map<string, number>();
  return async (target, all) => {
    for (const { reached, skipFile } of all) {
      if (!reached || Date.now() < (nextTryAt.get(skipFile) ?? 0)) continue;
      const retryMs = await target.createMarker(run, skipFile).then(
        () => Infinity,
        () => SKIP_RETRY_MS,
      );
      nextTryAt.set(skipFile, Date.now() + retryMs);
    }
  };
}

/** Finishes the record of a run that is over. For an active run, returns the points so far. */
export async function refreshRun(started: ActiveRun): Promise<StoredRecord | undefined> {
  let active = started;
  // Only a client that follows a procedure adds to its record.
  if (active.procedure?.role === 'record') return new Store(active.storeRoot).get(active.run.id);
  let log = await LogCopy.replay(active);
  for await (const event of createTarget(active.address).follow(active.run, log.length)) {
    if (event.type === 'over') return finish(active, log, event);
    if (event.type === 'alive') break;
    if (event.type === 'placed') [active, log] = await place(active, log, event);
    else log.append(event.bytes);
  }
  const stored = new Store(active.storeRoot).get(active.run.id);
  const record =
    stored?.status === 'running' && active.batch ? { ...stored, ...active.record } : stored;
  const { points } = log.collector;
  return record && hideInRecord({ ...record, points }, findSecrets(active.setup.job.plan));
}

/**
 * Closes the record of a run that cannot be cancelled, from the log received so far. The run is ended
 * when its target is next reached.
 */
export async function abandonRun(started: ActiveRun): Promise<StoredRecord | undefined> {
  const active = reloadActiveRun(started);
  return finish(active, await LogCopy.replay(active));
}

function finish(active: ActiveRun, log: LogCopy, end?: RunExit): Promise<StoredRecord | undefined> {
  return finishRun(active, log, end).finally(removeClosedLogs);
}

const NO_ARTIFACTS: RunArtifacts = { stamps: undefined, lastSignAt: undefined, outputs: new Map() };

/** An engine needs this much in its run's folder to go on writing its log. */
const MIN_LOG_SPACE_BYTES = 64 * 1024;

/** The record could not be written. The run's folder stays on its target, for another attempt. */
export class SaveError extends Error {}

/**
 * Writes a run's final record, and deletes its folder on the target. Without `end`, the target is not
 * contacted. Several clients may do this at once, since the folder is deleted last.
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
  if (isClosed(active)) return store.get(run.id);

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
    if (isClosed(active)) return store.get(run.id);
    const explained = { ...record, problems: [...record.problems, ...causes] };
    storeResult(active, explained, artifacts.outputs);
  } catch (error) {
    if (error instanceof TargetError) throw error;
    const message = `The run is over, but its result cannot be kept in ${store.folderOf('')}: ${reasonAndRemedy(error)} Nothing is lost meanwhile.`;
    throw new SaveError(message, { cause: error });
  }
  activeRuns.delete(run.id);
  if (end && !artifacts.needsFolder) await target.discard(run).catch(() => undefined);
  return store.get(run.id);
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
function isClosed({ run, storeRoot }: ActiveRun): boolean {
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

export function finalRecord(
  active: ActiveRun,
  fromLog: ReportedOutput,
  artifacts: RunArtifacts,
  exit?: RunExit,
): RunRecord {
  const { setup, record } = active;
  const outputs = new Map([...artifacts.outputs].map(([name, bytes]) => [name, bytes.toString()]));
  const engine = hasEngine(active) ? findEngine(record.engine, setup.job.plan.language) : undefined;
  const output = engine?.readReports?.({ ...fromLog, outputs }, setup) ?? fromLog;
  const { points, version: engineVersion = record.engineVersion } = output;
  const { status, problems } = decideStatus(
    active,
    output,
    exit,
    listSeries(setup.job, fromLog.points),
  );
  const { lastSignAt = Infinity, kept = [] } = artifacts;
  const lastSign = Math.max(lastSignAt * 1000, Date.parse(record.startedAt));
  const keptFiles = kept.map(({ path, stamp }) => ({
    path,
    size: stamp === '' ? undefined : Number.parseInt(stamp),
  }));
  return {
    ...record,
    ...(active.batch && exit && addLeftDataWarning(active, exit)),
    status,
    problems: active.batch ? problems.map((problem) => withRealScratch(problem, setup)) : problems,
    engineVersion,
    finishedAt: new Date(Math.min(lastSign, Date.now())).toISOString(),
    ...(keptFiles.length > 0 && { keptFiles }),
    points: withHostLostWarning({ points, problems }),
  };
}

/** The point that was cut short gets a quality warning, so that every view of it shows the cause. */
function withHostLostWarning({ points, problems }: ReportedOutput): readonly Point[] {
  const loss = problems.find(({ code }) => code === 'host-lost');
  const last = points.at(-1);
  if (!loss || !last || last.complete) return points;
  const remedy = 'Resume the run once the host is back.';
  const warning = { code: loss.code, message: loss.message, remedy };
  return [...points.slice(0, -1), { ...last, verdicts: [warning, ...last.verdicts] }];
}

/** `stopcurve` ends a repeat at a curve step that passed it. No point before it may be missing. */
function isEndedByStopcurve(measured: readonly Point[], runs: readonly JobRun[]): boolean {
  const planned = groupBy(runs, ({ repeat }) => repeat);
  const hasPassedLimit = (point: Point | undefined): boolean => {
    if (!point) return false;
    const latency = Math.max(point.reported?.latencyMs ?? 0, point.metrics.latencyMs ?? 0);
    // Vdbench judges by a mean of its own, and prints three decimals.
    return latency * 1.05 + 0.001 > (describePoint(point).stopAboveMs ?? Infinity);
  };
  const byRepeat = [...groupBy(measured, ({ repeat }) => repeat)];
  const isWhole = ([repeat, points]: (typeof byRepeat)[number]): boolean => {
    const own = planned.get(repeat) ?? [];
    const hasNoGap = points.every(
      ({ name, loops }, at) =>
        name === own[at]?.rd && loopsText(loops) === loopsText(own[at].loops),
    );
    return hasNoGap && (points.length === own.length || hasPassedLimit(points.at(-1)));
  };
  // Vdbench runs all repeats in one execution, so its stop ends the later ones too.
  const hasEarlierRepeats = [...planned.keys()]
    .slice(0, byRepeat.length)
    .every((repeat, at) => repeat === byRepeat[at]?.[0]);
  const isOver = byRepeat.length === planned.size || hasPassedLimit(measured.at(-1));
  return isOver && hasEarlierRepeats && byRepeat.every(isWhole);
}

type Outcome = Pick<RunRecord, 'status' | 'problems'>;

/**
 * An exit status of 0 proves nothing: every point must have ended, and have done some I/O. A run that
 * was given up has no `exit`.
 */
function decideStatus(
  { setup: { job }, address, record }: ActiveRun,
  { points: all, problems, isWhole: reportsWhole }: ReportedOutput,
  exit: RunExit | undefined,
  series: readonly Series[],
): Outcome {
  const { exitCode, wasCancelled } = exit ?? {};
  const points = all.filter((point) => !isSurplus(point, series));
  const needed = listNeededRuns(job.runs, series).filter(({ kind }) => kind === 'measure');
  const measured = points.filter(({ kind, complete }) => kind !== 'format' && complete);
  const stopsEarly = exitCode === 0 && isEndedByStopcurve(measured, needed);
  const hasAllPoints =
    (measured.length >= needed.length || stopsEarly) &&
    points.length > 0 &&
    points.every(({ complete }) => complete);
  const isWhole = reportsWhole === undefined ? hasAllPoints : reportsWhole && !exitCode;
  const failed = (code: string, message: string, rd?: string): Outcome => {
    const span = rd === undefined ? undefined : findSpan(job.plan, 'rd', rd);
    return { status: 'failed', problems: [{ code, message, span }] };
  };

  if (wasCancelled && !isWhole) return { status: 'cancelled', problems: [] };
  // A batch job has refused the run, or the scheduler has ended it.
  if (record.problems.length > 0) return { status: 'failed', problems: record.problems };
  if (exit?.cause && !isWhole) {
    const { status, ...problem } = exit.cause;
    return { status, problems: [problem] };
  }
  if (!exit && !isWhole) {
    const message = `Stopped following the run after ${measured.length} of its ${needed.length} points. It may still be running on ${address.name}, and writing there. BenchLens ends it when it next reaches ${address.name}.`;
    const status = problems.length > 0 ? 'failed' : 'interrupted';
    return { status, problems: [...problems, { code: 'interrupted', message }] };
  }
  if (problems.length > 0) return { status: 'failed', problems };
  const hasDied = exitCode === undefined || exitCode >= 128;
  if (reportsWhole === false && (hasDied || exitCode === 0)) {
    const message = 'The job is unfinished: its output has neither a closing line nor an error.';
    return { status: 'interrupted', problems: [{ code: 'interrupted', message }] };
  }
  if (!isWhole && hasDied) {
    const message = `The run died after ${measured.length} of its ${needed.length} points. It can be resumed.`;
    return { status: 'interrupted', problems: [{ code: 'interrupted', message }] };
  }
  if (!isWhole || (exitCode !== undefined && exitCode > 0 && exitCode < 128)) {
    const message = `The engine ended with status ${exitCode} after ${measured.length} of ${needed.length} points. Its output is in the record's engine.log.`;
    return failed('engine-failed', message, points.at(-1)?.rd);
  }
  const idle = measured.find(
    (point) =>
      reportsWhole === undefined &&
      !describePoint(point).doesNoIo &&
      ![point.metrics, ...point.intervals].some(({ iops }) => iops),
  );
  return idle
    ? failed('no-io', `${idle.name} ran, but did no I/O at all.`, idle.rd)
    : { status: 'completed', problems };
}
