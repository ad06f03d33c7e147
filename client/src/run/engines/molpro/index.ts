// Runs Molpro itself on a whole input, and reads the output of each of its jobs.
import { posix } from 'node:path';
import { fingerprint, WHOLE_JOB, ioTestOf, type Run, type Settings, type Plan } from '#common/plan';
import type { Problem, Metrics, Point } from '#common/record';
import type { Span } from '#common/span';
import { parseOutput, type MolproError, type MolproOutput } from '#formats/molpro/output';
import { jobPoint, toProblem, tablePoints, withCacheWarnings } from '#formats/molpro/points';
import { findSpan, pointKindOf, refusal, type Job } from '#run/job';
import { assignments, commandLine, quoted } from '#run/targets/quote';
import type { Engine, PreparedLaunch, Setup, ReportedOutput, RunOutput } from '../engine';
import { findScratchDirectory } from '../support';
import jobsScript from './jobs.sh';

const STEP = /^[1 ]\s*PROGRAM \* (\S+)/;

/** Molpro takes few characters in a file's name, so the input always gets this one. */
const INPUT = 'input.inp';

export const molproEngine: Engine = {
  name: 'molpro',

  availability({ programs: { molpro } }) {
    if (molpro) return { version: molpro.version ?? 'unknown' };
    return {
      problem:
        'Molpro was not found on the target. If it is installed, set "molpro" to its path in benchlens.json.',
    };
  },

  findUnsupported,

  /** Molpro runs the whole input as it is, whichever card was asked for, and picks its own sizes. */
  effectiveJob({ plan, runs, request }) {
    const firstOfEachPass = runs.filter((run, index) => run.repeat !== runs[index - 1]?.repeat);
    const whole = firstOfEachPass.map((run) => {
      const { scratch, jobs, interval, warmup } = run.parameters.rd;
      const rd = { input: plan.molpro?.digest, scratch, jobs, interval, warmup };
      const parameters = { rd, wds: [], sds: [] };
      return { ...run, rd: WHOLE_JOB, parameters, fingerprint: fingerprint(parameters) };
    });
    return { plan, runs: whole, request };
  },

  prepare: prepareLaunch,

  reader: () => (line) => {
    const pass = /^benchlens-pass (\d+)$/.exec(line)?.[1];
    if (pass !== undefined) return [{ type: 'start', run: Number(pass) - 1 }];
    const step = STEP.exec(line)?.[1];
    return step === undefined ? [] : [{ type: 'step', name: step }];
  },

  readReports,
};

function findUnsupported({ plan, runs, request }: Job): Problem[] {
  const placeOf = ({ parameters: { rd } }: Run): string => JSON.stringify([rd.scratch, rd.jobs]);
  const [first] = runs;
  const other = first && runs.find((run) => placeOf(run) !== placeOf(first));
  if (other) {
    const message =
      'These cards differ in scratch or jobs, but Molpro uses one value of each for a whole input. Run one card at a time.';
    return [{ code: 'unsupported', message, span: findSpan(plan, 'iotest', other.definition) }];
  }
  const message =
    'A smoke test is not possible with Molpro, which cannot shorten an input. Start a full run instead.';
  return request.smoke ? [{ code: 'unsupported', message }] : [];
}

function prepareLaunch(setup: Setup): PreparedLaunch {
  const { job, probe, folder } = setup;
  const { scratch, jobs }: Settings = job.runs[0]?.parameters.rd ?? {};
  const files = [
    { name: INPUT, text: job.plan.sources[0]?.text ?? '' },
    ...(job.plan.molpro?.files ?? []),
  ].map(({ name, text }, index) => ({
    name: posix.normalize(name),
    text,
    upload: `file-${index}`,
  }));
  const clash = files.slice(1).find(({ name }) => /^(\/|input\.(inp|out)$)/.test(name));
  if (clash)
    throw refusal(
      'unsupported',
      `The input reads ${clash.name}, but a run cannot use an absolute path or the names input.inp and input.out. Give the file another, relative name.`,
    );

  // The input lies so deep in its folder that `../name` stays inside it.
  const climbs = files.map(({ name }) => name.split('/').filter((part) => part === '..').length);
  const depth = Array.from({ length: Math.max(...climbs) + 1 }, () => 'work').join('/');
  const copies = files.map(
    ({ name, upload }) =>
      `mkdir -p -- ${quoted(posix.dirname(name))} && cp -- "$folder/${upload}" ${quoted(name)}`,
  );
  const values = {
    folder,
    depth,
    scratch: findScratchDirectory(setup, String(scratch)),
    jobs: String(jobs),
    passes: String(job.runs.length),
  };
  const script = [
    assignments(values),
    `lay_out() {\n${copies.join(' &&\n')}\n}`,
    `set -- ${commandLine([probe.programs.molpro?.path ?? 'molpro', ...(setup.molproArgs ?? [])])}`,
    jobsScript,
  ].join('\n');
  return {
    files: Object.fromEntries(files.map(({ upload, text }) => [upload, text])),
    command: { script },
    approximations: [],
  };
}

export function readReports(
  { outputs }: RunOutput,
  { job: { plan, runs }, molproArgs }: Setup,
): ReportedOutput {
  const passes = runs.map((run, pass) => {
    const jobs = Array.from({ length: Number(run.parameters.rd.jobs) }, (_, job) =>
      parseOutput(outputs.get(`pass-${pass + 1}-job-${job + 1}.out`) ?? ''),
    );
    return { run, jobs };
  });
  const all = passes.flatMap(({ jobs }) => jobs);
  const failures = all.find((output) => output.failures.length > 0)?.failures ?? [];
  return {
    points: passes.flatMap(({ run, jobs }) =>
      buildPoints(jobs, { ...run.parameters.rd, molproArgs }, plan).map((point) => ({
        ...point,
        kind: pointKindOf(plan, { kind: 'measure', definition: point.rd ?? '' }),
        repeat: run.repeat,
      })),
    ),
    problems: failures.map((failure) => ({
      ...toProblem(failure),
      span: findCardSpan(failure, plan),
    })),
    isWhole: all.every(({ hasClosed }) => hasClosed),
    version: all[0]?.version,
  };
}

function buildPoints(jobs: readonly MolproOutput[], given: Settings, plan: Plan): Point[] {
  const [first] = jobs;
  if (!first) return [];
  const tested = plan.runs.filter(({ parameters }) => ioTestOf(parameters));
  const cards = [...new Set(tested.map(({ definition }) => definition))];
  const tests = first.tables.flatMap((table, index) => {
    // With more tables than cards, as from a loop, only a single card is sure to be theirs.
    const isInOrder = first.tables.length <= cards.length;
    const card = cards.length === 1 ? cards[0] : isInOrder ? cards[index] : undefined;
    const rd = card ?? `table ${index + 1}`;
    const each = jobs.map(({ tables }) => (tables[index] ? tablePoints(tables[index], rd) : []));
    return withCacheWarnings(
      tablePoints(table, rd, given).map((point) => sumOverJobs(point, each)),
    );
  });
  const timing = first.jobs.map((job) => ({ ...jobPoint(job, given), complete: first.hasClosed }));
  return [...tests, ...timing];
}

/** Molpro's jobs share no clock, so their total is the sum of their rates. */
function sumOverJobs(point: Point, jobs: readonly (readonly Point[])[]): Point {
  if (jobs.length === 1) return point;
  const each = jobs.map((points) => points.find(({ name }) => name === point.name)?.metrics ?? {});
  const total = (key: keyof Metrics): (readonly [string, number])[] => {
    const figures = each.flatMap((metrics) => metrics[key] ?? []);
    if (figures.length < each.length) return [];
    const sum = figures.reduce((a, b) => a + b);
    return [[key, key === 'elapsedSec' ? Math.max(...figures) : Number(sum.toPrecision(9))]];
  };
  const keys = ['iops', 'mibPerSec', 'ios', 'bytes', 'elapsedSec'] as const;
  return {
    ...point,
    metrics: Object.fromEntries(keys.flatMap(total)),
    workloads: Object.fromEntries(each.map((metrics, job) => [`job ${job + 1}`, metrics])),
  };
}

/** Molpro gives no line, so its word is looked for, after the command that it names. */
function findCardSpan({ word, command }: MolproError, plan: Plan): Span | undefined {
  const cards = plan.molpro?.cards ?? [];
  const commandAt = cards.findIndex((card) => card.word === command);
  const from = Math.max(0, commandAt);
  const inTurn = [...cards.slice(from), ...cards.slice(0, from)];
  return (inTurn.find((card) => card.word === word) ?? cards[from])?.span;
}
