import { median } from 'simple-statistics';
import { groupBy } from '#common/lists';
import { compact, latencyText } from '#common/numberText';
import type { Metrics, Point } from '#common/record';
import { listed } from '#common/words';
import { adapterForPoint } from '#languages';
import { CHANCE, countOperations, type QualityCheck } from './check';

const LEAST_RATE = 0.75;
const MOST_LATENCY = 2;

export const laggingHost: QualityCheck = {
  code: 'lagging-host',
  title: 'a host lags',
  reason: 'one host was slower than the others',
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
        const lag = others.length > 0 && describeLag(own, others);
        return lag ? [`${name} ${lag}`] : [];
      }),
    );
    if (signs.length === 0) return undefined;
    return {
      message: `A host was slower than the others with the same workload: ${listed(signs, 'and', 3)}.`,
      remedy:
        'Check its paths to the storage, its lun and its other load. Then run the test on that host alone.',
    };
  },
};

function groupHosts(point: Point): [string, Metrics][][] {
  const { hostWorkKey } = adapterForPoint(point);
  const hosts = Object.entries(point.hosts ?? {});
  return [...groupBy(hosts, ([name]) => hostWorkKey?.(point.parameters, name)).values()];
}

function describeLag(own: Metrics, others: readonly Metrics[]): string | undefined {
  const usual = (name: 'iops' | 'latencyMs'): number =>
    median(others.map((metrics) => metrics[name] ?? 0));
  const { iops = 0, latencyMs = 0 } = own;
  const byChance = CHANCE * Math.sqrt(2 / median(others.map(countOperations)));
  if (iops < Math.min(LEAST_RATE, 1 - byChance) * usual('iops')) {
    return `did ${compact(iops)} IOPS while the others did ${compact(usual('iops'))}`;
  }
  if (!(usual('latencyMs') > 0 && latencyMs > MOST_LATENCY * usual('latencyMs'))) return undefined;
  return `had a latency of ${latencyText(latencyMs)} while the others had ${latencyText(usual('latencyMs'))}`;
}
