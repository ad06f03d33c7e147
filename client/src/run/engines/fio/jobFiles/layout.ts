// Decides when files are laid out. fio lays out those of all sets before the first one starts, and
// deletes a short file to do so. If each set did that for itself, it could delete what an earlier one
// wrote. So the sets that lack files are first called only for their layout.
import type { FileEffect, FioFile } from '#common/plan';
import { parseDirections } from '#common/plan/fio';
import type { Setup } from '../../engine';
import type { JobSet, JobInSet } from './sets';

export interface Step {
  readonly set: JobSet;
  /** The sets whose files are laid out before it: itself, and later ones. */
  readonly layouts: JobSet[];
  /** Its jobs whose files were laid out in such a call. */
  readonly laidOut: ReadonlySet<string>;
  /** A length is known only to fio, so the point lays out its files itself. */
  readonly laysOut: boolean;
}

/** A regular data file, by its real path. */
interface DataFile extends FioFile {
  readonly member: JobInSet;
}

export function hasEffect({ effects }: FioFile, ...wanted: FileEffect[]): boolean {
  return wanted.some((effect) => effects.includes(effect));
}

/** It may be gone or shorter afterwards. */
function mayLose(file: FioFile): boolean {
  return hasEffect(file, 'delete', 'overwrite') || (hasEffect(file, 'layout') && !file.bytes);
}

/** The layouts begin again at a set that needs a file which an earlier one has deleted. */
export function planSteps(sets: readonly JobSet[], { luns }: Setup): Step[] {
  const lengths = new Map<string, number>();
  for (const { path, size, fillFrom = size } of Object.values(luns))
    lengths.set(path, Math.min(fillFrom, lengths.get(path) ?? Infinity));
  const lost = new Set<string>();
  const promised = new Map<string, number>();
  let first: Step | undefined;

  return sets.map((set) => {
    const files = listDataFiles(set, luns);
    const { round = 1, skipFile } = first?.set.run ?? {};
    const mayBeSkipped = round > 1 && skipFile !== set.run.skipFile;
    if (mayBeSkipped || files.some(({ path }) => lost.has(path))) {
      for (const path of lost) lengths.set(path, 0);
      lost.clear();
      promised.clear();
      first = undefined;
    }
    const needed = files.filter((file) => hasEffect(file, 'layout'));
    const laysOut = needed.some(({ bytes }) => !bytes);
    const short = needed.filter(({ path, bytes = 0 }) => bytes > (lengths.get(path) ?? 0));
    const laidOut = new Set(laysOut ? [] : short.map(({ member }) => member.name));
    const step: Step = { set, layouts: [], laidOut, laysOut };
    first ??= step;
    const isDue = (file: DataFile): boolean =>
      (file.bytes ?? 0) > (promised.get(promiseKey(file)) ?? 0);
    const due = laysOut ? [] : short.filter(isDue);
    if (due.length > 0) first.layouts.push(set);
    for (const file of due.filter(isDue)) promised.set(promiseKey(file), file.bytes ?? 0);
    for (const { path } of files.filter(mayLose)) lost.add(path);
    return step;
  });
}

/** The layout of a job that only writes may leave the file empty, which is of no use to a reader. */
function promiseKey({ path, member: { options } }: DataFile): string {
  const isFilled = parseDirections(options.rw).reads;
  return JSON.stringify([path, isFilled || [options.ioengine, options['overwrite']]]);
}

function listDataFiles({ members }: JobSet, luns: Setup['luns']): DataFile[] {
  return members.flatMap((member) =>
    member.files.flatMap((file) => {
      const lun = file.role === 'data' ? luns[file.path] : undefined;
      return lun?.kind === 'file' ? { ...file, path: lun.path, member } : [];
    }),
  );
}
