// How a raw run's `threads` are provided. A worker thread does one blocking I/O at a time and times it
// exactly, but costs 8 MiB and 20 ms. A thread of Node.js's own pool costs next to nothing, but its
// I/Os are handed to it and back, which takes processor time and counts in their latency. A large
// run has both: the workers keep a fast device busy, and the pool makes up the depth.
import { sumBy } from '#common/lists';
import type { Point, QualityWarning } from '#common/record';
import { QUEUEING_FILE, type BlockRun, type BlockWork, type ThreadGroup } from '#engine/block/work';
import { findPositions } from '#run/engines/support';
import type { Job } from '#run/job';
import type { Program } from '#run/targets/target';

const MOST_BLOCKING = 64;

/** As many as Node.js's pool can have. */
export const MOST_THREADS = 1024;

/** Workers beside the pool: as many as start in about half a second, and fit into 400 MiB. */
const BESIDE_QUEUES = { perCpu: 8, least: 16, most: 32 };

const MANY_WORKERS = 8;

/** With less, the I/O loop stays several functions, and V8 allocates each time passed between them. */
const INLINING = '--max-inlined-bytecode-size-cumulative=3000';

/**
 * Each worker compiles its loop after some thousand I/Os, which with dozens of workers outlasts the
 * warm-up. These flags make it happen early. An unknown flag is fatal, so they go by V8's version.
 */
const COMPILER_FLAGS: Readonly<Record<number, readonly string[]>> = {
  11: ['--interrupt-budget=4000', INLINING],
  12: ['--invocation-count-for-turbofan=200', INLINING],
  13: ['--invocation-count-for-turbofan=200', INLINING],
};

const V8_OF_NODE: Readonly<Record<number, number>> = { 20: 11, 22: 12, 24: 13 };

/** The share of the mean latency above which the engine's own queueing gets a quality warning. */
const NOTABLE_SHARE = 0.05;

export const QUEUEING_APPROXIMATION = `Above ${MOST_BLOCKING} threads, the built-in engine passes some I/Os through a queue. That costs processor time, and adds about 0.2 ms to their latency, or far more once the processors are busy. It is measured in each point, which gets a quality warning where it passes ${100 * NOTABLE_SHARE}% of the latency.`;

export interface NodeSettings {
  readonly options: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

/** Groups of one size get the same number of workers, so that no sd is favoured. */
export function allocateThreads(
  groups: readonly Omit<ThreadGroup, 'blocking'>[],
  cpus = 1,
): ThreadGroup[] {
  const { perCpu, least, most } = BESIDE_QUEUES;
  const total = sumBy(groups, ({ threads }) => threads);
  const beside = Math.min(most, Math.max(least, perCpu * cpus, groups.length));
  const workers = total <= MOST_BLOCKING ? total : beside;
  return groups.map((group) => ({
    ...group,
    blocking: Math.floor((group.threads * workers) / total),
  }));
}

export function queuedThreads({ groups }: BlockRun): number {
  return sumBy(groups, ({ threads, blocking }) => threads - blocking);
}

export function nodeSettings({ runs }: BlockWork, node: Program | undefined): NodeSettings {
  const [workers = 0, queued = 0] = [blockingThreads, queuedThreads].map((count) =>
    runs.reduce((most, run) => Math.max(most, count(run)), 0),
  );
  return {
    options: [
      ...(COMPILER_FLAGS[findV8Major(node)] ?? []),
      // The compiler's usual four threads would get little processor time among dozens of busy workers.
      ...(workers > MANY_WORKERS ? [`--v8-pool-size=${workers}`] : []),
    ],
    // A thread for each queued I/O, so that none waits for another's end. Some versions would use
    // io_uring instead, which is another way into the kernel than Vdbench's.
    env: queued > 0 ? { UV_THREADPOOL_SIZE: String(queued), UV_USE_IO_URING: '0' } : {},
  };
}

export function addQueueingWarnings(
  points: readonly Point[],
  outputs: ReadonlyMap<string, string>,
  job: Job,
): Point[] {
  if (!outputs.has(QUEUEING_FILE)) return [...points];
  const addedByRun = parseQueueing(outputs);
  const positions = findPositions(points, job);
  return points.map((point, index) => {
    const isQuoted = point.kind === 'measure' || point.kind === 'round';
    const warning = isQuoted && queueingWarning(point, addedByRun[positions[index] ?? -1]);
    return warning ? { ...point, verdicts: [...point.verdicts, warning] } : point;
  });
}

function parseQueueing(outputs: ReadonlyMap<string, string>): Readonly<Record<number, number>> {
  try {
    return JSON.parse(outputs.get(QUEUEING_FILE) ?? '{}');
  } catch {
    // A run that died may have left it cut off.
    return {};
  }
}

function queueingWarning({ metrics }: Point, addedMs = 0): QualityWarning | undefined {
  const { latencyMs = Infinity } = metrics;
  if (addedMs <= NOTABLE_SHARE * latencyMs) return undefined;
  const [added, whole] = [Math.min(addedMs, latencyMs), latencyMs].map((ms) =>
    Number(ms.toPrecision(2)),
  );
  return {
    code: 'engine-queueing',
    message: `About ${added} ms of the mean latency of ${whole} ms was spent in the built-in engine's own queue, so the storage had fewer I/Os outstanding than threads= asks for.`,
    remedy: `Use at most ${MOST_BLOCKING} threads in a run, or use fio or Vdbench.`,
  };
}

function blockingThreads({ groups }: BlockRun): number {
  return sumBy(groups, ({ blocking }) => blocking);
}

/** The editor's own program has a newer V8 than the Node.js of the same version. */
function findV8Major({ path, version = '' }: Partial<Program> = {}): number {
  if (path === process.execPath) return Number.parseInt(process.versions.v8);
  return V8_OF_NODE[Number.parseInt(version)] ?? 0;
}
