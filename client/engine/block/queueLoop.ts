// A worker that keeps many I/Os outstanding, each in a thread of Node.js's own pool.
import { access, read, write } from 'node:fs';
import { now } from '../runtime/clock';
import { RUNNING, stopWorkers } from '../runtime/workerPool';
import { bufferRecycler, IoRequest } from './request';
import { IoSource } from './scheduler';
import type { QueueTask } from './task';

const POOL_BYTES = 128 * 1024;

/** One I/O in this many is preceded by a call that does nothing, which measures the queueing alone. */
const PROBE_EVERY = 64;

/** A sleeping queue must still notice the stop. */
const LONGEST_SLEEP_MS = 20;

interface QueuedRequest {
  readonly request: IoRequest;
  /** Created once, and not for each I/O. */
  readonly onComplete: (error: Error | null, moved: number) => void;
}

let issued = 0;

/** The loop ends once the phase has stopped and every I/O has completed, or at the first error. */
export function queueLoop(task: QueueTask): () => Promise<unknown> {
  const allocate = bufferRecycler();
  const queues = task.queues.map(({ assignment, descriptors }) => {
    const requests = descriptors.map(
      (descriptor) =>
        new IoRequest(assignment.group, { descriptor, allocate, poolBytes: POOL_BYTES }),
    );
    return new IoQueue(task, new IoSource(assignment, task.phaseState), requests);
  });
  // The pool's threads are created at its first use, which must not count in an I/O's latency.
  access('/', () => undefined);
  return () => Promise.all(queues.map((queue) => queue.run()));
}

/** One worker's outstanding I/Os for one thread group. */
class IoQueue {
  readonly #task: QueueTask;
  readonly #source: IoSource;
  readonly #idle: QueuedRequest[];
  readonly #depth: number;
  #isAsleep = false;
  #ending: { resolve: () => void; reject: (error: Error) => void } | undefined;

  constructor(task: QueueTask, source: IoSource, requests: readonly IoRequest[]) {
    this.#task = task;
    this.#source = source;
    this.#depth = requests.length;
    this.#idle = requests.map((request) => {
      const queued: QueuedRequest = {
        request,
        onComplete: (error, moved) => this.#complete(queued, error, moved),
      };
      return queued;
    });
  }

  run(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#ending = { resolve, reject };
      this.#issueDue();
    });
  }

  /** Issues only I/Os that are due already, so at a fixed rate an idle blocking worker takes them first. */
  #issueDue(): void {
    while (Atomics.load(this.#task.phaseState, 0) === RUNNING) {
      const queued = this.#idle.at(-1);
      if (!queued) return;
      const generator = this.#source.scheduler.next(false);
      if (!generator) return this.#sleep();
      if (!this.#source.prepare(queued.request, generator)) continue;
      this.#idle.pop();
      if (++issued % PROBE_EVERY === 0) this.#probeAndIssue(queued);
      else issue(queued);
    }
    if (this.#idle.length === this.#depth) this.#ending?.resolve();
  }

  #sleep(): void {
    if (this.#isAsleep) return;
    this.#isAsleep = true;
    const wake = (): void => {
      this.#isAsleep = false;
      this.#issueDue();
    };
    setTimeout(wake, Math.min(this.#source.scheduler.waitMs, LONGEST_SLEEP_MS));
  }

  #probeAndIssue(queued: QueuedRequest): void {
    const { queuedMs } = this.#task;
    const beganMs = now();
    access('/', () => {
      queuedMs[0] = (queuedMs[0] ?? 0) + PROBE_EVERY * (now() - beganMs);
      issue(queued);
    });
  }

  #complete(queued: QueuedRequest, error: Error | null, moved: number): void {
    try {
      if (error) throw error;
      queued.request.complete(moved);
    } catch (cause) {
      stopWorkers(this.#task.phaseState);
      this.#ending?.reject(queued.request.explain(cause));
    }
    this.#idle.push(queued);
    this.#issueDue();
  }
}

function issue({ request, onComplete }: QueuedRequest): void {
  const { descriptor, bytes, from, size, offset, isRead } = request;
  request.startTimer();
  if (isRead) read(descriptor, bytes, from, size, offset, onComplete);
  else write(descriptor, bytes, from, size, offset, onComplete);
}
