import type { Job, JobRun } from '#run/job';
import { relativeRate } from '#common/plan/rates';
import { FILL } from '#formats/vdbench/heading';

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

export function batchesOf({ runs }: Job): Batch[] {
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
    const stem = point?.rd ?? group[0].rd.replace(/^format_for_/, '');
    return { stem, format, point, curve, main: point ?? group[0] };
  });
  const names = distinct(parts.map(({ stem }) => stem));
  return parts.map(({ stem, ...part }, index) => ({ ...part, name: names[index] ?? stem }));
}

/** For each run of the job, the name that Vdbench prints when it starts it. */
export function printedNames(batches: readonly Batch[]): string[] {
  return batches.flatMap(({ name, format, point, curve }) => [
    ...(format ? [`format_for_${name}`] : []),
    ...(point ? [name] : []),
    ...curve.map((run) => `${name}_(${relativeRate(run)?.percent}%)`),
  ]);
}

/** Two rds cannot have one name, so a name that comes several times is numbered. */
function distinct(stems: readonly string[]): string[] {
  const times = new Map<string, number>();
  for (const stem of stems) times.set(stem, (times.get(stem) ?? 0) + 1);
  const taken = new Set(stems);
  const numbers = new Map<string, number>();
  return stems.map((stem) => {
    if (times.get(stem) === 1 && stem !== FILL) return stem;
    let number = (numbers.get(stem) ?? 0) + 1;
    while (taken.has(`${stem}_${number}`)) number++;
    numbers.set(stem, number);
    taken.add(`${stem}_${number}`);
    return `${stem}_${number}`;
  });
}
