// The file system engine's process. It lives in its run's folder, reads `work.json` and appends to `log`.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { reasonOf } from '#common/errors';
import { guardIn } from '../runtime/guard';
import { sleepUntil } from '../runtime/workerPool';
import type { Fault, LogLine, Operation, TreeRun, TreeWork } from './work';
import { Anchors } from './anchors';
import { Crew } from './workerPool';
import { Failure } from './failures';
import { measure, type Outcome } from './point';
import { shiftOf } from './phase';

const CANCEL_POLL_MS = 100;
const ENTRIES_BETWEEN_POLLS = 1000;
const STOPPED_BY_SIGNAL = 143;

const NO_FILES = 'no file that it can use. format=restart on its rd makes them';
const LACKS: Readonly<Partial<Record<Operation, string>>> = {
  create: 'no file left to create. format=directories on its rd leaves an empty tree',
  mkdir: 'no directory left to make. An rd before it with format=clean deletes them',
  rmdir: 'no empty directory. format=directories on its rd leaves an empty tree',
};

const work: TreeWork = JSON.parse(readFileSync(join(__dirname, 'work.json'), 'utf8'));
const cancelling = new AbortController();
const cancelled = cancelling.signal;
const crew = new Crew(join(__dirname, 'worker.cjs'));
const guard = guardIn(__dirname);
let entriesSeen = 0;

// A look at a large tree keeps this thread from its timers and signals.
const anchors = new Anchors(work.hasAskedAboutTrees, () => {
  if (++entriesSeen % ENTRIES_BETWEEN_POLLS === 0) pollCancel();
  cancelled.throwIfAborted();
});

process.on('SIGTERM', () => cancelling.abort());
setInterval(pollCancel, CANCEL_POLL_MS);

runAll().then(
  () => process.exit(cancelled.aborted ? STOPPED_BY_SIGNAL : 0),
  (error: unknown) => {
    if (cancelled.aborted) process.exit(STOPPED_BY_SIGNAL);
    const message = `The built-in engine failed: ${reasonOf(error)}.`;
    const unforeseen: Fault = { code: 'engine-failed', message, section: 'rd', name: '', key: '' };
    try {
      log({ type: 'fault', ...(error instanceof Failure ? error.fault : unforeseen) });
    } finally {
      process.exit(1);
    }
  },
);

async function runAll(): Promise<void> {
  const rates = { previous: 0, curve: 0 };
  let stoppedRepeat: number | undefined;
  for (const [index, run] of work.runs.entries()) {
    if (run.repeat === stoppedRepeat) continue;
    const outcome = cancelled.aborted ? undefined : await runOne(run, index, rateOf(run, rates));
    if (!outcome) return;
    const { total, seconds } = outcome.measured;
    if (!run.format) rates.previous = Math.round(total.ios / seconds);
    if (!run.format && run.rate === undefined) rates.curve = rates.previous;
    if (total.totalMs / total.ios > (run.stopAboveMs ?? Infinity)) stoppedRepeat = run.repeat;
    const isLast = index === work.runs.length - 1;
    if (!isLast) await sleepUntil(performance.now() + run.pauseSeconds * 1000, cancelled);
  }
}

async function runOne(
  run: TreeRun,
  index: number,
  rate: number | undefined,
): Promise<Outcome | undefined> {
  guard.begin([]);
  log({ type: 'start', run: index });
  const sites = anchors.open(run);
  const outcome = await measure(run, shiftOf(run, sites, rate), { crew, log, cancelled });
  anchors.close(sites, run.format);
  if (outcome?.isIdle && !run.format) throw idleFailure(run);
  if (!outcome) return undefined;
  log({ type: 'done' });
  guard.end();
  return outcome;
}

/** Vdbench rounds a rate in percent up to tens, and above 1000 to hundreds. */
function rateOf(
  { rate }: TreeRun,
  measured: Record<'previous' | 'curve', number>,
): number | undefined {
  if (typeof rate !== 'object') return rate;
  const exact = Math.trunc((measured[rate.of] * rate.percent) / 100);
  const step = exact > 1000 ? 100 : 10;
  return Math.max(1, Math.ceil(exact / step)) * step;
}

function idleFailure({ rd, lanes: [lane], trees }: TreeRun): Failure {
  const lack = LACKS[lane?.operation ?? 'read'] ?? NO_FILES;
  const message = `fwd=${lane?.fwd} did nothing in rd=${rd}, since ${trees[lane?.tree ?? 0]?.anchor} has ${lack}.`;
  return new Failure({ code: 'no-io', message, section: 'rd', name: rd, key: 'format' });
}

function pollCancel(): void {
  if (existsSync(join(__dirname, 'cancel'))) cancelling.abort();
}

function log(line: LogLine): void {
  appendFileSync(join(__dirname, 'log'), `${JSON.stringify(line)}\n`);
}
