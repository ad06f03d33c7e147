// What a Molpro run measured, from the output of each of its jobs.
import { ioTestOf, type Plan, type Settings } from '#common/plan';
import type { Metrics, Point } from '#common/record';
import type { Span } from '#common/span';
import { parseOutput, type MolproError, type MolproOutput } from '#formats/molpro/output';
import { jobPoint, toProblem, tablePoints, withCacheWarnings } from '#formats/molpro/points';
import type { ReportedOutput, RunOutput, Setup } from '../engine';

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
