// Runs the I/O tests of a Molpro input. Each job has a file and a thread of its own.
import { closeSync, constants, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, describeError } from '#common/errors';
import { openMode } from '../runtime/openFlags';
import { runToEnd } from '../runtime/phase';
import { EngineError } from '../runtime/protocol';
import type { Runtime } from '../runtime/runtime';
import type { IoTestRun, IoTestTask } from './loop';

export interface IoTestWork {
  readonly type: 'ioTest';
  readonly tests: readonly IoTestRun[];
}

/** SW creates the files that the tests after it read. */
export async function runIoTests(runtime: Runtime, { tests }: IoTestWork): Promise<void> {
  let descriptors: number[] = [];
  for (const [index, test] of tests.entries()) {
    if (test.test === 'SW') {
      for (const descriptor of descriptors) closeSync(descriptor);
      descriptors = Array.from({ length: test.jobs }, () => openScratchFile(test));
    }
    runtime.log({ type: 'start', run: index });
    const jobs = descriptors.map((descriptor, job) => ({
      labels: { wd: jobName(job), sd: '' },
      task: { type: 'ioTest', test, descriptor } as const,
    }));
    const taskSeconds = await runToEnd<IoTestTask>(runtime, jobs);
    const byJob = taskSeconds.map((seconds, job) => [jobName(job), seconds]);
    runtime.log({ type: 'done', workloadSeconds: Object.fromEntries(byJob) });
  }
}

function jobName(index: number): string {
  return `job ${index + 1}`;
}

/** The file is unlinked at once, so that it is not left behind however the run ends. */
function openScratchFile({ scratch, cache, card }: IoTestRun): number {
  // The global loads only when it is used, which spares every other run the time.
  const path = join(scratch, `benchlens-${crypto.randomUUID()}.tmp`);
  const mode = constants.O_RDWR | constants.O_CREAT | constants.O_EXCL;
  try {
    return openSync(path, mode | openMode(cache ? [] : ['o_direct']), 0o600);
  } catch (error) {
    const place = { section: 'iotest', name: card } as const;
    if (errorCode(error) === 'EINVAL' && !cache) {
      const message = `${scratch} does not support direct I/O. Choose another folder, or add cache=yes.`;
      throw new EngineError({ code: 'no-direct-io', message, ...place, key: 'cache' });
    }
    const message = `A file cannot be created in ${scratch}: ${describeError(error)}.`;
    throw new EngineError({ code: 'cannot-open', message, ...place, key: 'scratch' });
  } finally {
    // A refused direct open creates the file all the same.
    rmSync(path, { force: true });
  }
}
