// One thread of the built-in engine. It does one blocking I/O at a time, as Vdbench's threads do.
import { parentPort } from 'node:worker_threads';
import { fillLoop } from './fill';
import { ioLoop } from './io';
import { ioTestLoop } from './ioTest';
import { Failure, WAITING, type Reply, type Task } from './task';

parentPort?.on('message', (task: Task) => {
  const loop = loopOf(task);
  reply({ type: 'ready' });
  Atomics.wait(new Int32Array(task.gate), 0, WAITING);
  try {
    const began = performance.now();
    loop();
    reply({ type: 'ended', ms: performance.now() - began });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    reply({ type: 'ended', fault: error.fault });
  }
});

function loopOf(task: Task): () => void {
  if (task.type === 'io') return ioLoop(task);
  return task.type === 'fill' ? fillLoop(task) : ioTestLoop(task);
}

function reply(message: Reply): void {
  parentPort?.postMessage(message);
}
