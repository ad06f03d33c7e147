// How much an rd does at once. Its `threads` count for each sd or fwd, so the total is not written.
import { grouped } from '#common/words';
import { numberOf, numbersIn, valueOf, wordsIn } from '../model/definition';
import { hostsFor } from '../model/hosts';
import { loopNamed, skipsOwnRuns, type Job, type Workload } from '../model/jobs';
import type { Profile } from '../model/profile';

/** What the workloads of a raw job run on. */
interface Storage {
  readonly sds: number;
  /** The sum of the sds' own settings. */
  readonly threads: number;
}

/** Gives a job's total, unless that is unknown or is the very number that its rd gives. */
export function concurrencyIn(profile: Profile): (job: Job) => string | undefined {
  // On concatenated sds, threads count for all of them together.
  const isConcatenated = valueOf(profile.general, 'concatenatesds') === true;
  const known = new Map<string, Storage>();
  return (job) => {
    if (!job.isSound || job.split !== undefined || isConcatenated) return undefined;
    if (profile.kind === 'raw') return outstandingText(job, storageOf(job, known));
    return skipsOwnRuns(job.rd) ? undefined : fileThreadsText(job, profile);
  };
}

function outstandingText(job: Job, { sds, threads }: Storage): string | undefined {
  const bounds = boundsText(job, (each) =>
    each === undefined ? threads : Math.max(1, each) * sds,
  );
  return bounds && `${bounds} outstanding I/O${bounds === '1' ? '' : 's'}`;
}

function fileThreadsText(job: Job, profile: Profile): string | undefined {
  const bounds = boundsText(job, (each) =>
    job.workloads.reduce((sum, fwd) => sum + threadsOf(fwd, each, job, profile), 0),
  );
  return bounds && (bounds === '1' ? '1 thread' : `${bounds} threads in all`);
}

/** An fwd's threads are divided over its fsds, hosts and operations, with at least one each. */
function threadsOf(
  { definition, targets }: Workload,
  onRd: number | undefined,
  { rd }: Job,
  { catalogs }: Profile,
): number {
  const hosts = hostsFor(catalogs.hd.members, definition).length;
  const operations = Math.max(1, wordsIn(valueOf(rd, 'operations')).length);
  const parts = targets.members.length * hosts * operations;
  const asked = onRd ?? numberOf(definition, 'threads') ?? 1;
  return parts === 0 ? 0 : parts * Math.max(1, Math.floor(asked / parts));
}

/** The totals for the least and the most threads of the rd's loop, or for no loop. */
function boundsText(job: Job, totalFor: (onRd?: number) => number): string | undefined {
  const loop = numbersIn(loopNamed(job, 'threads')?.values);
  const ends = loop.length > 0 ? [Math.min(...loop), Math.max(...loop)] : [undefined];
  const totals = ends.map((threads) => totalFor(threads));
  const isWritten = totals.every((total, index) => total === ends[index]);
  if (isWritten || !totals.every(Number.isSafeInteger)) return undefined;
  return [...new Set(totals)].map(grouped).join('–');
}

/** Many jobs have the same references, whose sds are then added up once. */
function storageOf({ workloads }: Job, known: Map<string, Storage>): Storage {
  const selections = new Map(workloads.map((each) => [each.reference?.syntax.text, each.targets]));
  const key = [...selections.keys()].join('\n');
  const remembered = known.get(key);
  if (remembered) return remembered;
  const sds = new Set([...selections.values()].flatMap(({ members }) => members));
  const threads = [...sds].reduce((sum, sd) => sum + (numberOf(sd, 'threads') ?? 0), 0);
  const storage = { sds: sds.size, threads };
  known.set(key, storage);
  return storage;
}
