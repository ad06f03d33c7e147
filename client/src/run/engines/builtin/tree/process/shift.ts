// Lays out the shared memory and the tasks of one run.
import { Tally } from '../../process/tally';
import { createdFiles, workingSet } from '../sizes';
import { requestedOf, type FileSelect, type Lane, type Operation, type TreeRun } from '../work';
import type { Site } from './anchors';
import type { Gauge } from './meter';
import {
  shared,
  type Choices,
  type FormatTask,
  type Pace,
  type Task,
  type TreeState,
} from './task';

export interface Shift {
  readonly gate: Int32Array;
  readonly tasks: readonly Task[];
  readonly gauges: readonly Gauge[];
  /** To be called as the gate opens. */
  readonly start: () => void;
}

/** What a requested operation does on the way. */
const ON_THE_WAY: Readonly<Partial<Record<Operation | 'format', readonly Operation[]>>> = {
  format: ['delete', 'rmdir', 'mkdir', 'create', 'open', 'close'],
  read: ['open', 'close'],
  write: ['open', 'close', 'create', 'delete'],
  create: ['open', 'close'],
  open: ['close'],
  close: ['open'],
  copy: ['read', 'write', 'open', 'close', 'delete'],
  move: ['read', 'write', 'open', 'close', 'delete'],
};

/** The operations that can give one more to do. Any other waits for files. */
const SUPPLIERS: Readonly<Partial<Record<Operation, readonly Operation[]>>> = {
  create: ['delete', 'move', 'mkdir'],
  write: ['create', 'write', 'mkdir'],
  mkdir: ['rmdir'],
  rmdir: ['mkdir', 'delete', 'move'],
};

export function shiftOf(run: TreeRun, sites: readonly Site[], rate: number | undefined): Shift {
  const { lanes, format, gaps } = run;
  const gate = shared(Int32Array, 1);
  const working = shared(Int32Array, lanes.length);
  working.set(lanes.map(({ threads }) => threads));
  const progress = shared(BigInt64Array, lanes.length);
  const shares = lanes.map(({ share }) => share);
  const lists = new Map<string, Choices>();
  const gauges: Gauge[] = [];

  const tasks = lanes.flatMap((lane, own) => {
    const site = sites[lane.tree];
    if (!site) throw new Error(`fwd=${lane.fwd} has no tree.`);
    const key = JSON.stringify([lane.tree, roleOf(lane), lane.fileselect]);
    const choices = lists.get(key) ?? choicesOf(lane, site, format !== undefined);
    lists.set(key, choices);
    const pace: Pace = { gate, own, shares, working, progress, rate, gaps };
    const common = {
      lane,
      tree: site.state,
      target: sites[lane.target ?? -1]?.state,
      choices,
      sharesFiles: lanes.some(({ tree, fileio }) => tree === lane.tree && fileio.isShared),
      suppliers: lanes.flatMap((other, index) => (supplies(other, lane) ? index : [])),
      format: format && formatTaskOf(format, site),
      pace,
    };
    const operations = new Set(
      requestedOf(lane).flatMap((name) => [name, ...(ON_THE_WAY[format ? 'format' : name] ?? [])]),
    );
    return Array.from({ length: lane.threads }, (): Task => {
      const tallies = [...operations].map((operation) => {
        const tally = new Tally();
        gauges.push({ fwd: lane.fwd, fsd: site.tree.fsd, operation, tally });
        return [operation, tally.memory] as const;
      });
      return { ...common, tallies: new Map(tallies) };
    });
  });
  const start = (): void => {
    if (rate !== undefined) progress.fill(process.hrtime.bigint());
  };
  return { gate, tasks, gauges, start };
}

/**
 * The lanes that use a tree's files take them in turn, as in Vdbench. Those that make or remove
 * them each keep their own place, or they would search the whole tree for what the other just left.
 */
function roleOf({ operation, readShare }: Lane): string {
  const hasOwnPlace = /^(create|delete|mkdir|rmdir|copy|move)$/.test(operation);
  return hasOwnPlace && readShare === undefined ? operation : 'use';
}

function supplies(other: Lane, lane: Lane): boolean {
  if (other.target === lane.tree && lane.operation !== 'create') return true;
  const wanted = SUPPLIERS[lane.operation] ?? ['create', 'write'];
  const makesNothing = other.operation === 'write' && other.fileio.order === 'random';
  return (
    other !== lane && other.tree === lane.tree && wanted.includes(other.operation) && !makesNothing
  );
}

function choicesOf(lane: Lane, { tree, state }: Site, isFormat: boolean): Choices {
  const role = roleOf(lane);
  if (role === 'mkdir' || role === 'rmdir') return directoriesOf(state, role);
  const { order, isOnce, only } = lane.fileselect;
  const created = createdFiles(state.wanted, tree.totalsize);
  const used = isFormat ? created : workingSet(created, state.wanted, tree.wss);
  const files = only ? used.filter((file) => isSo(only, state, file)) : used;
  const choices = { list: shared(Uint32Array, files.length), cursor: shared(Uint32Array, 1) };
  choices.list.set(files);
  if (isOnce && order === 'random') shuffle(choices.list);
  if (order === 'seqnz' && !isOnce) choices.cursor[0] = Math.floor(Math.random() * files.length);
  return choices;
}

/** Parents are made first, and removed last. */
function directoriesOf({ entries: { length } }: TreeState, role: 'mkdir' | 'rmdir'): Choices {
  const list = shared(Uint32Array, length);
  for (let index = 0; index < length; index++) list[index] = index;
  return { list: role === 'mkdir' ? list : list.reverse(), cursor: shared(Uint32Array, 1) };
}

function formatTaskOf(format: NonNullable<TreeRun['format']>, { state, doomed }: Site): FormatTask {
  return {
    ...format,
    doomed,
    nextDoomed: shared(Uint32Array, 1),
    directories: directoriesOf(state, 'mkdir'),
    arrivals: shared(Uint32Array, 1),
  };
}

function isSo(only: NonNullable<FileSelect['only']>, state: TreeState, file: number): boolean {
  const size = state.sizes[file] ?? 0;
  return only === 'empty' ? size <= 0 : (size === state.wanted[file]) === (only === 'full');
}

function shuffle(list: Uint32Array): void {
  for (let last = list.length - 1; last > 0; last--) {
    const other = Math.floor(Math.random() * (last + 1));
    [list[last], list[other]] = [list[other] ?? 0, list[last] ?? 0];
  }
}
