// The adapter for Vdbench profiles.
import { groupBy } from '#common/lists';
import { identifyDefinitions, treeBytes, treeShape } from '#common/plan';
import type { Named, Parameters, Run } from '#common/plan';
import { valueText } from '#common/plan/valueText';
import type { Metrics, Point } from '#common/record';
import { listed, sizeText } from '#common/words';
import type { DefinitionRef, ClientAdapter } from '../adapter';
import { commonSettingsText, without } from '../settings';
import { describe } from './describe';
import { hostWorkKey } from './placement';

const PLACES = ['lun', 'luns', 'size', 'anchor', 'host', 'target', 'ioengine'];
const TIMES = ['elapsed', 'warmup', 'interval', 'pause', 'maxdata'];

/** The shortest run that Vdbench accepts: a second to warm up, and a second to measure. */
const SMOKE_TIMES = { elapsed: 2, interval: 1, warmup: 0 };

export const vdbench: ClientAdapter = {
  fileKind: 'Vdbench profile',
  tool: 'vdbench',
  roles: { rd: 'run', wd: 'workload', fwd: 'workload', sd: 'storage', fsd: 'storage' },
  hasFragments: true,
  loadLoops: ['iorate', 'fwdrate', 'threads'],
  describe,
  comparable,
  smokeTest: (parameters) => ({ ...parameters, rd: { ...parameters.rd, ...SMOKE_TIMES } }),
  definitionTitle: (name, section = 'rd') => `${section}=${name}`,
  partSections: ({ fwds }) =>
    fwds?.length ? { workloads: 'fwd', storage: 'fsd' } : { workloads: 'wd', storage: 'sd' },
  findDefinitionMetrics,
  hostWorkKey,
  planStorage,
  planWorkloads,
  planRow: ({ kind, rd: name, parameters: { rd } }) => ({
    name: kind === 'format' ? `format=${valueText('format', rd.format)}` : name,
    rate: valueText('rate', rd.iorate ?? rd.fwdrate ?? 'max'),
  }),
};

function comparable(parameters: Parameters): Parameters {
  const { rd, wds, sds, fwds = [], fsds = [], targets = [], general } = parameters;
  const placeless = <T extends Named>(all: readonly T[]): T[] =>
    all.map((entry) => without(entry, PLACES));
  return {
    rd: without(rd, [...PLACES, ...TIMES]),
    wds: placeless(wds),
    sds: placeless(sds),
    fwds: placeless(fwds),
    fsds: placeless(fsds),
    targets: placeless(targets),
    general,
  };
}

/** A definition is found by its settings, so that it keeps its figures when it is renamed. */
function findDefinitionMetrics(
  point: Point,
  parameters: Parameters,
  { section, name }: DefinitionRef,
): Metrics | undefined {
  const [then, now] = [point.parameters, parameters].map((own) =>
    new Map(Object.entries(identifyDefinitions(own))).get(section),
  );
  if (!then || !now) return undefined;
  const alike = (identities: Map<string, string>): string[] =>
    [...identities].filter(([, identity]) => identity === now.get(name)).map(([other]) => other);
  const namesThen = alike(then);
  const nameThen = namesThen.includes(name) ? name : namesThen[alike(now).indexOf(name)];
  if (nameThen === undefined) return undefined;
  if (then.size === 1) return point.metrics;
  const parts = section.endsWith('wd') ? point.workloads : point.storage;
  return parts && Object.hasOwn(parts, nameThen) ? parts[nameThen] : undefined;
}

function planStorage(runs: readonly Run[]): string[] {
  const lines = runs.flatMap(({ parameters: { sds, fsds = [], targets = [] } }) => [
    ...sds.map(({ name, lun, size, openflags }) => {
      const flags = openflags.length > 0 ? valueText('openflags', openflags) : 'buffered';
      return `sd=${name}: ${lun}, ${size === undefined ? 'all of it' : sizeText(size)}, ${flags}`;
    }),
    ...[...fsds, ...targets].map((fsd) => {
      const limit = Number(fsd.totalsize) > 0 ? Number(fsd.totalsize) : Infinity;
      const bytes = Math.min(limit, treeBytes(treeShape(fsd)));
      return `fsd=${fsd.name}: ${fsd.anchor}, a tree of ${sizeText(bytes)}`;
    }),
  ]);
  return [...new Set(lines)];
}

function planWorkloads(runs: readonly Run[]): string[] {
  const all = runs.flatMap(({ parameters: { wds, fwds = [] } }): Named[] => [...wds, ...fwds]);
  const workloads = [...groupBy(all, ({ name }) => name)].map(([name, versions]) => {
    const targets = new Set(versions.flatMap(({ sds, fsds }) => sds ?? fsds ?? []).map(String));
    const keys = Object.keys(versions[0] ?? {}).filter((key) => !/^(name|f?sds)$/.test(key));
    return `${name} on ${listed([...targets], 'and', 3)}: ${commonSettingsText(versions, keys)}`;
  });
  const threads = new Set(runs.flatMap(({ parameters }) => parameters.sds.map((sd) => sd.threads)));
  if (threads.size === 0 || runs.some(({ loops }) => 'threads' in loops)) return workloads;
  const amounts = listed([...threads].map(String), 'or', 3);
  return [...workloads, `${amounts} ${amounts === '1' ? 'thread' : 'threads'} for each sd`];
}
