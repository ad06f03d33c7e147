// Which host runs each wd on each sd, and with how many threads, by Vdbench's rules.
import { groupBy } from '#common/lists';
import type { Named, Parameters, SdParameters, WdParameters } from '#common/plan';
import { Placement } from './placement';

/** Its `sd` has the lun and the threads of this host. */
export interface Assignment {
  readonly wd: WdParameters;
  readonly sd: SdParameters;
  readonly hd: string;
}

export function assignHosts(parameters: Parameters, placement: Placement): Assignment[] {
  return assignThreads(listAssignments(parameters, placement), placement);
}

export function hostWorkKey(parameters: Parameters, host: string): string {
  const { sds, wds, fsds = [], fwds = [] } = parameters;
  // The hosts of an sd share its threads, so 8 on three hosts are 3, 3 and 2.
  const plan = { places: [], definitions: [] };
  const threads = assignHosts(parameters, new Placement({ plan, runs: [{ parameters }] }))
    .filter(({ hd }) => hd === host)
    .map(({ sd }) => sd.threads);
  const isHere = (entry: Named): boolean =>
    entry.host === undefined || [entry.host].flat().includes(host);
  const workloads: readonly Named[] = [...wds, ...fwds];
  const storage: readonly Named[] = [...sds, ...fsds];
  const tasks = workloads.filter(isHere).flatMap((workload) => {
    const { name: _name, host: _host, sds: raw, fsds: trees, ...settings } = workload;
    return storage
      .filter((entry) => isHere(entry) && [raw ?? trees].flat().includes(entry.name))
      .map((entry) => JSON.stringify([settings, entry.threads]));
  });
  return [...tasks.toSorted(), ...threads.toSorted((a, b) => a - b)].join();
}

/** Two hosts would each visit the same blocks, so only the first runs a sequential workload. */
function listAssignments({ wds, sds }: Parameters, placement: Placement): Assignment[] {
  return sds.flatMap((sd) => {
    const luns = placement.lunsOf(sd);
    return wds
      .filter((wd) => wd.sds.includes(sd.name))
      .flatMap((wd) => {
        const hds = placement.hostsOf(wd).filter((hd) => luns.has(hd));
        return hds.slice(0, wd.seekpct > 0 ? hds.length : 1).map((hd) => ({ wd, sd, hd }));
      });
  });
}

/** The threads go round the hosts, on from one sd to the next. A host without one does nothing. */
function assignThreads(pairs: readonly Assignment[], placement: Placement): Assignment[] {
  const bySd = [...groupBy(pairs, ({ sd }) => sd)];
  let turn = 0;
  return bySd
    .toSorted(([a], [b]) => (a.name < b.name ? -1 : 1))
    .flatMap(([sd, users]) => {
      const hds = placement.hds.filter(({ name }) => users.some(({ hd }) => hd === name));
      const first = turn;
      turn += sd.threads;
      return users.flatMap((pair) => {
        const position = hds.findIndex(({ name }) => name === pair.hd);
        const waits = (position - (first % hds.length) + hds.length) % hds.length;
        const threads = Math.ceil((sd.threads - waits) / hds.length);
        const lun = placement.lunsOf(sd).get(pair.hd) ?? sd.lun;
        return threads > 0 ? { ...pair, sd: { ...sd, lun, threads } } : [];
      });
    });
}
