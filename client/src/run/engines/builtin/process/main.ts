// The built-in engine's process. It lives in its run's folder, reads `work.json` and appends to `log`.
import { appendFileSync, closeSync, existsSync, fsyncSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { reasonOf } from '../../../../../../server/src/common/errors';
import type { LogLine, Work, WorkFile, WorkIoTest, WorkRun } from '../work';
import { Crew, sleepUntil } from './crew';
import { Files } from './files';
import { openScratchFile } from './scratchFiles';
import { fillShift, ioTestShift, jobName, runShift } from './shifts';
import { Failure } from './task';

const CANCEL_POLL_MS = 100;
const STOPPED_BY_SIGNAL = 143;

const work: Work = JSON.parse(readFileSync(join(__dirname, 'work.json'), 'utf8'));
const cancelling = new AbortController();
const files = new Files(work.files);
const crew = new Crew(join(__dirname, 'worker.cjs'), log, cancelling.signal);

process.on('SIGTERM', () => cancelling.abort());
setInterval(() => existsSync(join(__dirname, 'cancel')) && cancelling.abort(), CANCEL_POLL_MS);

runAll().then(
  (isWhole) => process.exit(isWhole ? 0 : STOPPED_BY_SIGNAL),
  (error: unknown) => {
    const unforeseen = {
      code: 'engine-failed',
      message: `The built-in engine failed: ${reasonOf(error)}.`,
      section: 'sd',
      name: '',
      key: '',
    } as const;
    try {
      log({ type: 'fault', ...(error instanceof Failure ? error.fault : unforeseen) });
    } finally {
      process.exit(1);
    }
  },
);

async function runAll(): Promise<boolean> {
  if (work.ioTests) return runIoTests(work.ioTests);
  const short = work.files.filter(({ fillFrom }) => fillFrom !== undefined);
  if (short.length > 0 && !(await fill(short))) return false;
  for (const [index, run] of work.runs.entries()) {
    if (!(await measure(run, index))) return false;
    const isLast = index === work.runs.length - 1;
    if (!isLast) await sleepUntil(performance.now() + run.pauseSeconds * 1000, cancelling.signal);
  }
  return true;
}

async function fill(short: readonly WorkFile[]): Promise<boolean> {
  const opened = short.map((file) => {
    const descriptor = files.open(file.path, { sd: file.sd, writes: true, flags: [] });
    const flags = file.isDirect ? ['o_direct'] : [];
    return {
      file,
      descriptor,
      directDescriptor: files.open(file.path, { sd: file.sd, writes: true, flags }),
    };
  });
  log({ type: 'start' });
  const isWhole = (await crew.work(fillShift(opened))) !== undefined;
  for (const { descriptor, directDescriptor } of opened) {
    closeSync(descriptor);
    closeSync(directDescriptor);
  }
  if (isWhole) log({ type: 'done' });
  return isWhole;
}

async function measure(run: WorkRun, index: number): Promise<boolean> {
  if (cancelling.signal.aborted) return false;
  const opened = run.sds.map((sd) => {
    const writes = sd.streams.some(({ readShare }) => readShare < 1);
    return { sd, descriptor: files.open(sd.path, { sd: sd.name, writes, flags: sd.flags }) };
  });
  log({ type: 'start', run: index });
  const isWhole = (await crew.work(runShift(run, opened))) !== undefined;
  for (const { sd, descriptor } of opened) {
    if (isWhole && sd.flags.includes('fsync')) fsyncSync(descriptor);
    closeSync(descriptor);
  }
  if (isWhole) log({ type: 'done' });
  return isWhole;
}

/** SW makes the files that the tests after it read. */
async function runIoTests(tests: readonly WorkIoTest[]): Promise<boolean> {
  let descriptors: number[] = [];
  for (const [index, test] of tests.entries()) {
    if (test.test === 'SW') {
      for (const descriptor of descriptors) closeSync(descriptor);
      descriptors = Array.from({ length: test.jobs }, () => openScratchFile(test));
    }
    log({ type: 'start', run: index });
    const seconds = await crew.work(ioTestShift(test, descriptors));
    if (!seconds) return false;
    const workloadSeconds = Object.fromEntries(seconds.map((own, job) => [jobName(job), own]));
    log({ type: 'done', workloadSeconds });
  }
  return true;
}

function log(line: LogLine): void {
  appendFileSync(join(__dirname, 'log'), `${JSON.stringify(line)}\n`);
}
