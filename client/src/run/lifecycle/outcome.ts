// What a run that is over has come to.
import { groupedBy } from '#common/lists';
import type { Point, Problem, RunRecord, RunStatus } from '#common/record';
import type { ActiveRun } from './active';
import { engineNamed } from '../engines';
import type { ReportedEnding, Ending } from '../engines/engine';
import { spanOf, type JobRun } from '../job';
import type { RunArtifacts } from '../targets/target';

export interface End {
  readonly exitCode: number | undefined;
  readonly wasCancelled: boolean;
}

export function finalRecord(
  active: ActiveRun,
  { points: heardPoints, problems }: Pick<Ending, 'points' | 'problems'>,
  leftovers: RunArtifacts,
  end: End | undefined,
): RunRecord {
  const { setup, record } = active;
  const outputs = new Map([...leftovers.outputs].map(([name, bytes]) => [name, bytes.toString()]));
  const heard = { points: heardPoints, problems, outputs };
  const engine = engineNamed(record.engine, setup.job.plan.language);
  const amended: ReportedEnding = engine.readReports?.(heard, setup) ?? heard;
  const { points, version: engineVersion = record.engineVersion } = amended;
  const verdict = judged(active, amended, end ?? { exitCode: undefined, wasCancelled: false });
  const lastSign =
    leftovers.lastSignAt === undefined
      ? Date.now()
      : Math.max(leftovers.lastSignAt * 1000, Date.parse(record.startedAt));
  const keptFiles = (leftovers.kept ?? []).map(({ path, stamp }) => ({
    path,
    size: stamp === '' ? undefined : Number.parseInt(stamp),
  }));
  return {
    ...record,
    ...verdict,
    engineVersion,
    finishedAt: new Date(Math.min(lastSign, Date.now())).toISOString(),
    ...(keptFiles.length > 0 && { keptFiles }),
    points: withLossOfHost(points, verdict.problems),
  };
}

/** The point that a lost host has cut short says so itself, wherever it is shown. */
function withLossOfHost(points: readonly Point[], problems: readonly Problem[]): readonly Point[] {
  const loss = problems.find(({ code }) => code === 'host-lost');
  const last = points.at(-1);
  if (!loss || !last || last.complete) return points;
  const remedy = 'Resume the run once the host is back.';
  const verdict = { code: loss.code, message: loss.message, remedy };
  return [...points.slice(0, -1), { ...last, verdicts: [verdict, ...last.verdicts] }];
}

/** Each repeat has all its points, or ends on a point of a curve whose latency passed `stopcurve`. */
function isEndedByStopcurve(measured: readonly Point[], runs: readonly JobRun[]): boolean {
  const planned = groupedBy(
    runs.filter(({ kind }) => kind === 'measure'),
    ({ repeat }) => repeat,
  );
  const hasPassedLimit = (point: Point | undefined): boolean => {
    const latency = Math.max(point?.reported?.latencyMs ?? 0, point?.metrics.latencyMs ?? 0);
    // Vdbench judges by a mean of its own, and prints three decimals.
    return latency * 1.05 + 0.001 > Number(point?.parameters.rd.stopcurve);
  };
  const byRepeat = [...groupedBy(measured, ({ repeat }) => repeat)];
  return (
    byRepeat.some(([, points]) => hasPassedLimit(points.at(-1))) &&
    byRepeat.every(
      ([repeat, points]) =>
        points.length === planned.get(repeat)?.length || hasPassedLimit(points.at(-1)),
    )
  );
}

/** An exit status of 0 proves nothing: every point must have ended, and have done some I/O. */
function judged(
  { setup: { job }, record }: ActiveRun,
  { points, problems, isWhole: saysWhole }: ReportedEnding,
  { exitCode, wasCancelled }: End,
): { status: RunStatus; problems: readonly Problem[] } {
  const measured = points.filter(({ kind, complete }) => kind === 'measure' && complete);
  const stopsEarly = exitCode === 0 && isEndedByStopcurve(measured, job.runs);
  const hasAllPoints =
    (measured.length >= record.plannedPoints || stopsEarly) &&
    points.length > 0 &&
    points.every(({ complete }) => complete);
  const isWhole = saysWhole === undefined ? hasAllPoints : saysWhole && !exitCode;
  const failed = (
    code: string,
    message: string,
    rd?: string,
  ): { status: RunStatus; problems: Problem[] } => ({
    status: 'failed',
    problems: [{ code, message, span: rd === undefined ? undefined : spanOf(job.plan, 'rd', rd) }],
  });

  if (wasCancelled && !isWhole) return { status: 'cancelled', problems: [] };
  if (problems.length > 0) return { status: 'failed', problems };
  const hasDied = exitCode === undefined || exitCode >= 128;
  if (saysWhole === false && (hasDied || exitCode === 0)) {
    const message = 'The job is unfinished: its output has neither a closing line nor an error.';
    return { status: 'interrupted', problems: [{ code: 'interrupted', message }] };
  }
  if (!isWhole && hasDied) {
    const message = `The run died after ${measured.length} of its ${record.plannedPoints} points. It can be resumed.`;
    return { status: 'interrupted', problems: [{ code: 'interrupted', message }] };
  }
  if (!isWhole || (exitCode !== undefined && exitCode > 0 && exitCode < 128)) {
    const message = `The engine ended with status ${exitCode} after ${measured.length} of ${record.plannedPoints} points. Its output is in the record's engine.log.`;
    return failed('engine-failed', message, points.at(-1)?.rd);
  }
  const idle = measured.find(
    ({ intervals, metrics }) =>
      saysWhole === undefined && !metrics.iops && !intervals.some(({ iops }) => iops),
  );
  return idle
    ? failed('no-io', `${idle.name} ran, but did no I/O at all.`, idle.rd)
    : { status: 'completed', problems };
}
