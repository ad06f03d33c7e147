// Creates the shared memory and the tasks of a raw run.
import { availableParallelism } from 'node:os';
import { sumBy } from '#common/lists';
import { ARRIVAL_VALUES, Arrivals, type Timetable } from '../runtime/arrivals';
import { now } from '../runtime/clock';
import { addMember, type CounterGroup } from '../runtime/counters';
import type { Phase } from '../runtime/phase';
import type { StreamLabels } from '../runtime/protocol';
import type { RunTotals } from '../runtime/series';
import { sharedArray, SharedLock } from '../runtime/sharedMemory';
import { OffsetCursor } from './generator';
import { START_MS, WARMUP_SECONDS } from './task';
import type { BlockingTask, GroupSchedule, QueueTask, WorkerAssignment } from './task';
import type { BlockRun, WorkloadStream, ThreadGroup } from './work';

const QUEUE_WORKERS = { least: 2, most: 8 };

/** More than a slow start can add to the length of a run. */
const SPARE_SECONDS = 3600;

interface BlockPhase extends Phase<StreamLabels> {
  /** The time that I/Os have spent in the engine's queues so far. Absent for a run without any. */
  readonly queuedMs: (() => number) | undefined;
}

interface OpenedGroup {
  readonly blocking: number;
  readonly descriptors: readonly number[];
  readonly counters: readonly CounterGroup<StreamLabels>[];
  readonly newAssignment: () => WorkerAssignment;
}

type CreateSchedule = (group: ThreadGroup) => GroupSchedule;

/** `open` returns a new descriptor of the group's lun at each call. */
export function createPhase(run: BlockRun, open: (group: ThreadGroup) => number): BlockPhase {
  const { rate } = run;
  const phaseState = sharedArray(Int32Array, 1);
  const times = sharedArray(Float64Array, 2).fill(Infinity);
  const passes = allStreams(run).filter(({ seeking }) => seeking.isOnePass).length;
  const passesLeft = sharedArray(Int32Array, 1).fill(passes);
  const createSchedule = scheduleFactory(run, times);

  const groups = run.groups.map((group): OpenedGroup => {
    const schedule = createSchedule(group);
    const streams = group.streams.map(({ wd }) => ({
      counters: { labels: { wd, sd: group.sd }, members: [] },
      cursors: { hits: OffsetCursor.newMemory(), misses: OffsetCursor.newMemory() },
    }));
    const newAssignment = (): WorkerAssignment => {
      const memories = streams.map((own) => ({
        ...own.cursors,
        counters: addMember(own.counters),
      }));
      return { group, schedule, passesLeft, memories };
    };
    const counters = streams.map((stream) => stream.counters);
    const descriptors = openDescriptors(group, open);
    return { blocking: group.blocking, descriptors, counters, newAssignment };
  });

  const blockingTasks = groups.flatMap(({ blocking, descriptors, newAssignment }) =>
    descriptors.slice(0, blocking).map((descriptor): BlockingTask => {
      return { type: 'blocking', phaseState, assignment: newAssignment(), descriptor };
    }),
  );
  const queueTasks = createQueueTasks(groups, phaseState);
  const queuedMs = (): number => sumBy(queueTasks, (task) => task.queuedMs[0] ?? 0);
  // A single pass and a varying rate count from their first second.
  const isSteady = passes === 0 && (rate.type !== 'fixed' || rate.bySecond.length === 1);
  const warmupSeconds = run.warmupIntervals * run.intervalSeconds;
  return {
    phaseState,
    tasks: [...queueTasks, ...blockingTasks],
    counters: groups.flatMap(({ counters }) => counters),
    intervalSeconds: run.intervalSeconds,
    intervals: run.intervals,
    warmupSeconds: isSteady ? warmupSeconds : undefined,
    // A run with queues has hundreds of threads to start, which busy workers would slow down.
    startsEarly: isSteady && queueTasks.length === 0,
    // The I/Os in flight at the stop are counted, so their time must be too. At a fixed rate they are
    // few, and a queue that sleeps ends late.
    waitsForSlowCalls: rate.type !== 'fixed',
    onStart() {
      times[START_MS] = now();
    },
    onAllStarted(extraSeconds) {
      times[WARMUP_SECONDS] = extraSeconds + warmupSeconds;
    },
    queuedMs: queueTasks.length > 0 ? queuedMs : undefined,
  };
}

/** Without `skew`, the points of a curve keep the mix of workloads that its top has measured. */
export function withCurveMix(run: BlockRun, curveMaxTotals: RunTotals | undefined): BlockRun {
  if (!curveMaxTotals || run.keepsShares) return run;
  const all = allStreams(run);
  const shareOf = (wd: string): number =>
    curveMaxTotals.shareOf(wd) / all.filter((stream) => stream.wd === wd).length;
  const groups = run.groups.map((group) => ({
    ...group,
    streams: group.streams.map((stream) => ({ ...stream, share: shareOf(stream.wd) })),
  }));
  return { ...run, groups };
}

/** Each group's queued I/Os are spread round-robin, so that a slow worker affects all sds alike. */
function createQueueTasks(groups: readonly OpenedGroup[], phaseState: Int32Array): QueueTask[] {
  const { least, most } = QUEUE_WORKERS;
  const count = Math.min(most, Math.max(least, availableParallelism() >> 1));
  const tasks = Array.from({ length: count }, (_, worker): QueueTask => {
    let position = 0;
    const queues = groups.flatMap(({ blocking, descriptors: all, newAssignment }) => {
      const descriptors = all.slice(blocking).filter(() => position++ % count === worker);
      return descriptors.length > 0 ? [{ assignment: newAssignment(), descriptors }] : [];
    });
    return { type: 'queue', phaseState, queues, queuedMs: sharedArray(Float64Array, 1) };
  });
  return tasks.filter(({ queues }) => queues.length > 0);
}

/**
 * One for each thread. Threads that share a descriptor contend for it, and Windows even serializes
 * them. But Linux reads ahead for each descriptor, so buffered sequential I/O needs a single one.
 */
function openDescriptors(group: ThreadGroup, open: (group: ThreadGroup) => number): number[] {
  const { flags, streams, threads, blocking } = group;
  const readsAhead =
    !flags.includes('o_direct') && streams.some(({ seeking }) => seeking.jumpShare < 1);
  const distinct = process.platform === 'win32' ? threads : readsAhead ? 1 : blocking;
  const first = open(group);
  return Array.from({ length: threads }, (_, index) =>
    index > 0 && index < distinct ? open(group) : first,
  );
}

function scheduleFactory(run: BlockRun, times: Float64Array): CreateSchedule {
  const { rate, keepsShares, groups } = run;
  const hasPriorities = allStreams(run).some(({ priority }) => priority > 0);
  if (rate.type === 'fixed' || hasPriorities) return timedScheduleFactory(run, times);
  if (!keepsShares) return ({ streams }) => ({ type: 'weighted', weights: streams.map(() => 1) });
  if (groups.length === 1) return (group) => ({ type: 'weighted', weights: sharesOf(group) });

  // The lead lets every group keep all its threads busy while the slowest catches up.
  const leads = groups.map((group) => (4 * group.threads + 32) / sumBy(sharesOf(group), Number));
  const lead = Math.max(...leads.filter(Number.isFinite));
  const progress = groups.map(() => SharedLock.newMemory([0]));
  return (group) => {
    const ownProgress = progress[groups.indexOf(group)] ?? SharedLock.newMemory([0]);
    return { type: 'skew', weights: sharesOf(group), progress, ownProgress, lead };
  };
}

function timedScheduleFactory(run: BlockRun, times: Float64Array): CreateSchedule {
  const { rate, distribution, intervals = 0, intervalSeconds } = run;
  const all = allStreams(run);
  const ownRates = sumBy(all, ({ ownRate = 0 }) => ownRate);
  const horizon = intervals * intervalSeconds + SPARE_SECONDS;
  const timetableOf = ({ ownRate, share }: WorkloadStream): Timetable | undefined => {
    if (ownRate !== undefined) return { bySecond: [ownRate], distribution, horizon };
    if (rate.type !== 'fixed') return undefined;
    const bySecond = rate.bySecond.map((total) => share * Math.max(0, total - ownRates));
    return { bySecond, distribution, horizon: bySecond.some(Boolean) ? horizon : 0 };
  };

  return ({ streams }) => {
    const timetables = streams.map(timetableOf);
    const values = streams.flatMap((stream, index) => {
      const timetable = timetables[index];
      const stagger = (all.indexOf(stream) + 0.5) / all.length;
      return timetable
        ? Arrivals.firstValues(timetable, stagger)
        : Array.from({ length: ARRIVAL_VALUES }, () => 0);
    });
    return { type: 'timed', timetables, arrivals: SharedLock.newMemory(values), times };
  };
}

function allStreams({ groups }: BlockRun): WorkloadStream[] {
  return groups.flatMap(({ streams }) => streams);
}

function sharesOf({ streams }: ThreadGroup): number[] {
  return streams.map(({ share }) => share);
}
