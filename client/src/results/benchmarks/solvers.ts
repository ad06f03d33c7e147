// Pairs the solver jobs of two sides: the same model with the same cores and memory, where it can.
import { groupBy } from '#common/lists';
import type { RunRecord } from '#common/record';
import { solverPoints, type Duration, type SolverJob } from '#common/record/benchmark';
import { counted, grouped, listed, sizeText } from '#common/words';
import { describeDifference } from './figure';
import type { BenchmarkFigure, BenchmarkMatch, Sides } from './figure';

type SolverJobs = readonly SolverJob[];
type PairingKey = (job: SolverJob) => string | undefined;

export const UNKNOWN_FIT =
  'The files do not show whether the job fitted in memory. If it did, its time says nothing about storage.';

const nameOf: PairingKey = ({ model }) => model?.toLowerCase() ?? '';
const setupOf: PairingKey = (job) => `${job.cores} ${memoryText(job)}`;

/** From the closest match to the loosest. A job is often named after its storage, so sizes tell too. */
const PAIRINGS: readonly (readonly PairingKey[])[] = [
  [nameOf, modelSizeText, setupOf],
  [modelSizeText, setupOf],
  [nameOf, setupOf],
  [nameOf, modelSizeText],
  [modelSizeText],
  [nameOf],
];

export function matchSolvers(records: Sides<readonly RunRecord[]>): BenchmarkMatch {
  const finished = (side: readonly RunRecord[]): SolverJob[] =>
    side.flatMap(solverPoints).flatMap(({ complete, benchmark }) => (complete ? [benchmark] : []));
  const jobs = { a: finished(records.a), b: finished(records.b) };
  if (jobs.a.length === 0 || jobs.b.length === 0) {
    throw new Error('One side has no job that finished, so there is no time to compare.');
  }
  const pairs = pairJobs(jobs);
  const paired = new Set(pairs.flatMap(({ a, b }) => [...a, ...b]));
  const lone = [...jobs.a, ...jobs.b].filter((job) => !paired.has(job));
  const unfinished = records.a.length + records.b.length - jobs.a.length - jobs.b.length;
  const rows = pairs.map(buildRow);
  const unlike = [...new Set(rows.flatMap((row) => row.unlike))];
  const fits = [...paired].map(({ fitsInMemory }) => fitsInMemory);
  const isUnstated = [...paired].some((job) => job.cores === undefined || !memoryText(job));
  return {
    figures: rows.flatMap(({ figure }) => figure ?? []),
    differences: rows.flatMap(({ title, differences }) =>
      differences.map((phrase) => (rows.length > 1 ? `${phrase} (${title})` : phrase)),
    ),
    qualifications: [
      unlike.length > 0 &&
        `The jobs differ in ${listed(unlike)}, so the storage may not be the only cause.`,
      fits.includes(true) && 'A job fitted in memory, so this says nothing about storage.',
    ].filter((sentence) => sentence !== false),
    notes: [
      ...new Set(rows.map(({ note }) => note)),
      lone.length > 0 &&
        `These jobs are left out, because they have no single match in model, cores and memory: ${listed([...new Set(lone.map(jobTitle))], 'and')}.`,
      unfinished > 0 && `The comparison leaves out ${counted(unfinished, 'unfinished job')}.`,
      pairs.some((pair) => sameSize(pair) === undefined) &&
        "Not all files state the model's size, so models are matched only by name.",
      fits.includes(undefined) && UNKNOWN_FIT,
      isUnstated && 'Not all files state the cores and the memory. Make sure that they were equal.',
      'The files do not show whether other programs ran at the same time.',
    ].filter((note) => note !== false),
  };
}

/** "wing (8 cores, 16 GiB of 64 GiB)". */
function jobTitle(job: SolverJob): string {
  const setup = [job.cores && counted(job.cores, 'core'), memoryText(job)].filter(Boolean);
  return `${job.model ?? 'job'}${setup.length > 0 ? ` (${setup.join(', ')})` : ''}`;
}

export function modelSizeText({ size }: SolverJob): string | undefined {
  const counts = Object.entries(size).map(([name, count]) => `${grouped(count)} ${name}`);
  return counts.length > 0 ? listed(counts) : undefined;
}

/** Those that can stand for the whole job, the best first. */
export function wholeDurations({ durations }: SolverJob): Duration[] {
  return durations.filter(({ isPart }) => !isPart);
}

function memoryText({ memoryLimit, machineMemoryBytes }: SolverJob): string | undefined {
  const parts = [memoryLimit, machineMemoryBytes && sizeText(machineMemoryBytes)];
  return parts.filter(Boolean).join(' of ') || undefined;
}

function pairJobs(jobs: Sides<SolverJobs>): Sides<SolverJobs>[] {
  const pairs: Sides<SolverJobs>[] = [];
  const left = new Set([...jobs.a, ...jobs.b]);
  for (const keys of PAIRINGS) {
    const groupsOf = (side: SolverJobs): Map<string, SolverJob[]> =>
      groupBy(
        side.filter((job) => left.has(job) && keys.every((key) => key(job) !== undefined)),
        (job) => JSON.stringify(keys.map((key) => key(job))),
      );
    const ofA = groupsOf(jobs.a);
    for (const [key, b] of groupsOf(jobs.b)) {
      const a = ofA.get(key);
      if (!a || !isUniform(a) || !isUniform(b) || sameSize({ a, b }) === false) continue;
      pairs.push({ a, b });
      for (const job of [...a, ...b]) left.delete(job);
    }
  }
  // Where each side is one kind of job, the user has said which to compare.
  return pairs.length === 0 && isUniform(jobs.a) && isUniform(jobs.b) ? [jobs] : pairs;
}

/** Only such jobs are repeats of one another. */
function isUniform(jobs: SolverJobs): boolean {
  const kinds = jobs.map((job) => `${modelSizeText(job) ?? nameOf(job)} ${setupOf(job)}`);
  return new Set(kinds).size === 1;
}

/** Absent where the two sides count nothing in common. */
function sameSize({ a: [a], b: [b] }: Sides<SolverJobs>): boolean | undefined {
  const common = Object.keys(a?.size ?? {}).filter((name) => b?.size[name] !== undefined);
  return common.length > 0 ? common.every((name) => a?.size[name] === b?.size[name]) : undefined;
}

interface ComparedJob {
  readonly title: string;
  readonly figure?: BenchmarkFigure;
  readonly differences: readonly string[];
  /** What is known to differ. */
  readonly unlike: readonly string[];
  readonly note: string;
}

function buildRow(pair: Sides<SolverJobs>): ComparedJob {
  const all = [...pair.a, ...pair.b];
  const title = pair.b[0] ? jobTitle(pair.b[0]) : '';
  const isSameModel = sameSize(pair) ?? new Set(all.map(nameOf)).size === 1;
  const modelOf = (job: SolverJob): string =>
    [job.model, modelSizeText(job)].filter(Boolean).join(' of ');
  const differences = [
    ...(isSameModel ? [] : describeDifference('model', pair, modelOf)),
    ...describeDifference('cores', pair, ({ cores }) => cores),
    ...describeDifference('memory', pair, memoryText),
  ];
  const differs = (pick: (job: SolverJob) => unknown): boolean =>
    new Set(all.map(pick).filter((value) => value !== undefined)).size > 1;
  const unlike = [
    !isSameModel && 'model',
    differs(({ cores }) => cores) && 'cores',
    (differs(({ memoryLimit }) => memoryLimit) ||
      differs(({ machineMemoryBytes: bytes }) => bytes && sizeText(bytes))) &&
      'memory',
  ].filter((what) => what !== false);

  // One job has several durations, and only the same one is compared.
  const secondsOf = (job: SolverJob, wanted: string): number =>
    wholeDurations(job).find(({ code }) => code === wanted)?.seconds ?? 0;
  const duration = all
    .flatMap(wholeDurations)
    .find(({ code }) => all.every((job) => secondsOf(job, code) > 0));
  if (!duration) {
    const note = `The files of ${title} have no duration above zero in common. Import the same files of each job.`;
    return { title, differences, unlike, note };
  }
  const times = (side: SolverJobs): number[] => side.map((job) => secondsOf(job, duration.code));
  const [a, b] = [times(pair.a), times(pair.b)];
  const figure: BenchmarkFigure = { name: title, unit: 's', better: 'lower', a, b };
  return { title, figure, differences, unlike, note: `The time is ${duration.title}.` };
}
