// How Vdbench spreads a raw run over its hosts. The threads of an sd and the rate of a run are
// totals, which the hosts share.
import { groupBy } from '#common/lists';
import type { Run } from '#common/plan';
import { listed } from '#common/words';
import { assignHosts, type Placement } from '#languages/vdbench/placement';
import { allocateThreads, workloadShare, type FioStream } from '../streams';

/** Its `sd` has the lun and the threads of this host. */
export interface HostStream extends FioStream {
  readonly hd: string;
}

/** The streams of each host that gets work, by hd, in the order of that host's job file. */
export function spreadOverHosts(
  run: Pick<Run, 'parameters'>,
  placement: Placement,
): Map<string, HostStream[]> {
  const pairs = assignHosts(run.parameters, placement);
  const pairsByWd = groupBy(pairs, ({ wd }) => wd);
  const streams = [...groupBy(pairs, ({ hd, sd }) => `${hd} ${sd.name}`).values()].flatMap(
    (sdPairs) => {
      const shares = sdPairs.map(
        ({ wd }) => workloadShare(wd, run.parameters.wds) / (pairsByWd.get(wd)?.length ?? 1),
      );
      const threads = allocateThreads(
        Math.max(sdPairs[0]?.sd.threads ?? 0, sdPairs.length),
        shares,
      );
      return sdPairs.map((pair, at) => ({
        ...pair,
        share: shares[at] ?? 0,
        threads: threads[at] ?? 0,
      }));
    },
  );
  const byHd = groupBy(streams, ({ hd }) => hd);
  return new Map(
    placement.hds.flatMap(({ name }) => {
      const own = byHd.get(name);
      return own ? [[name, own] as const] : [];
    }),
  );
}

/** Notes for the user on idle hosts, and on where fio cannot spread the work as Vdbench does. */
export function listSpreadApproximations(run: Run, placement: Placement): string[] {
  const spread = spreadOverHosts(run, placement);
  const idle = [...new Set(placement.listHostPaths([run]).map(({ hd }) => hd))].filter(
    (hd) => !spread.has(hd),
  );
  const bySd = groupBy([...spread.values()].flat(), ({ hd, sd }) => `${hd} ${sd.name}`);
  const shortOfThreads = [...bySd.values()].find(
    (sdPairs) => sdPairs.length > (sdPairs[0]?.sd.threads ?? 0),
  );
  const isSkewed = run.parameters.wds.some(({ skew }) => skew !== undefined);
  const remarks = [
    idle.length > 0 &&
      `In ${run.definition}, no work goes to ${listed(idle)}. As in Vdbench, the hosts of an sd share its threads, and only the first of them runs a sequential workload.`,
    shortOfThreads !== undefined &&
      `fio needs a thread for each workload on each host, so ${shortOfThreads[0]?.sd.name} gets more than threads= says.`,
    isSkewed &&
      spread.size > 1 &&
      /^(max|curve)$/.test(String(run.parameters.rd.iorate)) &&
      'At full speed, fio keeps to skew= on each host, and not between hosts.',
  ];
  return remarks.filter((text) => text !== false);
}
