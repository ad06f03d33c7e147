import { loadConfiguration } from '#common/configuration';
import { disk } from '#common/files/disk';
import { connectionTo } from '#common/targets';
import type { Side } from '#results/compare/comparison';
import type { Store } from '#results/store';

/** The names by which ssh reaches the targets. A record holds them only inside its messages. */
export async function sshHostsOf(store: Store, sides: readonly Side[]): Promise<string[]> {
  const paths = new Set(
    sides.flatMap(({ records }) => records.map((one) => store.profilePath(one))),
  );
  const all = await Promise.all([...paths].map((path) => loadConfiguration(path, disk)));
  return all
    .flatMap(({ configuration }) => Object.values(configuration.targets ?? {}))
    .flatMap((settings) => connectionTo({ settings }).host ?? []);
}
