import { reasonOf } from '../../../server/src/common/errors';
import { groupedBy } from '../../../server/src/common/lists';
import { activeRuns } from './active';
import { allKnown, forget, type Known } from './consent/memory';
import { targetAt } from './targets';

export interface Scratch {
  readonly known: Known;
  readonly size: number | undefined;
  /** Why it cannot be removed. Only data that is just as BenchLens left it can. */
  readonly obstacle: string | undefined;
}

/** The data that BenchLens has made, as each target sees it now. What is gone is forgotten. */
export async function listScratch(): Promise<Scratch[]> {
  const byTarget = groupedBy(allKnown('scratch'), ({ address }) => JSON.stringify(address));
  const lists = await Promise.all([...byTarget.values()].map(lookAt));
  return lists.flat().toSorted((a, b) => a.known.path.localeCompare(b.known.path));
}

/** Looks once more just before, since a question may have been open for long. */
export async function removeScratch(known: Known): Promise<string | undefined> {
  const [scratch] = await lookAt([known]);
  if (!scratch || scratch.obstacle !== undefined) return scratch?.obstacle;
  const obstacle = await targetAt(known.address).remove(known.path, known.identity);
  if (obstacle === undefined) forget(known);
  return obstacle;
}

async function lookAt(entries: readonly Known[]): Promise<Scratch[]> {
  const address = entries[0]?.address;
  if (!address) return [];
  const inUse = new Set(activeRuns.all().flatMap(({ watched }) => watched.map(({ path }) => path)));
  try {
    const { machine, facts } = await targetAt(address).inspect(
      '/',
      entries.map(({ path }) => ({ path, willWrite: false })),
    );
    return entries.flatMap((known, index): Scratch[] => {
      const { kind, stamp, size, uses = [] } = facts[index] ?? {};
      if (machine !== known.machine)
        return [{ known, size: undefined, obstacle: 'the target is another machine now' }];
      if (kind === 'missing' || (kind === 'directory' && stamp === '')) {
        forget(known);
        return [];
      }
      if (inUse.has(known.path)) return [{ known, size, obstacle: 'a run is using it' }];
      return [
        {
          known,
          size,
          obstacle: stamp === known.identity ? uses[0] : 'something else has changed it',
        },
      ];
    });
  } catch (error) {
    return entries.map((known) => ({ known, size: undefined, obstacle: reasonOf(error) }));
  }
}
