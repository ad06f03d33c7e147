import { compact, throughputText } from '#common/numberText';
import type { DeviceMetrics, Point } from '#common/record';
import { describePoint } from '#languages';
import { addDevices, deviceTitle, ratesText } from '../devices';
import type { QualityCheck } from './check';
import { findEvidenceObstacle, isOwnRun, listEvidence } from './deviceEvidence';
import type { DeviceEvidence } from './deviceEvidence';

/** The other I/O must be this share of the run's own. */
const LEAST_SHARE = 0.5;
/** An idle system's journal and logs stay below these, also when they write all at once. */
const QUIET = { mibPerSec: 1, mib: 4, iops: 50, requests: 200 };
/** A file system that overwrites in place adds at most this much for its journal and block maps. */
const WRITE_FACTOR = 2;
const OVERWRITES_IN_PLACE = /^(ext[234]|xfs)$/;
const PAGE_KIB = 4;

export const otherLoad: QualityCheck = {
  code: 'other-load',
  title: 'other load',
  reason: 'something else used the device',
  subject: 'other load on the device',
  appliesTo: isOwnRun,
  findObstacle(point, record) {
    const all = listEvidence(point, record);
    if (all.some((evidence) => !canJudgeReads(evidence)))
      return "the kernel did not say how much of the buffered I/O was the run's own";
    if (all.some((evidence) => !canJudgeWrites(point, evidence)))
      return "the file system's own writes cannot be separated from those of other programs";
    return findEvidenceObstacle(point, record);
  },
  findWarning(point, record) {
    const [message] = listEvidence(point, record).flatMap(
      (evidence) => describeOtherLoad(point, evidence) ?? [],
    );
    const remedy =
      'Find the other user of the device with iotop or pidstat -d, or in /proc/mdstat. Stop it or wait until it ends, and run again.';
    return message === undefined ? undefined : { message, remedy };
  },
};

function describeOtherLoad(point: Point, evidence: DeviceEvidence): string | undefined {
  const { total, asked } = evidence;
  const comparison = (device: DeviceMetrics): string =>
    `Something else used the device: ${device.name} did ${ratesText(device)}, while this run asked for ${ratesText(asked)}.`;
  if (!canJudgeReads(evidence)) return undefined;
  for (const [device, withWrites] of listSuspects(point, evidence)) {
    const other = findOtherMibPerSec(point, evidence, device, withWrites);
    if (other !== undefined)
      return `${comparison(device)} At least ${throughputText(other)} came from something else.`;
  }
  const requests = findOtherIops(evidence);
  return requests === undefined
    ? undefined
    : `${comparison(total)} At least ${compact(requests)} IOPS came from something else.`;
}

/**
 * Another volume on the same disks shows only in their counters. But RAID reads and writes more than
 * it is given to write, and a cache device writes what is read.
 */
function listSuspects(point: Point, evidence: DeviceEvidence): [DeviceMetrics, boolean][] {
  const own: [DeviceMetrics, boolean] = [evidence.total, canJudgeWrites(point, evidence)];
  const disks = evidence.devices.filter(({ members }) => !members);
  if (!onlyReads(point) || disks.length === evidence.devices.length) return [own];
  return [own, [addDevices(disks.map(deviceTitle).join(', '), disks), disks.length === 1]];
}

function findOtherMibPerSec(
  point: Point,
  { load, asked, isDirect, isRaw }: DeviceEvidence,
  { iops, mibPerSec, readIops = 0, readMibPerSec: read = 0 }: DeviceMetrics,
  withWrites: boolean,
): number | undefined {
  const { seconds, ownReadMibPerSec, ownWriteMibPerSec, pendingMib = 0 } = load;
  const readShare = (point.metrics.readPct ?? 100) / 100;
  const isCharged = ownReadMibPerSec !== undefined;
  // Without the kernel's own count, either direction may have nearly all the bytes.
  const askedOf = (share: number): number =>
    isCharged ? share * asked.mibPerSec : Math.ceil(share) * asked.mibPerSec;
  const ownRead = Math.max(ownReadMibPerSec ?? 0, askedOf(readShare));
  const ownWritten = Math.max(ownWriteMibPerSec ?? 0, askedOf(1 - readShare));
  const pending = isRaw && isDirect ? 0 : pendingMib / seconds;
  const written = mibPerSec - read;
  const otherRead = Math.max(0, read - ownRead);
  const allowed = (isRaw ? 1 : WRITE_FACTOR) * ownWritten + pending;
  const otherWritten = withWrites ? Math.max(0, written - allowed) : 0;
  const other = otherRead + otherWritten;
  const requests =
    (otherRead && (readIops * otherRead) / read) +
    (otherWritten && ((iops - readIops) * otherWritten) / written);
  const isNoticeable =
    (other >= QUIET.mibPerSec && other * seconds >= QUIET.mib) || isManyRequests(requests, seconds);
  return isNoticeable && other > LEAST_SHARE * (ownRead + ownWritten) ? other : undefined;
}

/** Small requests beside the run's large ones add few bytes. Only a bare disk splits predictably. */
function findOtherIops(evidence: DeviceEvidence): number | undefined {
  const { total, asked, load, queues, devices, isDirect, isRaw } = evidence;
  if (!isDirect || !isRaw || devices.some(({ members }) => members)) return undefined;
  const largestKiB = Math.min(
    ...queues.map(({ maxRequestKiB = PAGE_KIB, maxSegments = 1 }) =>
      Math.min(maxRequestKiB, maxSegments * PAGE_KIB),
    ),
  );
  // A drive may also split a request at a boundary of its own.
  const most = 2 * asked.iops + (1024 * asked.mibPerSec) / largestKiB;
  const other = total.iops - most;
  return other > LEAST_SHARE * most && isManyRequests(other, load.seconds) ? other : undefined;
}

function isManyRequests(iops: number, seconds: number): boolean {
  return iops >= QUIET.iops && iops * seconds >= QUIET.requests;
}

function onlyReads(point: Point): boolean {
  return point.metrics.readPct === 100 && !describePoint(point).isFileSystem;
}

/** Read-ahead can be many times what was asked for. */
function canJudgeReads({ isDirect, load }: DeviceEvidence): boolean {
  return isDirect || load.ownReadMibPerSec !== undefined;
}

/** A sync, a new file or a copy on write makes the file system write many times as much. */
function canJudgeWrites(point: Point, { isRaw, storage }: DeviceEvidence): boolean {
  if (isRaw || onlyReads(point)) return true;
  const { isFileSystem, storage: described } = describePoint(point);
  const isInPlace = storage.every(
    ({ kind, mountType = '', mountOptions = '' }) =>
      kind === 'block' ||
      (OVERWRITES_IN_PLACE.test(mountType) && !/\b(data=journal|sync)\b/.test(mountOptions)),
  );
  return isInPlace && !isFileSystem && !described.some(({ syncsWrites }) => syncsWrites);
}
