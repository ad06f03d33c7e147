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

const REMOVED_AT_ONCE = 200;

/** The data that BenchLens has made, as each target sees it now. Deleted data is dropped. */
export async function listScratch(): Promise<ScratchItem[]> {
  await retryUnclosedParts();
  const lists = await Promise.all(groupByTarget(listKnownData('scratch')).map(inspectScratch));
  const all = [...lists.flat(), ...unreachableScratch()];
  return all.toSorted(
    ({ known: a }, { known: b }) =>
      a.path.localeCompare(b.path) || a.address.name.localeCompare(b.address.name),
  );
}

/**
 * Gives the reason for each that is kept. Each batch is inspected again just before it is deleted,
 * since the question may have been open for long.
 */
export async function removeScratch(all: readonly KnownData[]): Promise<(string | undefined)[]> {
  const obstacles = new Map<KnownData, string | undefined>();
  for (const own of groupByTarget(all)) {
    for (let at = 0; at < own.length; at += REMOVED_AT_ONCE) {
      const batch = own.slice(at, at + REMOVED_AT_ONCE);
      const kept = await removeBatch(batch);
      for (const known of batch) obstacles.set(known, kept.get(known.path));
    }
  }
  return all.map((known) => obstacles.get(known));
}

/** Takes data on one target, and gives the obstacles by path. */
async function removeBatch(batch: readonly KnownData[]): Promise<Map<string, string | undefined>> {
  const items = await inspectScratch(batch);
  const obstacles = new Map(items.map(({ known, obstacle }) => [known.path, obstacle]));
  const free = items.flatMap(({ known, obstacle }) => (obstacle === undefined ? known : []));
  if (!free[0]) return obstacles;
  const stamped = free.map(({ path, identity }) => ({ path, stamp: identity }));
  const answers = await createTarget(free[0].address).remove(stamped);
  free.forEach((known, index) => {
    obstacles.set(known.path, answers[index]);
    if (answers[index] === undefined) forgetData(known);
  });
  return obstacles;
}

function groupByTarget(all: readonly KnownData[]): KnownData[][] {
  return [...groupBy(all, ({ address, machine }) => JSON.stringify([address, machine])).values()];
}

/** What a run was making on a host that has not answered since. */
function unreachableScratch(): ScratchItem[] {
  const listed = new Set(listKnownData('scratch').map(({ machine, path }) => `${machine} ${path}`));
  const obstacle = 'its host has not answered since the run that created it';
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
        return [{ known, size: undefined, obstacle: 'the target is now a different machine' }];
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
