// How the runs of a job become the rds of the flat profile, and are recognised in the output.
import { groupBy } from '#common/lists';
import { relativeRate } from '#common/plan/rates';
import { FILL, FORMAT_PREFIX } from '#formats/vdbench/heading';
import { findDueRun } from '#formats/vdbench/matching';
import type { Job, JobRun } from '#run/job';

/**
 * The runs that one rd of the flat profile makes: a single point, with the format before it and
 * the rest of its curve. So any part of a plan can run, and each run's name tells which it is.
 */
export interface Batch {
  readonly name: string;
  readonly format: JobRun | undefined;
  readonly point: JobRun | undefined;
  readonly curve: readonly JobRun[];
  /** The point, or else the format. */
  readonly main: JobRun;
}

export function splitIntoBatches({ runs }: Job): Batch[] {
  const groups: [JobRun, ...JobRun[]][] = [];
  for (const run of runs) {
    const group = groups.at(-1);
    const before = group?.at(-1);
    const follows = before?.definition === run.definition && before.planned === run.planned - 1;
    const belongs =
      run.kind === 'measure' && (before?.kind === 'format' || relativeRate(run)?.of === 'curve');
    if (group && follows && belongs) group.push(run);
    else groups.push([run]);
  }

  const parts = groups.map((group) => {
    const [point, ...curve] = group.filter(({ kind }) => kind === 'measure');
    const format = group.find(({ kind }) => kind === 'format');
    const stem = point?.rd ?? group[0].rd.replace(FORMAT_PREFIX, '');
    return { stem, format, point, curve, main: point ?? group[0] };
  });
  const names = makeDistinct(parts.map(({ stem }) => stem));
  return parts.map(({ stem, ...part }, index) => ({ ...part, name: names[index] ?? stem }));
}

/** For each run of the job, the name that Vdbench prints when it starts it, and its interval. */
export function listPrintedRuns(job: Job): { name: string; interval: number }[] {
  return splitIntoBatches(job).flatMap(({ name, format, point, curve, main }) => {
    const names = [
      ...(format ? [FORMAT_PREFIX + name] : []),
      ...(point ? [name] : []),
      ...curve.map((run) => `${name}_(${relativeRate(run)?.percent}%)`),
    ];
    // A format has the interval of its rd, which a smoke test shortens.
    return names.map((printed) => ({ name: printed, interval: main.interval }));
  });
}

/** Two rds cannot have one name, so a name that comes several times is numbered. */
function makeDistinct(stems: readonly string[]): string[] {
  const namesakes = groupBy(stems, (stem) => stem);
  const taken = new Set(stems);
  const numbers = new Map<string, number>();
  return stems.map((stem) => {
    if (namesakes.get(stem)?.length === 1 && stem !== FILL) return stem;
    let number = (numbers.get(stem) ?? 0) + 1;
    while (taken.has(`${stem}_${number}`)) number++;
    numbers.set(stem, number);
    taken.add(`${stem}_${number}`);
    return `${stem}_${number}`;
  });
}

/** A run that Vdbench has started, and that the job has. */
interface StartedRun {
  /** Its position in the job. Absent for the fill. */
  readonly run: number | undefined;
  readonly interval: number;
}

/**
 * Gives a function to call with the name of each run that Vdbench starts, in turn. It answers
 * only for the run that is due, so nothing else is ever taken for a planned point.
 */
export function createRunSequence(job: Job): (name: string | undefined) => StartedRun | undefined {
  const printed = listPrintedRuns(job);
  let next = 0;
  let hasFilled = false;
  return (name) => {
    if (name === FILL && next === 0 && !hasFilled) {
      hasFilled = true;
      return { run: undefined, interval: 1 };
    }
    const hasName = (index: number): boolean => {
      const run = job.runs[index];
      const rate = run && relativeRate(run);
      const suffix = rate?.of === 'previous' ? `_(${rate.percent}%)` : '';
      return [printed[index]?.name, run?.rd].some(
        (known) => known && (name === known || name === known + suffix),
      );
    };
    const due = findDueRun(job.runs, next, hasName);
    if (!hasName(due)) return undefined;
    next = due + 1;
    return { run: due, interval: printed[due]?.interval ?? 1 };
  };
}

/**
 * Other names for the wds of the last rd, where it needs them. Before it starts, Vdbench adds up
 * each rd's shares over the wds of the last one, and so refuses a valid profile in which the two
 * have some of their wds in common. With copies of its wds, the last rd shares none.
 */
export function chooseAliases({ plan, runs }: Job): ReadonlyMap<string, string> {
  const namesIn = (run: JobRun | undefined): string[] =>
    run?.parameters.wds.map(({ name }) => name) ?? [];
  const last = new Set(namesIn(runs.at(-1)));
  const overlaps = runs.map(namesIn).some((names) => {
    const shared = names.filter((name) => last.has(name)).length;
    return shared > 0 && (shared < names.length || shared < last.size);
  });
  if (!overlaps) return new Map();

  const taken = new Set(plan.places.map(({ name }) => name));
  const aliases = new Map<string, string>();
  for (const name of last) {
    let alias = `${name}_last`;
    while (taken.has(alias)) alias += '_';
    taken.add(alias);
    aliases.set(name, alias);
  }
  return aliases;
}
