// Lays out the shared memory and the tasks of one run.
import { Arrivals } from '../runtime/arrivals';
import { now } from '../runtime/clock';
import { Guarded } from '../runtime/sharedLock';
import { Tally } from '../runtime/counters';

import { requestedOf, type Lane, type Operation, type TreeRun } from './work';
import type { Site } from './anchors';
import { choicesOf, directoriesOf, roleOf } from './choices';
import type { Gauge } from './meter';
import { shared, type Choices, type FormatTask, type Task, type Schedule } from './task';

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
  const { lanes, format, compratio } = run;
  const origin = shared(Float64Array, 1);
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
    const schedule = rate === undefined ? undefined : scheduleOf(run, own, rate, origin);
    const common = {
      lane,
      tree: site.state,
      target: sites[lane.target ?? -1]?.state,
      choices,
      sharesFiles: lanes.some(({ tree, fileio }) => tree === lane.tree && fileio.isShared),
      suppliers: lanes.flatMap((other, index) => (supplies(other, lane) ? index : [])),
      format: format && formatTaskOf(format, site),
      pace: { gate, own, shares, working, progress, schedule },
      compratio,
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
    origin[0] = now();
  };
  return { gate, tasks, gauges, start };
}

function scheduleOf(run: TreeRun, own: number, rate: number, origin: Float64Array): Schedule {
  const { lanes, distribution, intervals = 0, intervalSeconds } = run;
  const bySecond = [rate * (lanes[own]?.share ?? 0)];
  const timetable = { bySecond, distribution, horizon: intervals * intervalSeconds };
  const first = Arrivals.firstValues(timetable, (own + 0.5) / lanes.length);
  return { timetable, arrivals: Guarded.memoryFor(first), origin };
}

function supplies(other: Lane, lane: Lane): boolean {
  if (other.target === lane.tree && lane.operation !== 'create') return true;
  const wanted = SUPPLIERS[lane.operation] ?? ['create', 'write'];
  const makesNothing = other.operation === 'write' && other.fileio.order === 'random';
  return (
    other !== lane && other.tree === lane.tree && wanted.includes(other.operation) && !makesNothing
  );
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
