// One thread of the built-in engine.
import { parentPort } from 'node:worker_threads';
import { now } from '../runtime/clock';
import { fillLoop } from './fill';
import { ioLoop } from '../runtime/io';
import { ioTestLoop } from '../iotest/ioTest';
import { queueLoop } from './queue';
import { Failure, WAITING, type Reply, type Task } from './task';

parentPort?.on('message', (task: Task) => void work(task));

async function work(task: Task): Promise<void> {
  const loop = loopOf(task);
  reply({ type: 'ready' });
  Atomics.wait(new Int32Array(task.gate), 0, WAITING);
  try {
    const began = now();
    await loop();
    const endedAt = now();
    reply({ type: 'ended', ms: endedAt - began, endedAt });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    reply({ type: 'ended', fault: error.fault });
  }
}

function loopOf(task: Task): () => void | Promise<void> {
  if (task.type === 'queue') return queueLoop(task);
  if (task.type === 'io') return ioLoop(task);
  return task.type === 'fill' ? fillLoop(task) : ioTestLoop(task);
}

function reply(message: Reply): void {
  parentPort?.postMessage(message);
}
