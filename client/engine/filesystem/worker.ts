// One thread of the file system engine. It makes one blocking call at a time, as Vdbench's do.
import { parentPort } from 'node:worker_threads';
import { now } from '../runtime/clock';
import { WAITING } from '../block/task';
import { Failure } from './failures';
import { format } from './format';
import { handsFor, type Hands, type Step } from './workerContext';
import { stepOf } from './operations';
import type { Reply, Task } from './task';

parentPort?.on('message', (task: Task) => {
  const hands = handsFor(task);
  reply({ type: 'ready' });
  Atomics.wait(task.pace.gate, 0, WAITING);
  try {
    if (task.format) format(hands, task.format);
    else repeat(stepOf(hands), hands);
    hands.pacer.leave();
    reply({ type: 'ended' });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    reply({ type: 'ended', fault: error.fault });
  }
});

function repeat(step: Step, { pacer }: Hands): void {
  while (pacer.isDue() && step());
  step.end?.();
}

function reply(message: Omit<Reply, 'atMs'>): void {
  parentPort?.postMessage({ ...message, atMs: now() });
}
