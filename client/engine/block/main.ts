// The built-in engine's process. It lives in its run's folder, reads `work.json` and appends to `log`.
import { appendFileSync, closeSync, existsSync, fsyncSync, readFileSync } from 'node:fs';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { reasonOf } from '#common/errors';
import { guardIn } from '../runtime/guard';
import { QUEUEING_FILE } from './work';
import type { LogLine, Pool, Work, WorkFile, WorkIoTest, WorkRun } from './work';
import { Crew, sleepUntil } from '../runtime/workerPool';
import { openLun } from './files';
import { Outcome, settled } from '../runtime/outcome';
import { runShift } from './runShift';
import { openScratchFile } from '../iotest/scratchFiles';
import { fillShift, ioTestShift, jobName } from './shifts';
import { Failure } from './task';

const CANCEL_POLL_MS = 100;
const STOPPED_BY_SIGNAL = 143;

const work: Work = JSON.parse(readFileSync(join(__dirname, 'work.json'), 'utf8'));
const cancelling = new AbortController();
const guard = guardIn(__dirname);
const files = new Map(work.files.map((file) => [file.path, file]));
const crew = new Crew(join(__dirname, 'worker.cjs'), log, cancelling.signal);
const queuedMsByRun: Record<number, number> = {};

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
  const bases: { curve?: Outcome; previous?: Outcome } = {};
  let stoppedRepeat: number | undefined;
  for (const [index, run] of work.runs.entries()) {
    if (run.repeat === stoppedRepeat) continue;
    const outcome = await measure(settled(run, bases), index);
    if (!outcome) return false;
    bases.previous = outcome;
    if (run.isCurveTop) bases.curve = outcome;
    if (outcome.latencyMs > (run.stopAboveMs ?? Infinity)) {
      stoppedRepeat = run.repeat;
      continue;
    }
    const isLast = index === work.runs.length - 1;
    if (!isLast) await sleepUntil(performance.now() + run.pauseSeconds * 1000, cancelling.signal);
  }
  return true;
}

async function fill(short: readonly WorkFile[]): Promise<boolean> {
  guard.begin(short.map(({ name }) => name));
  const opened = short.map((file) => {
    const descriptor = openLun(guard, file, { sd: file.sd, writes: true, flags: [] });
    const flags = file.isDirect ? ['o_direct'] : [];
    return {
      file,
      descriptor,
      directDescriptor: openLun(guard, file, { sd: file.sd, writes: true, flags }),
    };
  });
  log({ type: 'start' });
  const isWhole = (await crew.work(fillShift(opened))) !== undefined;
  for (const { descriptor, directDescriptor } of opened) {
    closeSync(descriptor);
    closeSync(directDescriptor);
  }
  if (!isWhole) return false;
  log({ type: 'done' });
  guard.end();
  return true;
}

/** Gives nothing where it was cancelled. */
async function measure(run: WorkRun, index: number): Promise<Outcome | undefined> {
  if (cancelling.signal.aborted) return undefined;
  guard.begin(run.written);
  const opened: { pool: Pool; descriptor: number }[] = [];
  const shift = runShift(run, (pool) => {
    const writes = pool.streams.some(({ readShare }) => readShare < 1);
    const file = files.get(pool.path);
    if (!file) throw new Error(`${pool.path} has not been checked`);
    const descriptor = openLun(guard, file, { sd: pool.sd, writes, flags: pool.flags });
    opened.push({ pool, descriptor });
    return descriptor;
  });
  const outcome = new Outcome(run, shift);
  if (shift.queuedMs) await crew.shrinkTo(shift.tasks.length);
  log({ type: 'start', run: index });
  const onInterval = outcome.add.bind(outcome);
  const isWhole = (await crew.work({ ...shift, onInterval })) !== undefined;
  if (shift.queuedMs) noteQueueing(index, outcome.queuedMs);

  const toFlush = opened.filter(({ pool }) => isWhole && pool.flags.includes('fsync'));
  const oneForEachSd = new Map(toFlush.map(({ pool, descriptor }) => [pool.sd, descriptor]));
  for (const descriptor of oneForEachSd.values()) fsyncSync(descriptor);
  for (const { descriptor } of opened) closeSync(descriptor);
  if (!isWhole) return undefined;
  log({ type: 'done' });
  guard.end();
  return outcome;
}

function noteQueueing(index: number, ms: number): void {
  queuedMsByRun[index] = ms;
  mkdirSync(join(__dirname, 'out'), { recursive: true });
  writeFileSync(join(__dirname, 'out', QUEUEING_FILE), JSON.stringify(queuedMsByRun));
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
