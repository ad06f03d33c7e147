// The interval loop. A phase is one set of tasks that run side by side: a point, a format or the fill.
import { readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { sumBy } from '#common/lists';
import { busyPercent, type CpuTicks } from '#common/record/cpu';
import { now, sleepUntil } from './clock';
import { addMember, sampleCounters, type CounterGroup, type CounterSample } from './counters';
import { EngineError, type LogLine, type StreamLabels } from './protocol';
import type { Runtime } from './runtime';
import { sharedArray } from './sharedMemory';
import { startWorkers, stopWorkers, type TaskResult, type WorkerTask } from './workerPool';

/** The processor time for a new worker's first few thousand I/Os, after which V8 compiles its loop. */
const COMPILE_MS = 150;

export interface Phase<Labels> {
  /** The same as in each task. */
  readonly phaseState: Int32Array;
  readonly tasks: readonly WorkerTask[];
  readonly counters: readonly CounterGroup<Labels>[];
  readonly intervalSeconds: number;
  /** Absent for work that ends by itself. */
  readonly intervals?: number | undefined;
  /** Present where the warm-up may be extended for as long as new workers need. */
  readonly warmupSeconds?: number | undefined;
  /** The first worker may begin while the others are still starting. */
  readonly startsEarly?: boolean;
  /** The last interval lasts until the last thread has ended, and not only until the stop. */
  readonly waitsForSlowCalls?: boolean;
  /** Called just before the workers begin. */
  readonly onStart?: () => void;
  /** Called once every worker has its task, with the time that was added to the first interval. */
  readonly onAllStarted?: (extraSeconds: number) => void;
}

export interface CountedTask extends WorkerTask {
  readonly counters: SharedArrayBuffer;
}

export interface IntervalSample<Labels> extends CounterSample<Labels> {
  readonly number: number;
  readonly seconds: number;
  readonly cpuPct: number | undefined;
  /** All tasks have ended by themselves, so this interval is the last. */
  readonly isOutOfWork: boolean;
}

export interface PhaseResult {
  /** How long each task took. */
  readonly taskSeconds: readonly number[];
  readonly isOutOfWork: boolean;
}

/**
 * Once `onInterval` returns true, one more interval follows. A task that fails stops the others, and
 * its error is thrown. Cancellation only ends the phase early, so that the caller can clean up.
 */
export async function runPhase<Labels>(
  { pool, cancelled }: Runtime,
  phase: Phase<Labels>,
  onInterval: (sample: IntervalSample<Labels>) => boolean | void,
): Promise<PhaseResult> {
  const { phaseState, tasks } = phase;
  const stopping = new AbortController();
  let stoppedMs = Infinity;
  const stop = (): void => {
    stoppedMs = Math.min(stoppedMs, now());
    stopWorkers(phaseState);
    stopping.abort();
  };
  cancelled.addEventListener('abort', stop, { signal: stopping.signal });
  if (cancelled.aborted) stop();

  const pending: Promise<TaskResult>[] = [];
  const assign = (task: WorkerTask): Promise<unknown> => {
    const { ready, ended } = pool.assign(pending.length, task);
    void ended.then(({ fault }) => fault && stop(), stop);
    pending.push(ended);
    return ready;
  };
  const newWorkers = Math.max(0, tasks.length - pool.size);
  const firstCount = phase.startsEarly && pool.size === 0 ? 1 : tasks.length;
  await Promise.all(tasks.slice(0, firstCount).map(assign));
  let previousTicks = readCpuTicks();
  phase.onStart?.();
  let previousMs = now();
  startWorkers(phaseState);
  await Promise.all(tasks.slice(firstCount).map(assign));
  const extraSeconds = extraWarmupSeconds(phase, now() - previousMs, newWorkers);
  const beganMs = previousMs + 1000 * extraSeconds;
  phase.onAllStarted?.(extraSeconds);

  let isOutOfWork = false;
  const results = Promise.all(pending).then((all) => {
    isOutOfWork = !stopping.signal.aborted;
    // The workers' own times are used, since their messages take a while to arrive.
    if (isOutOfWork || phase.waitsForSlowCalls)
      stoppedMs = Math.max(...all.map(({ endedMs }) => endedMs));
    return all;
  });
  results.then(() => stopping.abort(), stop);

  let last = phase.intervals ?? Infinity;
  for (let number = 1, isLast = false; !isLast; number++) {
    await sleepUntil(beganMs + number * phase.intervalSeconds * 1000, stopping.signal);
    if (number === last) stop();
    isLast = stopping.signal.aborted;
    // The I/Os that are under way at the stop belong to the last interval.
    if (isLast) await results;
    const endMs = Math.max(previousMs, isLast ? stoppedMs : now());
    const seconds = (endMs - previousMs) / 1000;
    // The work had ended before the previous sample, which therefore has all of it.
    if (seconds === 0 && number > 1) break;
    const counts = sampleCounters(phase.counters);
    const ticks = readCpuTicks();
    const cpuPct = busyPercent(previousTicks, ticks);
    if (onInterval({ number, seconds, cpuPct, isOutOfWork, ...counts }))
      last = Math.min(last, number + 1);
    [previousMs, previousTicks] = [endMs, ticks];
  }

  const ended = await results;
  const fault = ended.toSorted((a, b) => a.endedMs - b.endedMs).find((one) => one.fault)?.fault;
  if (fault) throw new EngineError(fault);
  return { taskSeconds: ended.map((one) => (one.endedMs - one.beganMs) / 1000), isOutOfWork };
}

/** Runs tasks that end by themselves, each as one stream, and returns how long each took. */
export async function runToEnd<Task extends CountedTask>(
  runtime: Runtime,
  streams: readonly { labels: StreamLabels; task: Omit<Task, keyof CountedTask> }[],
): Promise<readonly number[]> {
  const phaseState = sharedArray(Int32Array, 1);
  const counters = streams.map(({ labels, task }) => ({ labels, task, members: [] }));
  const tasks = counters.map((own) => ({ ...own.task, phaseState, counters: addMember(own) }));
  const phase = { phaseState, tasks, counters, intervalSeconds: 1 };
  const result = await runPhase(runtime, phase, (sample) => runtime.log(streamsLine(sample)));
  runtime.cancelled.throwIfAborted();
  return result.taskSeconds;
}

export function streamsLine(sample: IntervalSample<StreamLabels>): LogLine {
  const { number, seconds, groups, cpuPct } = sample;
  return { type: 'interval', number, seconds, streams: groups, cpuPct };
}

/** In whole seconds, so that the intervals stay aligned with the seconds of a fixed rate. */
function extraWarmupSeconds(
  { warmupSeconds = Infinity }: Phase<unknown>,
  startupMs: number,
  newWorkers: number,
): number {
  const neededMs = startupMs + (newWorkers * COMPILE_MS) / availableParallelism();
  return Math.max(0, Math.ceil(neededMs / 1000 - warmupSeconds));
}

/** On Linux, `os.cpus()` omits I/O wait and the soft interrupts in which I/Os complete. */
function readCpuTicks(): CpuTicks | undefined {
  if (process.platform !== 'linux') {
    const times = cpus().map((cpu) => cpu.times);
    const busy = sumBy(times, ({ user, nice, sys, irq }) => user + nice + sys + irq);
    return { busy, all: busy + sumBy(times, ({ idle }) => idle) };
  }
  try {
    const fields = readFileSync('/proc/stat', 'latin1').split(/\s+/, 9).slice(1).map(Number);
    const all = sumBy(fields, Number);
    const [, , , idle = 0, ioWait = 0] = fields;
    return { busy: all - idle - ioWait, all };
  } catch {
    // A sandbox may hide the file.
    return undefined;
  }
}
