import type { MachineLoad, Point, RunRecord } from '#common/record';
import { counted } from '#common/words';
import { isFlatOut, type QualityCheck } from './check';
import { findRateMiss } from './rateMissed';
import { splitRequests } from './splitRequests';

/** Single cores reach 100% well before the mean of all cores does. */
const BUSY_PCT = 85;
/** A job that uses more of its processors than this is not kept to them. */
const UNCONFINED_PCT = 110;
/** Other processes are the cause once they have this share of what all processes used. */
const OTHERS_SHARE = 1 / 3;
/** With less of their time in user mode, most may be kernel threads that do this run's I/O. */
const USER_SHARE = 1 / 3;
/** An editor that follows the run, and the system's services, take about this much. */
const IDLE_USER_PCT = 3;

export const clientCpu: QualityCheck = {
  code: 'client-cpu',
  title: 'CPU-bound',
  reason: "the target's CPU was very busy",
  subject: 'CPU load',
  findObstacle: ({ metrics }) =>
    metrics.cpuPct === undefined ? 'the CPU was not measured' : undefined,
  findWarning(point, record) {
    const { cpuPct = 0 } = point.metrics;
    if (cpuPct < BUSY_PCT) return findBusyAllocation(point, record);
    const busy = `${Math.round(cpuPct)}% busy`;
    const wasLimited = isFlatOut(point) || (findRateMiss(point, record)?.off ?? 0) < 0;
    const effect = wasLimited
      ? `The target's CPU was ${busy}, so it may have been the limit, and the storage may be faster.`
      : `The target's CPU was ${busy}, so the latency may include time spent waiting for it.`;
    const { cause, ...advice } = findCause(point, record);
    return { message: [effect, cause].filter(Boolean).join(' '), ...advice };
  },
};

/** A batch job may be kept to a few of its node's processors, while the node as a whole looks idle. */
function findBusyAllocation(
  { machines = [] }: Point,
  { environment: { cpus = 0, job } }: RunRecord,
): ReturnType<QualityCheck['findWarning']> {
  if (!job?.cpus) return undefined;
  const busyPct = ((machines[0]?.ownCpuPct ?? 0) * cpus) / job.cpus;
  if (busyPct < BUSY_PCT || busyPct > UNCONFINED_PCT) return undefined;
  return {
    message: `The job had ${counted(job.cpus, 'processor')}, and kept them ${Math.round(Math.min(100, busyPct))}% busy, so the storage may be faster.`,
    remedy: 'Ask for more with --cpus-per-task or --exclusive in "sbatchArgs" in benchlens.json.',
  };
}

function findCause(
  point: Point,
  record: RunRecord,
): { cause?: string | undefined; remedy: string; engine?: string } {
  const used = ({ ownCpuPct, otherCpuPct }: MachineLoad): number => ownCpuPct + otherCpuPct;
  const [load] = (point.machines ?? []).toSorted((a, b) => used(b) - used(a));
  const where = load?.host === undefined ? '' : ` on ${load.host}`;
  const [own, others] = [load?.ownCpuPct, load?.otherCpuPct].map((pct = 0) => Math.round(pct));
  if (splitRequests.findWarning(point, record)) {
    const cause = 'Each piece of a split request costs CPU time.';
    return { cause, remedy: 'Fix the splitting of requests first.' };
  }
  const arePrograms = load && load.otherUserCpuPct - IDLE_USER_PCT >= USER_SHARE * load.otherCpuPct;
  if (arePrograms && load.otherCpuPct >= OTHERS_SHARE * used(load)) {
    return {
      cause: `Other processes${where} used ${others}%, and this run used ${own}%.`,
      remedy: 'Find them with top, stop them, and run again.',
    };
  }
  const cause =
    load &&
    `This run used ${own}%${where}, and all other processes and kernel threads used ${others}%.`;
  const engine = point.leanerEngine;
  if (engine !== undefined) {
    const remedy = `Use the ${engine} engine, which needs less CPU time for each I/O.`;
    return { cause, remedy, engine };
  }
  return {
    cause,
    remedy: load
      ? 'Use a machine with more cores, or several hosts.'
      : 'Stop other work on the target, or use a machine with more cores, or several hosts.',
  };
}
