// Creates the shared memory and the tasks of a file system run.
import { Arrivals } from '../runtime/arrivals';
import { now } from '../runtime/clock';
import { addMember, type CounterGroup } from '../runtime/counters';
import type { Phase } from '../runtime/phase';
import { sharedArray, SharedLock } from '../runtime/sharedMemory';
import type { OpenTree } from './anchors';
import { createdFiles, workingSet } from './sizes';
import type { CandidateFiles, FileTask, FormatTask, RateSchedule, TreeState } from './task';
import { requestedOperations } from './work';
import type { FileOperation, FileRun, FileSelect, FileWorkload, FormatAction } from './work';

/** The other operations that a requested one involves. */
const IMPLIED_OPERATIONS: Readonly<
  Partial<Record<FileOperation | 'format', readonly FileOperation[]>>
> = {
  format: ['delete', 'rmdir', 'mkdir', 'create', 'open', 'close'],
  read: ['open', 'close'],
  write: ['open', 'close', 'create', 'delete'],
  create: ['open', 'close'],
  open: ['close'],
  close: ['open'],
  copy: ['read', 'write', 'open', 'close', 'delete'],
  move: ['read', 'write', 'open', 'close', 'delete'],
};

/** The operations that can give one more to do. Any other needs `create` or `write`. */
const PRODUCERS: Readonly<Partial<Record<FileOperation, readonly FileOperation[]>>> = {
  create: ['delete', 'move', 'mkdir'],
  write: ['create', 'write', 'mkdir'],
  mkdir: ['rmdir'],
  rmdir: ['mkdir', 'delete', 'move'],
};

/** A format has no fwd. */
export interface OperationLabels {
  readonly fwd: string;
  readonly fsd: string;
  readonly operation: FileOperation;
}

/** All threads start together, since a run may be out of work within its first second. */
export function createPhase(run: FileRun, trees: readonly OpenTree[]): Phase<OperationLabels> {
  const { workloads, format, compratio, intervals, intervalSeconds } = run;
  const phaseState = sharedArray(Int32Array, 1);
  const startMs = sharedArray(Float64Array, 1);
  const activeThreads = sharedArray(Int32Array, workloads.length);
  activeThreads.set(workloads.map(({ threads }) => threads));
  const progress = sharedArray(BigInt64Array, workloads.length);
  const shares = workloads.map(({ share }) => share);
  const candidatesByKey = new Map<string, CandidateFiles>();
  const counters: CounterGroup<OperationLabels>[] = [];

  const tasks = workloads.flatMap((workload, index) => {
    const { fwd } = workload;
    const opened = trees[workload.tree];
    if (!opened) throw new Error(`fwd=${fwd} has no tree.`);
    const key = JSON.stringify([workload.tree, cursorKey(workload), workload.fileselect]);
    const candidates = candidatesByKey.get(key) ?? listCandidates(workload, opened, run.isFormat);
    candidatesByKey.set(key, candidates);
    const schedule = createSchedule(run, index, startMs);
    const producers = workloads.flatMap((other, at) => (produces(other, workload) ? at : []));
    const task: Omit<FileTask, 'counters'> = {
      type: 'file',
      phaseState,
      workload,
      tree: opened.state,
      target: trees[workload.target ?? -1]?.state,
      candidates,
      sharesFiles: workloads.some(({ tree, fileio }) => tree === workload.tree && fileio.isShared),
      format: format && createFormatTask(format, opened),
      pacing: { index, shares, activeThreads, progress, producers, schedule },
      compratio,
    };
    const operations = requestedOperations(workload).flatMap((operation) => [
      operation,
      ...(IMPLIED_OPERATIONS[format ? 'format' : operation] ?? []),
    ]);
    const groups = [...new Set(operations)].map((operation) => ({
      labels: { fwd, fsd: opened.tree.fsd, operation },
      members: [],
    }));
    counters.push(...groups);
    return Array.from({ length: workload.threads }, (): FileTask => ({
      ...task,
      counters: new Map(groups.map((group) => [group.labels.operation, addMember(group)])),
    }));
  });
  return {
    phaseState,
    tasks,
    counters,
    intervals,
    intervalSeconds,
    waitsForSlowCalls: true,
    onStart() {
      startMs[0] = now();
    },
  };
}

function createSchedule(
  run: FileRun,
  index: number,
  startMs: Float64Array,
): RateSchedule | undefined {
  const { rate, workloads, distribution, intervals = 0, intervalSeconds } = run;
  if (rate.type !== 'fixed') return undefined;
  const bySecond = rate.bySecond.map((total) => total * (workloads[index]?.share ?? 0));
  const timetable = { bySecond, distribution, horizon: intervals * intervalSeconds };
  const first = Arrivals.firstValues(timetable, (index + 0.5) / workloads.length);
  return { timetable, arrivals: SharedLock.newMemory(first), startMs };
}

function produces(other: FileWorkload, workload: FileWorkload): boolean {
  if (other.target === workload.tree && workload.operation !== 'create') return true;
  const needed = PRODUCERS[workload.operation] ?? ['create', 'write'];
  const makesNothing = other.operation === 'write' && other.fileio.order === 'random';
  const sharesTree = other !== workload && other.tree === workload.tree;
  return sharesTree && needed.includes(other.operation) && !makesNothing;
}

function createFormatTask(format: FormatAction, { state, toDelete }: OpenTree): FormatTask {
  return {
    ...format,
    toDelete,
    nextToDelete: sharedArray(Uint32Array, 1),
    directories: allOf(state.entryCounts.length),
    barrier: sharedArray(Uint32Array, 1),
  };
}

/**
 * Workloads that only use a tree's files share one cursor, as in Vdbench. Those that create or remove
 * them have their own, or each would search the whole tree for the file that the other has just left.
 */
function cursorKey({ operation, readShare }: FileWorkload): string {
  const hasOwnCursor = /^(create|delete|mkdir|rmdir|copy|move)$/.test(operation);
  return hasOwnCursor && readShare === undefined ? operation : 'use';
}

function listCandidates(
  workload: FileWorkload,
  { tree, state }: OpenTree,
  isFormat: boolean,
): CandidateFiles {
  const key = cursorKey(workload);
  // Parent directories are made first, and removed last.
  const { length } = state.entryCounts;
  if (key === 'mkdir') return allOf(length);
  if (key === 'rmdir') return listed(new Uint32Array(length).map((_, at) => length - 1 - at));
  const { order, isOnce, only } = workload.fileselect;
  const wss = isFormat ? 0 : tree.wss;
  const isShuffled = isOnce && order === 'random';
  let candidates = allOf(state.fullSizes.length);
  if (tree.totalsize !== 0 || wss !== 0 || only || isShuffled) {
    const used = workingSet(createdFiles(state.fullSizes, tree.totalsize), state.fullSizes, wss);
    const files = only ? used.filter((file) => hasFillState(only, state, file)) : used;
    candidates = listed(isShuffled ? shuffled(files) : files);
  }
  if (order === 'seqnz') candidates.cursor[0] = Math.floor(Math.random() * candidates.length);
  return candidates;
}

function allOf(length: number): CandidateFiles {
  return { length, cursor: sharedArray(Uint32Array, 1) };
}

function listed(entries: Uint32Array): CandidateFiles {
  const list = sharedArray(Uint32Array, entries.length);
  list.set(entries);
  return { ...allOf(list.length), list };
}

function hasFillState(only: FileSelect['only'], state: TreeState, file: number): boolean {
  const size = state.sizes[file] ?? 0;
  return only === 'empty' ? size <= 0 : (size === state.fullSizes[file]) === (only === 'full');
}

function shuffled(list: Uint32Array): Uint32Array {
  for (let last = list.length - 1; last > 0; last--) {
    const other = Math.floor(Math.random() * (last + 1));
    [list[last], list[other]] = [list[other] ?? 0, list[last] ?? 0];
  }
  return list;
}
