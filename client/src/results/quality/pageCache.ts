import { filterOrAll } from '#common/lists';
import { latencyText, percentText } from '#common/numberText';
import type { Point, QualityWarning, RunRecord } from '#common/record';
import { sizeText } from '#common/words';
import { describePoint, termsFor } from '#languages';
import type { StorageDescription } from '#languages/description';
import { listDevices } from '../devices';
import type { QualityCheck } from './check';
import { listEvidence, servedShare } from './deviceEvidence';
import { notFromDevice } from './notFromDevice';

/** The fastest drives take about twice as long, and flash ten times. */
const FASTER_THAN_ANY_DISK_MS = 0.005;
/** With buffered I/O, a mean below this needs many hits. */
const FASTER_THAN_FLASH_MS = 0.02;

/** A device that moved this share of the buffered bytes has disproved the signs of a page cache. */
const NEARLY_ALL = 0.9;

/** An engine gives this warning where it had to leave out the direct I/O that a point asks for. */
export const THROUGH_THE_CACHE = 'through-the-cache';

export const pageCache: QualityCheck = {
  code: 'page-cache',
  title: 'probably a cache',
  reason: 'a cache probably served the I/O',
  subject: 'caching',
  appliesTo: ({ metrics, verdicts }) =>
    Boolean(metrics.mibPerSec) && verdicts.every(({ code }) => code !== THROUGH_THE_CACHE),
  findObstacle(point, record) {
    if (describePoint(point).storage.length === 0)
      return 'it is unknown whether the I/O was direct';
    const cached = listCached(point);
    if (cached.length === 0 || isCacheMeasured(point, record)) return undefined;
    const isKnown =
      record.environment.memory && cached.every((entry) => workingSetBytes(entry, record) > 0);
    return isKnown ? undefined : 'the size of the buffered data or of the memory is unknown';
  },
  findWarning(point, record) {
    const cached = listCached(point);
    const inMemory = memoryFileSystem(point, record);
    const share = cached.length > 0 ? servedShare(listEvidence(point, record)) : NaN;
    if (share >= NEARLY_ALL) return undefined;
    const guesses = [inMemory, fitsInMemory(cached, record), tooFast(point, cached.length > 0)];
    const isMeasured = cached.length > 0 && notFromDevice.findWarning(point, record);
    if (!isMeasured && !guesses.some(Boolean)) return undefined;
    const signs =
      share >= 0
        ? [`the device transferred only ${percentText(100 * share)} of the bytes`]
        : guesses;
    const isDirect = cached.length === 0 && describePoint(point).storage.length > 0;
    const remedy = isDirect
      ? `Use a ${termsFor(point).storage} on a real disk, and far more data than any cache below it holds.`
      : `Add ${termsFor(point).directIo}, or use several times as much data as the target has memory.`;
    return {
      message: `This probably measured a cache: ${signs.filter(Boolean).join(', and ')}.`,
      remedy: inMemory ? 'Put the data on the disk that is to be measured.' : remedy,
    };
  },
};

/** The device's counters have settled what could only be guessed before the run. */
export function isCacheMeasured(point: Point, record: RunRecord): boolean {
  return servedShare(listEvidence(point, record)) >= 0;
}

/** Figures of a cache say nothing of the storage, so they count only where there are no others. */
export function withoutCached<T>(
  all: readonly T[],
  warningsOf: (entry: T) => readonly QualityWarning[],
): readonly T[] {
  const codes = new Set([pageCache.code, notFromDevice.code, THROUGH_THE_CACHE]);
  return filterOrAll(all, (one) => warningsOf(one).every(({ code }) => !codes.has(code)));
}

/** With synchronous I/O, only reads can be served from the cache. */
function listCached(point: Point): StorageDescription[] {
  return describePoint(point).storage.filter(
    ({ access }) => access === 'buffered' || (access === 'sync' && point.metrics.readPct),
  );
}

function memoryFileSystem(point: Point, record: RunRecord): string | undefined {
  const paths = describePoint(point).storage.map(({ path }) => path);
  const device = listDevices(record).find(
    ({ name, fileSystemType = '' }) => paths.includes(name) && /^(tmp|ram)fs$/.test(fileSystemType),
  );
  return device && `${device.name} is on ${device.fileSystemType}, which is memory`;
}

function fitsInMemory(
  cached: readonly StorageDescription[],
  record: RunRecord,
): string | undefined {
  const { memory } = record.environment;
  const sizes = new Map(cached.map((entry) => [entry.path, workingSetBytes(entry, record)]));
  const bytes = [...sizes.values()].reduce((sum, size) => sum + size, 0);
  if (memory === undefined || !(bytes > 0 && bytes < memory)) return undefined;
  return `the ${sizeText(bytes)} of buffered data fit in ${sizeText(memory)} of memory`;
}

function tooFast(point: Point, isBuffered: boolean): string | undefined {
  const { latencyMs, readLatencyMs, writeLatencyMs } = point.metrics;
  if (describePoint(point).trims) return undefined;
  // The time of a write that is followed by a sync is counted with the sync.
  if (point.operations?.['sync'] && !point.metrics.readPct) return undefined;
  const limit = isBuffered ? FASTER_THAN_FLASH_MS : FASTER_THAN_ANY_DISK_MS;
  const times = [
    ['a read', readLatencyMs],
    ['a write', writeLatencyMs],
    ['an I/O', describePoint(point).isFileSystem ? undefined : latencyMs],
  ] as const;
  const [what, ms = 0] = times.find(([, time = Infinity]) => time < limit) ?? [];
  const time = ms > 0 ? latencyText(ms) : 'under 1 µs';
  return what && `${what} took ${time} on average, which is less than a disk needs`;
}

/** NaN where it is not known. */
function workingSetBytes({ path, bytes }: StorageDescription, record: RunRecord): number {
  return bytes ?? listDevices(record).find(({ name }) => name === path)?.size ?? NaN;
}
