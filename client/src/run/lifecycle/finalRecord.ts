// Builds the record of a run that has ended, and decides its status.
import type { Point, RunRecord } from '#common/record';
import { groupBy } from '#common/lists';
import { loopsText } from '#common/plan/valueText';
import { counted } from '#common/words';
import { describePoint } from '#languages';
import { addLeftDataWarning, withRealScratch } from '../batch/report';
import { hasEngine, type ActiveRun } from './active';
import type { RunExit, RunArtifacts } from '../targets/target';
import { findEngine } from '../engines';
import type { ReportedOutput } from '../engines/engine';
import { findSpan, type JobRun } from '../job';
import { isSurplus, listNeededRuns, listSeries, type Series } from '../rounds';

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
  const progress = `${measured.length} of ${counted(needed.length, 'point')}`;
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
    const message = `Stopped following the run after ${progress}. It may still be running on ${address.name}, and writing there. BenchLens ends it when it next reaches ${address.name}.`;
    const status = problems.length > 0 ? 'failed' : 'interrupted';
    return { status, problems: [...problems, { code: 'interrupted', message }] };
  }
  if (problems.length > 0) return { status: 'failed', problems };
  const hasDied = exitCode === undefined || exitCode >= 128;
  if (reportsWhole === false && (hasDied || exitCode === 0)) {
    const message =
      "The run did not finish: its output has neither a closing line nor an error. See the result's engine.log, and run it again.";
    return { status: 'interrupted', problems: [{ code: 'interrupted', message }] };
  }
  if (!isWhole && hasDied) {
    const message = `The run ended unexpectedly after ${progress}. Resume it to measure the rest.`;
    return { status: 'interrupted', problems: [{ code: 'interrupted', message }] };
  }
  if (!isWhole || (exitCode !== undefined && exitCode > 0 && exitCode < 128)) {
    const message = `The engine ended with status ${exitCode} after ${progress}. Its output is in the result's engine.log.`;
    return failed('engine-failed', message, points.at(-1)?.rd);
  }
  const idle = measured.find(
    (point) =>
      reportsWhole === undefined &&
      !describePoint(point).doesNoIo &&
      ![point.metrics, ...point.intervals].some(({ iops }) => iops),
  );
  return idle
    ? failed(
        'no-io',
        `The point ${idle.name} ran, but did no I/O. Check its rate and its workloads, and see the result's engine.log.`,
        idle.rd,
      )
    : { status: 'completed', problems };
}
