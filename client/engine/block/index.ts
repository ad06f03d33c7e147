// Runs a raw profile: fills the files that are new or short, and then measures each run.
import { closeSync, constants, fsyncSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, describeError } from '#common/errors';
import type { EngineGuard } from '../runtime/guard';
import { noDirectIoMessage, openMode } from '../runtime/openFlags';
import { runPhase, runToEnd, streamsLine } from '../runtime/phase';
import { EngineError } from '../runtime/protocol';
import type { Runtime } from '../runtime/runtime';
import { runSeries, RunTotals } from '../runtime/series';
import type { FillTask } from './fill';
import { createPhase, withCurveMix } from './phase';
import {
  QUEUEING_FILE,
  type BlockRun,
  type BlockWork,
  type LunFile,
  type ThreadGroup,
} from './work';

export async function runBlockWork(runtime: Runtime, { files, runs }: BlockWork): Promise<void> {
  const short = files.filter(({ fillFrom }) => fillFrom !== undefined);
  if (short.length > 0) await fill(runtime, short);

  const meanQueuedMsByRun: Record<number, number> = {};
  await runSeries(runtime, runs, async (run, index, curveMaxTotals) => {
    const { totals, queuedMs } = await measure(
      runtime,
      files,
      withCurveMix(run, curveMaxTotals),
      index,
    );
    if (queuedMs !== undefined) {
      meanQueuedMsByRun[index] = queuedMs / totals.ios;
      mkdirSync(join(runtime.folder, 'out'), { recursive: true });
      writeFileSync(join(runtime.folder, 'out', QUEUEING_FILE), JSON.stringify(meanQueuedMsByRun));
    }
    return totals;
  });
}

async function fill(runtime: Runtime, files: readonly LunFile[]): Promise<void> {
  const { guard, log } = runtime;
  guard.begin(files.map(({ name }) => name));
  const opened = files.map((file) => ({
    file,
    descriptor: openLun(guard, file, constants.O_RDWR, []),
    directDescriptor: openLun(guard, file, constants.O_RDWR, file.isDirect ? ['o_direct'] : []),
  }));
  log({ type: 'start' });
  const task = { type: 'fill', files: opened } as const;
  await runToEnd<FillTask>(runtime, [{ labels: { wd: '', sd: '' }, task }]);
  for (const { descriptor, directDescriptor } of opened) {
    closeSync(descriptor);
    closeSync(directDescriptor);
  }
  log({ type: 'done' });
  guard.end();
}

/** `queuedMs` is the time that the I/Os in `totals` spent in queues. Absent without queues. */
async function measure(
  runtime: Runtime,
  files: readonly LunFile[],
  run: BlockRun,
  index: number,
): Promise<{ totals: RunTotals; queuedMs: number | undefined }> {
  const { guard, pool, log, cancelled } = runtime;
  const opened: { group: ThreadGroup; descriptor: number }[] = [];
  const phase = createPhase(run, (group) => {
    const writes = group.streams.some(({ readShare }) => readShare < 1);
    const file = files.find(({ path }) => path === group.path);
    if (!file) throw new Error(`${group.path} has not been checked`);
    const access = writes ? constants.O_RDWR : constants.O_RDONLY;
    const descriptor = openLun(guard, { ...file, sd: group.sd }, access, group.flags);
    opened.push({ group, descriptor });
    return descriptor;
  });
  if (phase.queuedMs) await pool.shrinkTo(phase.tasks.length);

  log({ type: 'start', run: index });
  const totals = new RunTotals(run);
  const queued = { warmupMs: 0, allMs: 0 };
  await runPhase(runtime, phase, (sample) => {
    log(streamsLine(sample));
    if (sample.number === run.warmupIntervals + 1) queued.warmupMs = queued.allMs;
    queued.allMs = phase.queuedMs?.() ?? 0;
    return totals.add(sample, sample.groups);
  });

  const toFlush = opened.filter(({ group }) => group.flags.includes('fsync') && !cancelled.aborted);
  const oneForEachSd = new Map(toFlush.map(({ group, descriptor }) => [group.sd, descriptor]));
  for (const descriptor of oneForEachSd.values()) fsyncSync(descriptor);
  for (const { descriptor } of opened) closeSync(descriptor);
  return { totals, queuedMs: phase.queuedMs && queued.allMs - queued.warmupMs };
}

/** Opens the lun through the guard's link to the checked file, and never creates one. */
function openLun(
  guard: EngineGuard,
  file: LunFile,
  access: number,
  flags: readonly string[],
): number {
  try {
    return openSync(guard.pathTo(file), access | openMode(flags));
  } catch (error) {
    const [code, key, message] =
      errorCode(error) === 'EINVAL' && flags.includes('o_direct')
        ? ['no-direct-io', 'openflags', noDirectIoMessage(file.path)]
        : ['cannot-open', 'lun', `${file.path} cannot be opened: ${describeError(error)}.`];
    throw new EngineError({ code, message, section: 'sd', name: file.sd, key });
  }
}
