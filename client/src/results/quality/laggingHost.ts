import { median } from 'simple-statistics';
import { groupedBy } from '#common/lists';
import { listed } from '#common/words';
import type { Named } from '#common/plan';
import { compact, latencyText } from '#common/numberText';
import { spreadOverHosts } from '#run/engines/fio/hosts/spread';
import { Placement } from '#languages/vdbench/placement';
import type { Metrics, Point } from '#common/record';
import { operationsIn, type QualityCheck } from './check';

const LEAST_RATE = 0.75;
const MOST_LATENCY = 2;
/** Random arrivals alone move a count by up to so many deviations. */
const CHANCE = 4;

export const laggingHost: QualityCheck = {
  code: 'lagging-host',
  title: 'a host lags',
  subject: 'host balance',
  appliesTo: ({ hosts = {} }) => Object.keys(hosts).length > 1,
  findObstacle: (point) =>
    groupHosts(point).some(({ length }) => length > 1)
      ? undefined
      : 'no two hosts had the same work',
  findWarning(point) {
    const signs = groupHosts(point).flatMap((team) =>
      team.flatMap(([name, own]) => {
        const others = team.filter(([other]) => other !== name).map(([, metrics]) => metrics);
        const lag = others.length > 0 && lagOf(own, others);
        return lag ? [`${name} ${lag}`] : [];
      }),
    );
    if (signs.length === 0) return undefined;
    return {
      message: `A host lags behind those with the same work: ${listed(signs, 'and', 3)}.`,
      remedy: 'Look at its paths to the storage, its lun and its other load, and run it alone.',
    };
  },
};

function groupHosts(point: Point): [string, Metrics][][] {
  const hosts = Object.entries(point.hosts ?? {});
  return [...groupedBy(hosts, ([name]) => workOf(name, point)).values()];
}

function lagOf(own: Metrics, others: readonly Metrics[]): string | undefined {
  const usual = (name: 'iops' | 'latencyMs'): number =>
    median(others.map((metrics) => metrics[name] ?? 0));
  const { iops = 0, latencyMs = 0 } = own;
  const byChance = CHANCE * Math.sqrt(2 / median(others.map(operationsIn)));
  if (iops < Math.min(LEAST_RATE, 1 - byChance) * usual('iops')) {
    return `did ${compact(iops)} IOPS against their ${compact(usual('iops'))}`;
  }
  if (!(usual('latencyMs') > 0 && latencyMs > MOST_LATENCY * usual('latencyMs'))) return undefined;
  return `took ${latencyText(latencyMs)} against their ${latencyText(usual('latencyMs'))}`;
}

/** Equal for hosts that were given the same to do. */
function workOf(host: string, { parameters }: Point): string {
  const { sds, wds, fsds = [], fwds = [] } = parameters;
  // The hosts of an sd share its threads, so 8 on three hosts are 3, 3 and 2.
  const plan = { places: [], definitions: [] };
  const spread = spreadOverHosts({ parameters }, new Placement({ plan, runs: [{ parameters }] }));
  const threads = spread.get(host)?.map((stream) => stream.threads) ?? [];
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
