// One thread of the built-in engine. Each kind of task has a loop of its own, so that V8 compiles
// each for one set of types.
import { parentPort } from 'node:worker_threads';
import { blockingLoop } from './block/blockingLoop';
import { fillLoop, type FillTask } from './block/fill';
import { queueLoop } from './block/queueLoop';
import type { BlockingTask, QueueTask } from './block/task';
import { createFileLoop } from './filesystem/loop';
import type { FileTask } from './filesystem/task';
import { ioTestLoop, type IoTestTask } from './iotest/loop';
import { now } from './runtime/clock';
import { EngineError, type EngineFault } from './runtime/protocol';
import { WAITING, type TaskResult } from './runtime/workerPool';

type AnyTask = BlockingTask | QueueTask | FillTask | FileTask | IoTestTask;

parentPort?.on('message', async (task: AnyTask) => {
  const loop = prepareLoop(task);
  parentPort?.postMessage('ready');
  Atomics.wait(task.phaseState, 0, WAITING);
  const beganMs = now();
  let fault: EngineFault | undefined;
  try {
    await loop();
  } catch (error) {
    if (!(error instanceof EngineError)) throw error;
    fault = error.fault;
  }
  parentPort?.postMessage({ beganMs, endedMs: now(), fault } satisfies TaskResult);
});

/** Allocates all that the task needs, so that the loop itself only does I/O. */
function prepareLoop(task: AnyTask): () => void | Promise<unknown> {
  switch (task.type) {
    case 'blocking':
      return blockingLoop(task);
    case 'queue':
      return queueLoop(task);
    case 'fill':
      return fillLoop(task);
    case 'file':
      return createFileLoop(task);
    case 'ioTest':
      return ioTestLoop(task);
  }
}
