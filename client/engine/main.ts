// The built-in engine's process. It starts in its run's folder, reads `work.json` and appends to `log`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runBlockWork } from './block';
import type { BlockWork } from './block/work';
import { runFileWork, WORKER_HEAP } from './filesystem';
import type { FileWork } from './filesystem/work';
import { runIoTests, type IoTestWork } from './iotest';
import { runEngine } from './runtime/runtime';

/** The content of `work.json`. */
export type Work = BlockWork | FileWork | IoTestWork;

const work: Work = JSON.parse(readFileSync(join(__dirname, 'work.json'), 'utf8'));

void runEngine(__dirname, work.type === 'filesystem' ? WORKER_HEAP : {}, (runtime) => {
  if (work.type === 'block') return runBlockWork(runtime, work);
  return work.type === 'filesystem' ? runFileWork(runtime, work) : runIoTests(runtime, work);
});
