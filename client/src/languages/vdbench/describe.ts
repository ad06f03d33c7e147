// Reads the rd, wd, sd, fwd and fsd settings of a point. The record's schema does not check that a
// list setting is a list, so each is flattened before use.
import { treeBytes, treeShape, type Parameters, type Plain } from '#common/plan';
import type {
  AccessPattern,
  PointDescription,
  RequestedRate,
  StorageDescription,
  WorkloadDescription,
} from '../description';

const DIRECT = ['o_direct', 'f_nocache'];
const SYNCHRONOUS = ['o_sync', 'o_dsync', 'o_rsync'];

export function describe(parameters: Parameters): PointDescription {
  const { rd, wds, sds, fsds = [], targets = [], general = {} } = parameters;
  const rate = parseRate(rd.iorate ?? rd.fwdrate);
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
    outstandingIos: sds.reduce((sum, sd) => sum + sd.threads, 0) || rd.threads,
    pattern: isFileSystem ? undefined : findPattern(parameters),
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
    ...wds.map(({ name, rdpct: readPct, skew: sharePct, iorate }) => ({
      name,
      readPct,
      sharePct,
      hasOwnRate: iorate !== undefined,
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
