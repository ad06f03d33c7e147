import { join, posix, sep } from 'node:path';
import { Store } from '../results/store';
import { profileOf, type ActiveRun } from './active';

/** A run after a file or a folder was renamed. Absent if that is nothing to the run. */
export function afterRename(active: ActiveRun, from: string, to: string): ActiveRun | undefined {
  const moved = (path: string): string =>
    path === from || path.startsWith(from + sep) ? join(to, path.slice(from.length)) : path;
  const [storeRoot, renamedTo] = [moved(active.storeRoot), moved(profileOf(active))];
  if (storeRoot === active.storeRoot && renamedTo === profileOf(active)) return undefined;
  // In another folder a relative lun is another file, so the result does not follow it there.
  const name = new Store(storeRoot).nameOf(renamedTo);
  const isBeside = posix.dirname(name) === posix.dirname(active.record.profile);
  const record = isBeside ? { ...active.record, profile: name } : active.record;
  return { ...active, storeRoot, renamedTo, record };
}
