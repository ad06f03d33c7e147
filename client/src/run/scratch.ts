import { describeError } from '#common/errors';
import { groupBy } from '#common/lists';
import { listRunningPaths } from './lifecycle/active';
import { listKnownData, forgetData, isUnchanged, type KnownData } from './preflight/knownData';
import { retryUnclosedParts, unclosedParts } from './hosts/parts';
import { createTarget } from './targets';

export interface ScratchItem {
  readonly known: KnownData;
  readonly size: number | undefined;
  /** Why it cannot be removed. Only data that is just as BenchLens left it can. */
  readonly obstacle: string | undefined;
}

/** The data that BenchLens has made, as each target sees it now. Deleted data is dropped. */
export async function listScratch(): Promise<ScratchItem[]> {
  await retryUnclosedParts();
  const byTarget = groupBy(listKnownData('scratch'), ({ address }) => JSON.stringify(address));
  const lists = await Promise.all([...byTarget.values()].map(inspectScratch));
  const all = [...lists.flat(), ...unreachableScratch()];
  return all.toSorted(
    ({ known: a }, { known: b }) =>
      a.path.localeCompare(b.path) || a.address.name.localeCompare(b.address.name),
  );
}

/** Inspects it again first, since the question may have been open for long. */
export async function removeScratch(known: KnownData): Promise<string | undefined> {
  const [scratch] = await inspectScratch([known]);
  if (!scratch || scratch.obstacle !== undefined) return scratch?.obstacle;
  const obstacle = await createTarget(known.address).remove(known.path, scratch.known.identity);
  if (obstacle === undefined) forgetData(known);
  return obstacle;
}

/** What a run was making on a host that has not answered since. */
function unreachableScratch(): ScratchItem[] {
  const listed = new Set(listKnownData('scratch').map(({ machine, path }) => `${machine} ${path}`));
  const obstacle = 'its host has not answered since the run that made it';
  return unclosedParts.all().flatMap(({ address, machine, watched }) =>
    watched
      .filter(({ origin, path }) => origin === 'scratch' && !listed.has(`${machine} ${path}`))
      .map(({ path }) => {
        const known = { origin: 'scratch' as const, address, machine, path, identity: '' };
        return { known, size: undefined, obstacle };
      }),
  );
}

async function inspectScratch(entries: readonly KnownData[]): Promise<ScratchItem[]> {
  const address = entries[0]?.address;
  if (!address) return [];
  const inUse = new Set(listRunningPaths().watched);
  try {
    const queries = entries.map(({ path }) => ({ path, willWrite: false, mayFill: true }));
    const { machine, facts } = await createTarget(address).inspect('/', queries);
    return entries.flatMap((known, index): ScratchItem[] => {
      const now = facts[index];
      if (!now || machine !== known.machine)
        return [{ known, size: undefined, obstacle: 'the target is another machine now' }];
      const { kind, stamp, size, uses } = now;
      if (kind === 'missing' || (kind === 'directory' && stamp === '')) {
        forgetData(known);
        return [];
      }
      if (inUse.has(known.path)) return [{ known, size, obstacle: 'a run is using it' }];
      if (!isUnchanged(known, now))
        return [{ known, size, obstacle: 'something else has changed it' }];
      return [{ known: { ...known, identity: stamp }, size, obstacle: uses[0] }];
    });
  } catch (error) {
    return entries.map((known) => ({ known, size: undefined, obstacle: describeError(error) }));
  }
}
