import type { Destination } from '#results/match/route';
import type { Parts } from '../parts';
import { diskPathOf } from '../places';
import type { Profile } from '../profiles';
import type { Matched } from '../records';

type Sources = Pick<Parts, 'records' | 'targets' | 'runs'>;

/** The results that belong to a profile, as its target and its storage are now. */
export function matchedResults(profile: Profile, parts: Sources): Matched {
  return parts.records.matchedTo(profile, destinationOf(profile, parts));
}

export function destinationOf(
  { document, planning }: Profile,
  { records, targets, runs }: Sources,
): Destination | undefined {
  const path = diskPathOf(document.uri);
  // A profile's other plan has its secrets hidden, also in paths.
  const plan = planning?.plan;
  const { address, probe } = targets.attachedTo(path) ?? {};
  const latest = path === undefined ? undefined : records.beside(path)[0]?.id;
  if (path === undefined || !plan || !address || !probe || latest === undefined) return address;
  // A look during a run would disturb the measurement.
  const mayLook = runs.of(path).length === 0;
  return targets.storage.getDestination({ path, plan, address, probe, latest }, mayLook);
}
