// The adapter for Vdbench profiles.
import { groupBy, sumBy } from '#common/lists';
import { identifyDefinitions, treeBytes, treeShape } from '#common/plan';
import type { Named, Parameters, Plan, Run, Plain } from '#common/plan';
import { valueText } from '#common/plan/valueText';
import type { Metrics, Point } from '#common/record';
import { listed, sizeText } from '#common/words';
import type { DefinitionRef, ClientAdapter, MessageTerms } from '../adapter';
import type {
  AccessPattern,
  PointDescription,
  RequestedRate,
  StorageDescription,
  WorkloadDescription,
} from '../description';
import { commonSettingsText, without } from '../settings';
import { hostWorkKey, Placement } from './placement';

const PLACES = ['lun', 'luns', 'size', 'anchor', 'host', 'target', 'ioengine'];
const TIMES = ['elapsed', 'warmup', 'interval', 'pause', 'maxdata'];

/** The shortest run that Vdbench accepts: a second to warm up, and a second to measure. */
const SMOKE_TIMES = { elapsed: 2, interval: 1, warmup: 0 };

export const VDBENCH_TERMS: MessageTerms = {
  directIo: 'openflags=o_direct',
  depth: 'threads=',
  warmup: 'warmup=',
  duration: 'elapsed=',
  run: 'rd',
  storage: 'lun',
  idleHint: ', and at jvms= for Vdbench',
};

/** The settings that a pattern, a rate and a way of access tell, or that do not shape the I/O. */
const PLAIN = new Set([
  ...PLACES,
  ...TIMES,
  ...'name sds rdpct seekpct xfersize threads openflags iorate distribution'.split(' '),
]);

export const vdbench: ClientAdapter = {
  fileKind: 'Vdbench profile',
  tool: 'vdbench',
  roles: { rd: 'run', wd: 'workload', fwd: 'workload', sd: 'storage', fsd: 'storage' },
  hasFragments: true,
  loadLoops: ['iorate', 'fwdrate', 'threads'],
  describe,
  comparable,
  smokeTest: (parameters) => ({ ...parameters, rd: { ...parameters.rd, ...SMOKE_TIMES } }),
  trial,
  definitionTitle: (name, section = 'rd') => `${section}=${name}`,
  partSections: ({ fwds }) =>
    fwds?.length ? { workloads: 'fwd', storage: 'fsd' } : { workloads: 'wd', storage: 'sd' },
  findDefinitionMetrics,
  hostWorkKey,
  planStorage,
  planPaths,
  planWorkloads,
  planRow: ({ kind, rd: name, parameters: { rd } }) => ({
    name: kind === 'format' ? `format=${valueText('format', rd.format)}` : name,
    rate: valueText('rate', rd.iorate ?? rd.fwdrate ?? 'max'),
  }),
};

const DIRECT = ['o_direct', 'f_nocache'];
const SYNCHRONOUS = ['o_sync', 'o_dsync', 'o_rsync'];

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

/** `elapsed` is a whole number of intervals, and at least two. */
function trial(parameters: Parameters, rate: number | undefined, seconds: number): Parameters {
  const { elapsed: whole = seconds, interval, fwdrate } = parameters.rd;
  const elapsed = Math.min(whole, interval * Math.max(2, Math.ceil(seconds / interval)));
  const key = fwdrate === undefined ? 'iorate' : 'fwdrate';
  const rd = { ...without(parameters.rd, ['search']), elapsed, [key]: rate ?? 'max' };
  return { ...parameters, rd };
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

function planPaths(plan: Plan): (storage: string, path: string) => string {
  const placed = new Placement({ plan, runs: plan.runs }).listHostPaths(plan.runs);
  const byPath = groupBy(placed, ({ storage, path }) => `${storage} ${path}`);
  return (storage, path) => {
    const hosts = byPath.get(`${storage} ${path}`)?.map(({ hd }) => hd);
    return hosts ? `${path} on ${hosts.length === 1 ? 'host' : 'hosts'} ${listed(hosts)}` : path;
  };
}

function planStorage(plan: Plan): string[] {
  const withHosts = planPaths(plan);
  const lines = plan.runs.flatMap(({ parameters: { sds, fsds = [], targets = [] } }) => [
    ...sds.flatMap(({ name, lun, luns = [lun], size, openflags }) => {
      const flags = openflags.length > 0 ? valueText('openflags', openflags) : 'buffered';
      const extent = size === undefined ? 'all of it' : sizeText(size);
      return luns.map((path) => `sd=${name}: ${withHosts(name, path)}, ${extent}, ${flags}`);
    }),
    ...[...fsds, ...targets].map((fsd) => {
      const limit = Number(fsd.totalsize) > 0 ? Number(fsd.totalsize) : Infinity;
      const bytes = Math.min(limit, treeBytes(treeShape(fsd)));
      return `fsd=${fsd.name}: ${withHosts(fsd.name, fsd.anchor)}, a tree of ${sizeText(bytes)}`;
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

/** The record's schema does not check that a list setting is a list, so each is flattened here. */
export function describe(parameters: Parameters): PointDescription {
  const { rd, wds, sds, fsds = [], targets = [], general = {} } = parameters;
  // A search finds its rate, and asks for none.
  const rate = rd.search === undefined ? parseRate(rd.iorate ?? rd.fwdrate) : undefined;
  const isFileSystem = rd.fwdrate !== undefined;
  const luns = sds.flatMap((sd) => sd.luns ?? sd.lun);
  const anchors = [...fsds, ...targets].map(({ anchor }) => anchor);
  return {
    rate,
    rateUnit: isFileSystem ? 'ops/s' : 'IOPS',
    mainFigure: 'iops',
    isFileSystem,
    workloads: describeWorkloads(parameters),
    storage: describeStorage(parameters),
    paths: [...luns, ...anchors],
    outstandingIos: sumBy(sds, (sd) => sd.threads) || rd.threads,
    pattern: isFileSystem ? undefined : findPattern(parameters),
    isPatternComplete: [rd, general, ...wds, ...sds].every((settings) =>
      Object.entries(settings).every(([key, value]) => value === undefined || PLAIN.has(key)),
    ),
    // Without `warmup=`, the first interval is the warm-up.
    measuredSec: rd.elapsed && rd.elapsed - (rd.warmup > 0 ? 0 : rd.interval),
    warmupIntervals: Math.max(1, Math.round(rd.warmup / rd.interval)),
    mayEndEarly: rd.maxdata !== undefined || wds.some(({ seekpct }) => seekpct < 0),
    stopAboveMs: rate?.kind === 'relative' && rate.of === 'curve' ? rd.stopcurve : undefined,
    validates: general.validate !== undefined || general.journal !== undefined,
    needsPrevious: rate?.kind === 'relative',
    // An importer that lacks the profile puts the run's name among the settings.
    lacksProfile: rd.run !== undefined,
  };
}

function parseRate(rate: Plain | undefined): RequestedRate | undefined {
  if (rate === undefined) return undefined;
  if (typeof rate === 'number') return { kind: 'fixed', perSecond: rate };
  if (typeof rate === 'object') return { kind: 'varying', steps: rate };
  if (rate === 'max' || rate === 'curve') return { kind: 'max', isCurveTop: rate === 'curve' };
  const [, percent, ofCurve] = /^([\d.]+)%( of curve)?$/.exec(String(rate)) ?? [];
  if (percent === undefined) return { kind: 'limited' };
  return { kind: 'relative', percent: Number(percent), of: ofCurve ? 'curve' : 'previous' };
}

function describeWorkloads({ rd, wds, fwds = [] }: Parameters): WorkloadDescription[] {
  const all = [
    ...wds.map(({ name, rdpct: readPct, skew: sharePct, iorate, xfersize }) => ({
      name,
      readPct,
      sharePct,
      hasOwnRate: iorate !== undefined,
      transferBytes: typeof xfersize === 'number' ? xfersize : undefined,
    })),
    ...fwds.map(({ name, rdpct: readPct, skew: sharePct, operations }) => ({
      name,
      readPct,
      sharePct,
      operations: readPct === undefined ? [operations].flat() : ['read', 'write'],
    })),
  ];
  // Without the profile, an import has only the read percentage that Vdbench lists for the run.
  return all.length > 0 ? all : [{ name: '', readPct: rd.rdpct }];
}

function describeStorage({ sds, fsds = [], fwds = [] }: Parameters): StorageDescription[] {
  const devices = sds.map(({ lun, size, openflags }) => ({
    path: lun,
    bytes: size,
    access: classifyAccess([openflags]),
    ...([openflags].flat().some((flag) => SYNCHRONOUS.includes(flag)) && {
      syncsWrites: true as const,
    }),
  }));
  const trees = fsds.map((fsd) => {
    const { name, anchor, totalsize = 0, openflags: inherited } = fsd;
    const users = fwds.filter((fwd) => [fwd.fsds].flat().includes(name));
    const flags = users.map(({ openflags = inherited }) => openflags);
    return {
      path: anchor,
      bytes: totalsize > 0 ? totalsize : treeBytes(treeShape(fsd)),
      access: classifyAccess(flags.length > 0 ? flags : [inherited]),
    };
  });
  return [...devices, ...trees];
}

/** Takes the `openflags` of each workload that opens the storage. */
function classifyAccess(all: readonly (readonly string[])[]): StorageDescription['access'] {
  const allHave = (wanted: readonly string[]): boolean =>
    all.every((flags) => [flags].flat().some((flag) => wanted.includes(flag)));
  if (allHave(DIRECT)) return 'direct';
  return allHave([...DIRECT, ...SYNCHRONOUS]) ? 'sync' : 'buffered';
}

/** A flatfile tells this much, and an import without its profile has it among the rd's settings. */
function findPattern({ rd, wds, sds }: Parameters): AccessPattern | undefined {
  const [{ xfersize: transferBytes, rdpct: readPct, seekpct: randomPct } = rd] = wds;
  const [queueDepth = rd.threads, ...otherDepths] = new Set(sds.map((sd) => sd.threads));
  if (wds.length > 1 || otherDepths.length > 0) return undefined;
  if (transferBytes === undefined || readPct === undefined) return undefined;
  if (typeof randomPct !== 'number' || queueDepth === undefined) return undefined;
  return { transferBytes, readPct, randomPct, queueDepth };
}
