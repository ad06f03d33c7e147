import type { Span } from '#common/span';
import { listed } from '#common/words';
import { fingerprint, type Plan, type Run } from '#common/plan';
import type { Point, Problem, RunRequest } from '#common/record';
import { adapterForPoint, describePoint } from '#languages';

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
    const message = `The profile has no rd called ${unknown}. It has ${listed([...known])}.`;
    throw refusal('unknown-rd', message);
  }
  const pass = plan.runs
    .map((run, planned) => ({ ...(smoke ? toSmokeTest(run) : run), planned }))
    .filter(({ definition }) => rds?.includes(definition) ?? true);
  const all = Array.from({ length: repeat }, (_, index) =>
    pass.map((run) => ({ ...run, repeat: index + 1 })),
  );
  const runs = withoutFinished(all.flat(), finished);
  if (runs.length === 0) throw refusal('nothing-to-run', 'Every point has been measured already.');
  return { plan, runs, request };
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

function withoutFinished(runs: readonly JobRun[], finished: readonly Point[]): JobRun[] {
  const done = new Map<string, number>();
  for (const point of finished.filter(({ complete }) => complete)) {
    const key = `${point.repeat} ${point.fingerprint} ${point.name}`;
    done.set(key, (done.get(key) ?? 0) + 1);
  }
  const isMissing = runs.map((run) => {
    const key = `${run.repeat} ${run.fingerprint} ${run.rd}`;
    const times = done.get(key) ?? 0;
    done.set(key, times - 1);
    return times <= 0;
  });
  // A rate in percent comes from the run before it, a format belongs to the run after it, and an
  // I/O test reads the file that it has just written.
  for (let index = runs.length - 1; index > 0; index--) {
    const own = runs[runs[index]?.kind === 'format' ? index + 1 : index];
    const before = runs[index - 1];
    const hasFormat = before?.kind === 'format' && before.definition === runs[index]?.definition;
    const needsPrevious = hasFormat || (own && describePoint(own).needsPrevious);
    if (isMissing[index] && needsPrevious) isMissing[index - 1] = true;
  }
  return runs.filter((_, index) => isMissing[index]);
}
