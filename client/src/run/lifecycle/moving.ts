import { join, posix, sep } from 'node:path';
import { Store } from '#results/store';
import { activeRuns, profileOf, type ActiveRun } from './active';

/** Tells a run that a file or a folder was renamed, so that its result ends up with its profile. */
export function noteRename(id: string, from: string, to: string): ActiveRun | undefined {
  const active = activeRuns.get(id);
  if (!active) return undefined;
  const moved = (path: string): string =>
    path === from || path.startsWith(from + sep) ? join(to, path.slice(from.length)) : path;
  const [storeRoot, renamedTo] = [moved(active.storeRoot), moved(profileOf(active))];
  if (storeRoot === active.storeRoot && renamedTo === profileOf(active)) return active;

  // In another folder a relative lun is another file, so the result does not follow it there.
  const name = new Store(storeRoot).nameOf(renamedTo);
  const isBeside = posix.dirname(name) === posix.dirname(active.record.profile);
  const record = isBeside ? { ...active.record, profile: name } : active.record;
  const { home } = active.address;
  const address = { ...active.address, home: home && moved(home) };
  const renamed = { ...active, storeRoot, renamedTo, record, address };
  try {
    activeRuns.set(id, renamed);
  } catch {
    // Its result is then kept under the old name.
  }
  return renamed;
}
