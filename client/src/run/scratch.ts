import { reasonOf } from '#common/errors';
import { groupedBy } from '#common/lists';
import { activeRuns, watchersOf } from './lifecycle/active';
import { allKnown, forget, isUnchanged, type Known } from './preflight/memory';
import { settleUnheard, unheardParts } from './hosts/parts';
import { targetAt } from './targets';

export interface Scratch {
  readonly known: Known;
  readonly size: number | undefined;
  /** Why it cannot be removed. Only data that is just as BenchLens left it can. */
  readonly obstacle: string | undefined;
}

/** The data that BenchLens has made, as each target sees it now. What is gone is forgotten. */
export async function listScratch(): Promise<Scratch[]> {
  await settleUnheard();
  const byTarget = groupedBy(allKnown('scratch'), ({ address }) => JSON.stringify(address));
  const lists = await Promise.all([...byTarget.values()].map(lookAt));
  const all = [...lists.flat(), ...unheardScratch()];
  return all.toSorted(
    ({ known: a }, { known: b }) =>
      a.path.localeCompare(b.path) || a.address.name.localeCompare(b.address.name),
  );
}

/** Looks once more just before, since a question may have been open for long. */
export async function removeScratch(known: Known): Promise<string | undefined> {
  const [scratch] = await lookAt([known]);
  if (!scratch || scratch.obstacle !== undefined) return scratch?.obstacle;
  const obstacle = await targetAt(known.address).remove(known.path, scratch.known.identity);
  if (obstacle === undefined) forget(known);
  return obstacle;
}

/** What a run was making on a host that has not answered since. */
function unheardScratch(): Scratch[] {
  const listed = new Set(allKnown('scratch').map(({ machine, path }) => `${machine} ${path}`));
  const obstacle = 'its host has not answered since the run that made it';
  return unheardParts().flatMap(({ address, machine, watched }) =>
    watched
      .filter(({ origin, path }) => origin === 'scratch' && !listed.has(`${machine} ${path}`))
      .map(({ origin, path }) => {
        const known = { origin, address, machine, path, identity: '' };
        return { known, size: undefined, obstacle };
      }),
  );
}

async function lookAt(entries: readonly Known[]): Promise<Scratch[]> {
  const address = entries[0]?.address;
  if (!address) return [];
  const going = activeRuns.all().flatMap(watchersOf);
  const inUse = new Set(going.flatMap(({ watched }) => watched.map(({ path }) => path)));
  try {
    const { machine, facts } = await targetAt(address).inspect(
      '/',
      entries.map(({ path }) => ({ path, willWrite: false, mayFill: true })),
    );
    return entries.flatMap((known, index): Scratch[] => {
      const now = facts[index];
      if (!now || machine !== known.machine)
        return [{ known, size: undefined, obstacle: 'the target is another machine now' }];
      const { kind, stamp, size, uses } = now;
      if (kind === 'missing' || (kind === 'directory' && stamp === '')) {
        forget(known);
        return [];
      }
      if (inUse.has(known.path)) return [{ known, size, obstacle: 'a run is using it' }];
      if (!isUnchanged(known, now))
        return [{ known, size, obstacle: 'something else has changed it' }];
      return [{ known: { ...known, identity: stamp }, size, obstacle: uses[0] }];
    });
  } catch (error) {
    return entries.map((known) => ({ known, size: undefined, obstacle: reasonOf(error) }));
  }
}
