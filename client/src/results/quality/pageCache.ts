import { sizeText } from '#common/words';
import { treeBytes, treeShapeOf, type Named } from '#common/plan';
import { latencyText } from '#common/numberText';
import { devicesOf } from '../devices';
import type { Point, RunRecord } from '#common/record';
import { isFileRun, type QualityCheck } from './check';

/** The fastest drives take about twice as long, and flash ten times. */
const FASTER_THAN_ANY_DISK_MS = 0.005;
/** With buffered I/O, a mean below this needs many hits. */
const FASTER_THAN_FLASH_MS = 0.02;

const UNCACHED = ['o_direct', 'f_nocache'];
const SYNCHRONOUS = ['o_sync', 'o_dsync', 'o_rsync'];

export const pageCache: QualityCheck = {
  code: 'page-cache',
  title: 'probably a cache',
  subject: 'caching',
  appliesTo: ({ metrics }) => Boolean(metrics.mibPerSec),
  findObstacle(point, record) {
    const storage = storageOf(point);
    if (storage.length === 0) return 'it is unknown whether the I/O was direct';
    const cached = storage.filter((entry) => isCached(entry, point));
    if (cached.length === 0) return undefined;
    const isKnown =
      record.environment.memory && cached.every((entry) => bytesOf(entry, record) > 0);
    return isKnown ? undefined : 'the size of the buffered data or of the memory is unknown';
  },
  findWarning(point, record) {
    if (!point.metrics.mibPerSec) return undefined;
    const cached = storageOf(point).filter((entry) => isCached(entry, point));
    const inMemory = memoryFileSystem(point, record);
    const signs = [inMemory, fitsInMemory(cached, record), tooFast(point, cached.length > 0)];
    if (!signs.some(Boolean)) return undefined;
    const isDirect = cached.length === 0 && storageOf(point).length > 0;
    const remedy = isDirect
      ? 'Use a lun on a real disk, and far more data than any cache below it holds.'
      : 'Add openflags=o_direct, or use several times as much data as the target has memory.';
    return {
      message: `Probably measured a cache: ${signs.filter(Boolean).join(', and ')}.`,
      remedy: inMemory ? 'Put the data on the disk that is to be measured.' : remedy,
    };
  },
};

function storageOf({ parameters: { sds, fsds = [] } }: Point): Named[] {
  return [...sds, ...fsds];
}

function isCached(storage: Named, { parameters: { fwds = [] }, metrics }: Point): boolean {
  const users = fwds.filter(({ fsds }) => [fsds].flat().includes(storage.name));
  return (users.length > 0 ? users : [storage]).some(({ openflags = storage.openflags }) => {
    const has = (flags: readonly string[]): boolean =>
      [openflags].flat().some((flag) => flags.includes(String(flag)));
    return !has(UNCACHED) && !(has(SYNCHRONOUS) && !metrics.readPct);
  });
}

function memoryFileSystem(point: Point, record: RunRecord): string | undefined {
  const paths = storageOf(point).map(pathOf);
  const device = devicesOf(record).find(
    ({ name, fileSystemType = '' }) => paths.includes(name) && /^(tmp|ram)fs$/.test(fileSystemType),
  );
  return device && `${device.name} is on ${device.fileSystemType}, which is memory`;
}

function fitsInMemory(cached: readonly Named[], record: RunRecord): string | undefined {
  const { memory } = record.environment;
  const sizes = new Map(cached.map((entry) => [pathOf(entry), bytesOf(entry, record)]));
  const bytes = [...sizes.values()].reduce((sum, size) => sum + size, 0);
  if (memory === undefined || !(bytes > 0 && bytes < memory)) return undefined;
  return `the ${sizeText(bytes)} of buffered data fit in ${sizeText(memory)} of memory`;
}

function tooFast(point: Point, isBuffered: boolean): string | undefined {
  const { latencyMs, readLatencyMs, writeLatencyMs } = point.metrics;
  // The time of a write that is followed by a sync is counted with the sync.
  if (point.operations?.['sync'] && !point.metrics.readPct) return undefined;
  const limit = isBuffered ? FASTER_THAN_FLASH_MS : FASTER_THAN_ANY_DISK_MS;
  const times = [
    ['a read', readLatencyMs],
    ['a write', writeLatencyMs],
    ['an I/O', isFileRun(point) ? undefined : latencyMs],
  ] as const;
  const [what, ms = 0] = times.find(([, time = Infinity]) => time < limit) ?? [];
  const time = ms > 0 ? latencyText(ms) : 'under 1 µs';
  return what && `${what} took ${time} on average, which is less than a disk needs`;
}

function pathOf({ lun, anchor }: Named): string {
  return String(lun ?? anchor);
}

/** NaN where it is not known. */
function bytesOf(storage: Named, record: RunRecord): number {
  const { size, anchor, totalsize } = storage;
  if (anchor === undefined) {
    return Number(size ?? devicesOf(record).find(({ name }) => name === pathOf(storage))?.size);
  }
  const limit = Number(totalsize);
  return limit > 0 ? limit : treeBytes(treeShapeOf(storage));
}
