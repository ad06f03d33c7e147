// A worker that keeps many I/Os outstanding, each in a thread of Node.js's own pool.
import { access, read, write } from 'node:fs';
import { now } from '../runtime/clock';
import type { EngineError } from '../runtime/protocol';
import { RUNNING, stopWorkers } from '../runtime/workerPool';
import type { IoGenerator } from './generator';
import { bufferRecycler, IoRequest } from './request';
import { IoSource } from './scheduler';
import type { QueueTask } from './task';

const POOL_BYTES = 128 * 1024;

/** One I/O in this many is preceded by a call that does nothing, which measures the queueing alone. */
const PROBE_EVERY = 64;

/** A sleeping queue must still notice the stop. */
const LONGEST_SLEEP_MS = 20;

interface GroupQueue {
  readonly source: IoSource;
  readonly idle: QueuedRequest[];
  isAsleep: boolean;
}

/** A request, with what its I/O needs to be counted when it comes back. */
interface QueuedRequest {
  readonly request: IoRequest;
  readonly onComplete: (error: Error | null, moved: number) => void;
  generator: IoGenerator | undefined;
  began: number;
}

/** The loop ends once the phase has stopped and every I/O has completed. */
export function queueLoop(task: QueueTask): () => Promise<void> {
  const dispatcher = new Dispatcher(task);
  // The pool's threads are created at its first use, which must not count in an I/O's latency.
  access('/', () => undefined);
  return () => dispatcher.run();
}

class Dispatcher {
  readonly #phaseState: Int32Array;
  readonly #queuedMs: Float64Array;
  readonly #queues: readonly GroupQueue[];
  #outstanding = 0;
  #issued = 0;
  #error: EngineError | undefined;
  #finish: (() => void) | undefined;

  constructor({ phaseState, queuedMs, queues }: QueueTask) {
    const allocate = bufferRecycler();
    this.#phaseState = phaseState;
    this.#queuedMs = queuedMs;
    this.#queues = queues.map(({ assignment, descriptors }) => {
      const queue: GroupQueue = {
        source: new IoSource(assignment, this.#phaseState),
        idle: [],
        isAsleep: false,
      };
      for (const descriptor of descriptors) {
        const queued: QueuedRequest = {
          request: new IoRequest(assignment.group, { descriptor, allocate, poolBytes: POOL_BYTES }),
          onComplete: (error, moved) => this.#complete(queue, queued, error, moved),
          generator: undefined,
          began: 0,
        };
        queue.idle.push(queued);
      }
      return queue;
    });
  }

  async run(): Promise<void> {
    await new Promise<void>((resolve) => {
      this.#finish = resolve;
      for (const queue of this.#queues) this.#issueDue(queue);
    });
    if (this.#error) throw this.#error;
  }

  /** Issues only I/Os that are due already, so at a fixed rate an idle blocking worker takes them first. */
  #issueDue(queue: GroupQueue): void {
    const { source, idle } = queue;
    while (Atomics.load(this.#phaseState, 0) === RUNNING) {
      const queued = idle.at(-1);
      if (!queued) return;
      const generator = source.scheduler.next(false);
      if (!generator) return this.#sleep(queue);
      if (!source.prepare(queued.request, generator)) continue;
      idle.pop();
      queued.generator = generator;
      this.#outstanding++;
      if (++this.#issued % PROBE_EVERY === 0) this.#probeAndIssue(queued);
      else issue(queued);
    }
    if (this.#outstanding === 0) this.#finish?.();
  }

  #sleep(queue: GroupQueue): void {
    if (queue.isAsleep) return;
    queue.isAsleep = true;
    const wake = (): void => {
      queue.isAsleep = false;
      this.#issueDue(queue);
    };
    setTimeout(wake, Math.min(queue.source.scheduler.waitMs, LONGEST_SLEEP_MS));
  }

  #probeAndIssue(queued: QueuedRequest): void {
    const began = now();
    access('/', () => {
      this.#queuedMs[0] = (this.#queuedMs[0] ?? 0) + PROBE_EVERY * (now() - began);
      issue(queued);
    });
  }

  #complete(queue: GroupQueue, queued: QueuedRequest, error: Error | null, moved: number): void {
    const { request, generator, began } = queued;
    if (!generator) return;
    try {
      if (error) throw error;
      request.count(generator, moved, now() - began);
    } catch (cause) {
      this.#error ??= request.explain(generator, cause);
      stopWorkers(this.#phaseState);
    }
    this.#outstanding--;
    queue.idle.push(queued);
    this.#issueDue(queue);
  }
}

function issue(queued: QueuedRequest): void {
  const { descriptor, bytes, from, size, offset, isRead } = queued.request;
  queued.began = now();
  if (isRead) read(descriptor, bytes, from, size, offset, queued.onComplete);
  else write(descriptor, bytes, from, size, offset, queued.onComplete);
}
