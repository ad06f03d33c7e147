// One thread of the built-in engine. It does one blocking I/O at a time, as Vdbench's threads do.
import { parentPort } from 'node:worker_threads';
import { fillLoop } from './fill';
import { ioLoop } from './io';
import { Failure, WAITING, type Reply, type Task } from './task';

parentPort?.on('message', (task: Task) => {
  const loop = task.type === 'io' ? ioLoop(task) : fillLoop(task);
  reply({ type: 'ready' });
  Atomics.wait(new Int32Array(task.gate), 0, WAITING);
  try {
    loop();
    reply({ type: 'ended' });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    reply({ type: 'ended', fault: error.fault });
  }
});

function reply(message: Reply): void {
  parentPort?.postMessage(message);
}
