import type { Span } from '#common/span';
import { groupBy } from '#common/lists';
import { listed } from '#common/words';
import { fingerprint, type Plan, type Run } from '#common/plan';
import type { Directives } from '#common/plan/directives';
import type { Point, Problem, RunRequest } from '#common/record';
import { adapterForPoint, describePoint, termsFor } from '#languages';

/** The part of a plan that is to run, in the order in which it will. */
export interface Job {
  readonly plan: Plan;
  readonly runs: readonly JobRun[];
  readonly request: RunRequest;
}

export interface JobRun extends Run {
  /** From 1. */
  readonly repeat: number;
  /** Its position in `plan.runs`. */
  readonly planned: number;
  /** A step of a search, whose rate and length are not those of the profile's text. */
  readonly isTrial?: true;
  /** Of a steady rd, from 1. */
  readonly round?: number;
  /** A round does not begin once the run's folder has a file of this name. */
  readonly skipFile?: string;
}

/** Ends a run before it starts. Nothing has been written. */
export class Refusal extends Error {
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    super(problems.map(({ message }) => message).join('\n'));
    this.problems = problems;
  }
}

export function refusal(code: string, message: string, span?: Span): Refusal {
  return new Refusal([{ code, message, span }]);
}

export function refuseIfAny(problems: readonly Problem[]): void {
  if (problems.length > 0) throw new Refusal(problems);
}

/** `finished` holds the points that an earlier attempt at the same request has measured. */
export function createJob(plan: Plan, request: RunRequest, finished: readonly Point[] = []): Job {
  const { rds, smoke, repeat = 1 } = request;
  const known = new Set(plan.runs.map(({ definition }) => definition));
  const unknown = rds?.find((name) => !known.has(name));
  if (unknown !== undefined) {
    const message = `The profile has no ${termsFor(plan.runs[0]).run} called ${unknown}. Choose ${listed([...known], 'or')}.`;
    throw refusal('unknown-rd', message);
  }
  const pass = plan.runs
    .map((run, planned) => ({ ...(smoke ? toSmokeTest(run) : run), planned }))
    .filter(({ definition }) => rds?.includes(definition) ?? true);
  const all = Array.from({ length: repeat }, (_, index) =>
    pass.map((run) => ({ ...run, repeat: index + 1 })),
  );
  const runs = withoutFinished(plan, all.flat(), finished);
  if (runs.length === 0) throw refusal('nothing-to-run', 'Every point has been measured already.');
  return { plan, runs: smoke ? runs : withRounds(plan, runs), request };
}

/** The kind of the point that a run gives. */
export function pointKindOf(
  plan: Plan,
  run: Pick<JobRun, 'kind' | 'definition' | 'round'>,
): Point['kind'] {
  if (run.kind === 'format') return 'format';
  if (run.round !== undefined) return 'round';
  return findDirectives(plan, run.definition)?.isPreparation ? 'preparation' : 'measure';
}

/** How many results the runs give. The rounds of a point give one, and a preparation none. */
export function countResults({ plan, runs }: Pick<Job, 'plan' | 'runs'>): number {
  return runs.filter((run) => run.round === 1 || pointKindOf(plan, run) === 'measure').length;
}

/** Where a setting of a definition is written, or else the definition itself. */
export function findSpan(
  { places }: Pick<Plan, 'places'>,
  section: string,
  name: string,
  key?: string,
): Span | undefined {
  const place = places.find(
    (entry) => entry.section === section && (section === 'general' || entry.name === name),
  );
  return place?.settings[key ?? ''] ?? place?.span;
}

function toSmokeTest(run: Run): Run {
  if (run.kind === 'format') return run;
  const parameters = adapterForPoint(run).smokeTest(run.parameters);
  const { elapsed = null, interval, warmup } = parameters.rd;
  const times = { elapsed, interval, warmup, pause: 0 };
  return { ...run, ...times, parameters, fingerprint: fingerprint(parameters) };
}

function findDirectives({ rdDirectives }: Plan, rd: string): Directives | undefined {
  return rdDirectives?.find((directives) => directives.rd === rd);
}

/** A format is done in the first round only, since it would undo what the rounds are to reach. */
function withRounds(plan: Plan, runs: readonly JobRun[]): readonly JobRun[] {
  const passes = groupBy(runs, (run) =>
    findDirectives(plan, run.definition)?.steady ? `${run.repeat} ${run.definition}` : run,
  );
  return [...passes.values()].flatMap((own, index) => {
    const steady = own[0] && findDirectives(plan, own[0].definition)?.steady;
    if (!steady) return own;
    const skipFile = `skip-${index}`;
    return Array.from({ length: steady.rounds }, (_, before) =>
      own.flatMap((run) => {
        if (run.kind === 'format') return before === 0 ? run : [];
        return { ...run, round: before + 1, skipFile };
      }),
    ).flat();
  });
}

function withoutFinished(
  plan: Plan,
  runs: readonly JobRun[],
  finished: readonly Point[],
): JobRun[] {
  const done = new Map<string, number>();
  for (const point of finished.filter(({ complete, kind }) => complete && kind !== 'round')) {
    const key = `${point.repeat} ${point.fingerprint} ${point.name}`;
    done.set(key, (done.get(key) ?? 0) + 1);
  }
  const isMissing = runs.map((run) => {
    const key = `${run.repeat} ${run.fingerprint} ${run.rd}`;
    const times = done.get(key) ?? 0;
    done.set(key, times - 1);
    return times <= 0;
  });
  // A round has all the points of its rd, and rounds after a gap are not one window.
  const passOf = ({ repeat, definition }: JobRun): string => `${repeat} ${definition}`;
  const unfinished = new Set(runs.filter((_, index) => isMissing[index]).map(passOf));
  for (const [index, run] of runs.entries()) {
    if (findDirectives(plan, run.definition)?.steady)
      isMissing[index] = unfinished.has(passOf(run));
  }
  // A rate in percent comes from the run before it, a format belongs to the run after it, and an
  // I/O test reads the file that it has just written.
  const repeatsPreparation = trackPreparations(plan);
  for (let index = runs.length - 1; index >= 0; index--) {
    const run = runs[index];
    if (run && repeatsPreparation(run, isMissing[index] ?? false)) isMissing[index] = true;
    const own = runs[runs[index]?.kind === 'format' ? index + 1 : index];
    const before = runs[index - 1];
    const hasFormat = before?.kind === 'format' && before.definition === runs[index]?.definition;
    const needsPrevious = hasFormat || (own && describePoint(own).needsPrevious);
    if (before && isMissing[index] && needsPrevious) isMissing[index - 1] = true;
  }
  return runs.filter((_, index) => isMissing[index]);
}

/**
 * Gives a function to call with each run, the last first. It tells whether the run prepares storage
 * for a missing one. Nobody knows what the storage did since then, so that is done again.
 */
function trackPreparations(plan: Plan): (run: JobRun, isMissing: boolean) => boolean {
  const awaited = new Set<string>();
  const prepared = new Set<string>();
  return (run, isMissing) => {
    if (run.kind === 'format' || !plan.rdDirectives?.length) return false;
    const paths = describePoint(run).paths.map((path) => `${run.repeat} ${path}`);
    const isPreparation = pointKindOf(plan, run) === 'preparation';
    const isAwaited = isPreparation && paths.some((path) => awaited.has(path));
    for (const path of paths) {
      // Several preparations in a row are one, and an earlier one was for the points in between.
      if (isPreparation) prepared.add(path);
      else if (prepared.delete(path)) awaited.delete(path);
      if (isMissing) awaited.add(path);
    }
    return isAwaited;
  };
}
