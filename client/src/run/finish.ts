import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { writeAtomically } from '../results/atomic';
import type { Problem, Status } from '../results/record';
import { Store, type Stored } from '../results/store';
import { activeRuns, type ActiveRun } from './active';
import type { Collector } from './collector';
import { forget, remember } from './consent/memory';
import { engineNamed } from './engines';
import type { Amended } from './engines/engine';
import { spanOf } from './job';
import { targetAt } from './targets';
import { inodeIn, type Leftovers, type Target } from './targets/target';

interface End {
  readonly exitCode: number | undefined;
  readonly wasCancelled: boolean;
}

const NOTHING_LEFT: Leftovers = { stamps: undefined, lastSignAt: undefined, outputs: new Map() };

/**
 * Writes a run's final record, and clears its folder off the target. Without `end`, the target is
 * not asked. Several clients may do this at once: the folder goes only after the record is final.
 */
export async function finishRun(
  active: ActiveRun,
  collector: Collector,
  end: End | undefined,
): Promise<Stored | undefined> {
  const { run, setup, record } = active;
  const store = new Store(active.storeRoot);
  const target = targetAt(active.address);
  const leftovers = end ? await target.collect(run) : NOTHING_LEFT;
  const stamps = leftovers.stamps ?? (await stampsAfterDeath(active, leftovers, target));
  if (!activeRuns.get(run.id)) return store.get(run.id);

  const outputs = new Map([...leftovers.outputs].map(([name, bytes]) => [name, bytes.toString()]));
  const heard = { points: collector.points, problems: collector.problems, outputs };
  const engine = engineNamed(record.engine, setup.job.plan.language);
  const amended: Amended = engine.amend?.(heard, setup) ?? heard;
  const { points, problems, version: engineVersion = record.engineVersion } = amended;
  const verdict = judged(active, amended, end ?? { exitCode: undefined, wasCancelled: false });

  const folder = store.folderOf(run.id);
  mkdirSync(leftovers.outputs.size > 0 ? join(folder, 'out') : folder, { recursive: true });
  for (const [name, bytes] of leftovers.outputs) {
    // It lists the target's network addresses and processes.
    if (name !== 'config.html') writeAtomically(join(folder, 'out', basename(name)), bytes);
  }
  // An engine that found someone else's file in place of its own has made nothing there.
  if (!problems.some(({ code }) => code === 'replaced')) rememberData(active, stamps);
  const lastSign =
    leftovers.lastSignAt === undefined
      ? Date.now()
      : Math.max(leftovers.lastSignAt * 1000, Date.parse(record.startedAt));
  store.save({
    ...record,
    ...verdict,
    engineVersion,
    finishedAt: new Date(Math.min(lastSign, Date.now())).toISOString(),
    points,
  });
  activeRuns.delete(run.id);
  if (end) await target.discard(run).catch(() => undefined);
  return store.get(run.id);
}

/** An exit status of 0 proves nothing: every point must have ended, and have done some I/O. */
function judged(
  { setup: { job }, record }: ActiveRun,
  { points, problems, isWhole: saysWhole }: Amended,
  { exitCode, wasCancelled }: End,
): { status: Status; problems: readonly Problem[] } {
  const measured = points.filter(({ kind, complete }) => kind === 'measure' && complete);
  const stopsEarly =
    job.runs.some(({ parameters }) => parameters.rd['stopcurve'] !== undefined) && exitCode === 0;
  const hasAllPoints =
    (measured.length >= record.plannedPoints || stopsEarly) &&
    points.length > 0 &&
    points.every(({ complete }) => complete);
  const isWhole = saysWhole === undefined ? hasAllPoints : saysWhole && !exitCode;
  const failed = (
    code: string,
    message: string,
    rd?: string,
  ): { status: Status; problems: Problem[] } => ({
    status: 'failed',
    problems: [{ code, message, span: rd === undefined ? undefined : spanOf(job.plan, 'rd', rd) }],
  });

  if (wasCancelled && !isWhole) return { status: 'cancelled', problems: [] };
  if (problems.length > 0) return { status: 'failed', problems };
  const hasDied = exitCode === undefined || exitCode >= 128;
  if (saysWhole === false && (hasDied || exitCode === 0)) {
    const message = 'The job is unfinished: its output has neither a closing line nor an error.';
    return { status: 'interrupted', problems: [{ code: 'interrupted', message }] };
  }
  if (!isWhole && hasDied) {
    const message = `The run died after ${measured.length} of its ${record.plannedPoints} points. It can be resumed.`;
    return { status: 'interrupted', problems: [{ code: 'interrupted', message }] };
  }
  if (!isWhole || (exitCode !== undefined && exitCode > 0 && exitCode < 128)) {
    const message = `The engine ended with status ${exitCode} after ${measured.length} of ${record.plannedPoints} points. Its output is in the record's engine.log.`;
    return failed('engine-failed', message, points.at(-1)?.rd);
  }
  const idle = measured.find(
    ({ intervals, metrics }) =>
      saysWhole === undefined && !metrics.iops && !intervals.some(({ iops }) => iops),
  );
  return idle
    ? failed('no-io', `${idle.name} ran, but did no I/O at all.`, idle.rd)
    : { status: 'completed', problems };
}

/** Where nothing saw the run end, its data is still its own if it last changed while the run lived. */
async function stampsAfterDeath(
  { run, watched, setup }: ActiveRun,
  { lastSignAt }: Leftovers,
  target: Target,
): Promise<string[] | undefined> {
  if (lastSignAt === undefined) return undefined;
  const { facts } = await target.inspect(
    run.base,
    watched.map(({ path }) => ({ path, willWrite: false })),
  );
  const silence = setup.job.runs.reduce((longest, { interval }) => Math.max(longest, interval), 1);
  return facts.map(({ stamp, modifiedAt = Infinity }) =>
    modifiedAt <= lastSignAt + silence + 1 ? stamp : '',
  );
}

function rememberData(
  { watched, machine, address }: ActiveRun,
  stamps: readonly string[] | undefined,
): void {
  if (!stamps) return;
  watched.forEach(({ path, isChanged, origin, inode }, index) => {
    if (!isChanged) return;
    const identity = stamps[index];
    const isSame = inode === undefined || inode === inodeIn(identity ?? '');
    if (identity && isSame) remember({ origin, address, machine, path, identity });
    else forget({ machine, path });
  });
}
