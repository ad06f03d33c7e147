// Divides the jobs into sets that run together, and reads each set with each value of its sweeps.
import { memoize, sumBy } from '#common/lists';
import type { Loops } from '#common/plan/plan';
import type { Files } from '#common/source';
import { grouped, shortened } from '#common/words';
import { LimitExceeded } from '#server/languages/shared/findings';
import type { FioReporter } from '../findings';
import { LIMITS } from '../limits';
import { toPhrase } from './comments';
import { countClones, isOn, reportedName, textOf, type Job } from './job';
import { applySection, INITIAL_STATE, type OptionLine, type SectionOptions } from './state';
import { findSweepHead, parseSweeps, toLoopValue, type Sweep } from './sweeps';
import { headerSpan, type JobText, type JobSection } from './text';
import { findVariableUses, lookUp, type Variables } from './variables';

export interface JobFileEnvironment {
  readonly files: Files;
  readonly variables: Variables;
  /** The release of fio to check for: 33 for 3.33. */
  readonly release: number;
}

export interface JobFile extends JobText {
  readonly environment: JobFileEnvironment;
  readonly sets: readonly JobSet[];
  /** Every job of every point. */
  readonly jobs: readonly Job[];
  /** Every option line, once for each combination of values that it is read with. */
  readonly assignments: readonly OptionLine[];
  readonly sweeps: readonly Sweep[];
  /** With the first value of each sweep. */
  readonly stateOf: (section: JobSection) => SectionOptions;
}

/** Jobs that run together. */
export interface JobSet {
  /** The names of its jobs, joined by `+`. */
  readonly name: string;
  /** With the first value of each sweep. */
  readonly jobs: readonly [Job, ...Job[]];
  /** The jobs and clones of all earlier sets. */
  readonly earlierWorkers: number;
  /** Outermost first. */
  readonly sweeps: readonly Sweep[];
  readonly points: readonly SweepPoint[];
}

export interface SweepPoint {
  readonly loops: Loops;
  readonly variables: Variables;
  readonly jobs: readonly Job[];
  readonly stateOf: (section: JobSection) => SectionOptions;
}

/** The file as it reads with certain values of its swept variables. */
interface Evaluation extends Pick<SweepPoint, 'variables' | 'stateOf'> {
  readonly jobOf: (section: JobSection) => Job;
}

const NAMED_JOBS = 4;

export function buildJobFile(
  text: JobText,
  environment: JobFileEnvironment,
  report: FioReporter,
): JobFile {
  const { sections, root } = text;
  const sweepsOf = memoize(({ comments }: JobSection) =>
    comments.flatMap((line) => {
      const phrase = findSweepHead(line.text) && toPhrase(line, environment.variables);
      return phrase ? parseSweeps(phrase, report) : [];
    }),
  );
  const sweeps = sections.flatMap(sweepsOf);
  const extra = sweeps[LIMITS.sweeps];
  if (extra)
    throw new LimitExceeded(
      extra.span,
      `BenchLens reads at most ${grouped(LIMITS.sweeps)} sweeps in a file.`,
    );
  const firstValues = Object.fromEntries(
    sweeps.toReversed().map(({ name, values }) => [name, values[0] ?? '']),
  );
  const assignments: OptionLine[] = [];
  const evaluate = createEvaluator(text, environment.variables, assignments);
  const first = evaluate(firstValues);
  for (const section of sections) first.stateOf(section);

  const unused = new Set(sweeps);
  const uniqueName = createNamer();
  const globals = sections.filter((section) => section.isGlobal && sweepsOf(section).length > 0);
  let points = 0;
  let workers = 0;
  const groups = splitIntoSets(sections.filter(({ isGlobal }) => !isGlobal).map(first.jobOf));
  const sets = groups.map((jobs): JobSet => {
    const used = listUsedVariables(sweeps.length > 0 ? jobs : []);
    const own = jobs.flatMap(({ section }) => sweepsOf(section));
    const above = globals.filter(({ lastLine }) => lastLine < jobs[0].section.lastLine);
    const applying = chooseSweeps(above.flatMap(sweepsOf), own, used, report);
    for (const sweep of applying) unused.delete(sweep);
    points += applying.reduce((product, { values }) => product * values.length, 1);
    if (points > LIMITS.points) {
      throw new LimitExceeded(
        headerSpan(jobs[0].section, root),
        `BenchLens plans at most ${grouped(LIMITS.points)} points in a file. Use fewer values in the sweeps.`,
      );
    }
    // fio also reads the global lines that these jobs replace, so their variables need some value.
    const spare = Object.entries(firstValues).filter(
      ([name]) => !used.has(name) && lookUp(environment.variables, name) === undefined,
    );
    const toPoint = (swept: Variables): SweepPoint => {
      const { variables, jobOf, stateOf } = evaluate({ ...Object.fromEntries(spare), ...swept });
      const loops = Object.fromEntries(
        Object.entries(swept).map(([name, value]) => [name, toLoopValue(value)]),
      );
      return { loops, variables, stateOf, jobs: jobs.map(({ section }) => jobOf(section)) };
    };
    const all = combine(applying).map(toPoint);
    const [head = jobs[0], ...rest] = all[0]?.jobs ?? [];
    const earlierWorkers = workers;
    workers += sumBy([head, ...rest], countClones);
    return {
      name: uniqueName(joinNames(jobs)),
      earlierWorkers,
      jobs: [head, ...rest],
      sweeps: applying,
      points: all,
    };
  });
  for (const { name, span } of unused) {
    const message = `This sweep has no effect, because none of its jobs uses \${${shortened(name)}}. Use the variable in an option, or remove the sweep.`;
    report.add('bad-directive', span, message);
  }
  const jobs = sets.flatMap((set) => set.points.flatMap((point) => point.jobs));
  const firstOf = new Map(
    sets.flatMap((set) => set.jobs.map((job) => [job.section, job] as const)),
  );
  const stateOf = (section: JobSection): SectionOptions =>
    firstOf.get(section) ?? first.stateOf(section);
  return { ...text, environment, sets, jobs, assignments, sweeps, stateOf };
}

/** Reads each section at most once for some values, and only when it is asked for. */
function createEvaluator(
  { sections, root }: JobText,
  given: Variables,
  assignments: OptionLine[],
): (swept: Variables) => Evaluation {
  const globals: JobSection[] = [];
  const uniqueName = createNamer();
  const facts = new Map(
    sections.map((section) => {
      const globalsAbove = globals.length;
      if (section.isGlobal) globals.push(section);
      return [section, { globalsAbove, name: section.isGlobal ? '' : uniqueName(section.name) }];
    }),
  );
  let settings = 0;
  let characters = 0;
  const apply = (
    inherited: SectionOptions,
    section: JobSection,
    variables: Variables,
  ): SectionOptions => {
    const uses = sumBy(section.lines, ({ text }) => findVariableUses(text).length);
    settings += 1 + inherited.settings.size + inherited.files.length + section.lines.length + uses;
    if (settings > LIMITS.settings || characters > LIMITS.optionCharacters) {
      const message = `The file is too large for BenchLens. With their sweeps, its jobs have over ${grouped(LIMITS.settings)} options, variables and files, or over ${grouped(LIMITS.optionCharacters)} characters. Split the file.`;
      throw new LimitExceeded(headerSpan(section, root), message);
    }
    const state = applySection(inherited, section, variables);
    for (const assignment of state.assignments) {
      assignments.push(assignment);

      characters +=
        assignment.line.text.length +
        (assignment.uses.length > 0 ? (assignment.text?.length ?? 0) : 0);
    }
    return state;
  };
  const known = new Map<string, Evaluation>();
  return (swept) => {
    const key = JSON.stringify(swept);
    const cached = known.get(key);
    if (cached) return cached;
    const variables = { ...given, ...swept };
    const states: SectionOptions[] = [];
    const afterGlobals = (count: number): SectionOptions => {
      for (const section of globals.slice(states.length, count)) {
        states.push(apply(states.at(-1) ?? INITIAL_STATE, section, variables));
      }
      return states[count - 1] ?? INITIAL_STATE;
    };
    const jobOf = memoize((section: JobSection): Job => {
      const { globalsAbove = 0, name = '' } = facts.get(section) ?? {};
      return { ...apply(afterGlobals(globalsAbove), section, variables), section, name };
    });
    const stateOf = (section: JobSection): SectionOptions =>
      section.isGlobal ? afterGlobals((facts.get(section)?.globalsAbove ?? 0) + 1) : jobOf(section);
    known.set(key, { variables, jobOf, stateOf });
    return { variables, jobOf, stateOf };
  };
}

/** A comment sign cannot be a part of a section's name, so `#2` clashes with none. */
function createNamer(): (name: string) => string {
  const counts = new Map<string, number>();
  return (written) => {
    const name = written.trim() === '' ? 'job' : written;
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : `${name}#${count}`;
  };
}

function joinNames(jobs: readonly Job[]): string {
  const names = jobs.map(({ name }) => name);
  if (names.length <= NAMED_JOBS) return names.join('+');
  return `${names.slice(0, NAMED_JOBS - 1).join('+')}+${names.length - NAMED_JOBS + 1}more`;
}

/** A set ends at a stonewall, and where `wait_for` keeps all later jobs behind all earlier ones. */
function splitIntoSets(jobs: readonly Job[]): [Job, ...Job[]][] {
  const walls = jobs.flatMap((job, index) => (index === 0 || isOn(job, 'stonewall') ? index : []));
  return walls.flatMap((start, index) => splitAtWaits(jobs.slice(start, walls[index + 1])));
}

function splitAtWaits(jobs: readonly Job[]): [Job, ...Job[]][] {
  const [first, ...rest] = jobs;
  if (first && !rest.some(({ settings }) => settings.has('wait_for'))) return [[first, ...rest]];
  // `wait_for` misses the clones of a renamed job, since they keep the section's name.
  const isAwaitable = (job: Job): boolean =>
    countClones(job) === 1 || reportedName(job) === job.section.name;
  const positions = new Map<string, number>();
  /** For each job: how many jobs from the first on have surely ended before it starts. */
  const ended: number[] = [];
  for (const [index, job] of jobs.entries()) {
    const name = textOf(job, 'wait_for');
    const awaited = name === undefined ? undefined : positions.get(name);
    const before = awaited === undefined ? 0 : (ended[awaited] ?? 0);
    ended.push(before === awaited ? before + 1 : before);
    if (isAwaitable(job)) positions.set(reportedName(job), index);
  }
  const sets: [Job, ...Job[]][] = [];
  let fewest = Infinity;
  let later: Job[] = [];
  for (const [index, job] of [...jobs.entries()].toReversed()) {
    fewest = Math.min(fewest, ended[index] ?? 0);
    if (fewest < index) later.push(job);
    else {
      sets.push([job, ...later.toReversed()]);
      later = [];
    }
  }
  return sets.toReversed();
}

function listUsedVariables(jobs: readonly Job[]): Set<string> {
  const lines = jobs.flatMap(({ settings, files, assignments }) => [
    ...settings.values(),
    ...files.flatMap(({ filename, directory }) => (directory ? [filename, directory] : filename)),
    // Of a line that is wrong, nobody can say that it has no effect.
    ...assignments,
  ]);
  return new Set(lines.flatMap(({ uses }) => uses.map(({ name }) => name)));
}

/** A sweep above a global section is for each later set that uses its variable and has none of its own. */
function chooseSweeps(
  inherited: readonly Sweep[],
  own: readonly Sweep[],
  used: ReadonlySet<string>,
  report: FioReporter,
): Sweep[] {
  const names = new Set<string>();
  for (const { name, span } of own) {
    if (names.has(name))
      report.add(
        'bad-directive',
        span,
        `The variable '${shortened(name)}' is swept twice for jobs that run together. Remove one of the sweeps.`,
      );
    names.add(name);
  }
  const byName = new Map([...inherited, ...own].map((sweep) => [sweep.name, sweep]));
  return [...byName.values()].filter(({ name }) => used.has(name));
}

function combine(sweeps: readonly Sweep[]): Variables[] {
  return sweeps.reduce<Variables[]>(
    (outer, { name, values }) =>
      outer.flatMap((one) => values.map((value) => ({ ...one, [name]: value }))),
    [{}],
  );
}
