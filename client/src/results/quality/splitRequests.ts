import { compact } from '#common/numberText';
import type { DeviceSettings, Point } from '#common/record';
import { describePoint } from '#languages';
import { deviceTitle, kibText } from '../devices';
import type { QualityCheck } from './check';
import { findEvidenceObstacle, isOwnRun, listEvidence } from './deviceEvidence';
import type { DeviceEvidence } from './deviceEvidence';

/** Every disk splits a large transfer. Pieces from this size on cost little. */
const ORDINARY_KIB = 128;
/** The least that the hardware of an ordinary disk takes. */
const LEAST_HARDWARE_KIB = 64;
const LEAST_PIECES = { atLimit: 1.5, ofFile: 4 };

type FoundWarning = ReturnType<QualityCheck['findWarning']>;

export const splitRequests: QualityCheck = {
  code: 'split-requests',
  title: 'requests split',
  reason: 'requests were split before they reached the device',
  subject: 'request size',
  appliesTo: (point, record) => isOwnRun(point, record) && Boolean(point.metrics.mibPerSec),
  findObstacle: findEvidenceObstacle,
  findWarning: (point, record) =>
    listEvidence(point, record)
      .map((evidence) => findLowLimit(point, evidence) ?? findFragments(point, evidence))
      .find(Boolean),
};

/** RAID splits at its chunks by design, so a stacked device counts only where its own limit is low. */
function findLowLimit(point: Point, { devices, queues }: DeviceEvidence): FoundWarning {
  const transferKiB = meanTransferKiB(point);
  for (const device of devices.toReversed()) {
    const queue = queues.find(({ disk }) => disk === device.name);
    const { requestKiB = Infinity, mibPerSec, iops } = device;
    const isBusy = mibPerSec * devices.length * 10 > (point.metrics.mibPerSec ?? 0);
    if (!queue || !isLow(queue) || !isBusy) continue;
    const { disk, maxRequestKiB = 0, hardwareMaxRequestKiB = 0 } = queue;
    if (transferKiB <= maxRequestKiB || transferKiB / requestKiB < LEAST_PIECES.atLimit) continue;
    return {
      message: `The requests were split: transfers of ${kibText(transferKiB)} reached ${deviceTitle(device)} as ${compact(iops)} requests a second of ${kibText(requestKiB)}, because its max_sectors_kb is ${maxRequestKiB}.`,
      remedy:
        hardwareMaxRequestKiB > maxRequestKiB
          ? `Raise /sys/block/${disk}/queue/max_sectors_kb. The device accepts up to ${hardwareMaxRequestKiB}.`
          : 'The device does not accept larger requests. Use a transfer size within this limit.',
    };
  }
  return undefined;
}

function isLow({ maxRequestKiB = Infinity, hardwareMaxRequestKiB = 0 }: DeviceSettings): boolean {
  const wasLowered = maxRequestKiB < hardwareMaxRequestKiB;
  return maxRequestKiB < (wasLowered ? ORDINARY_KIB : LEAST_HARDWARE_KIB);
}

/** The same bytes in many more requests. A journal adds small writes, so only reads are compared. */
function findFragments(point: Point, evidence: DeviceEvidence): FoundWarning {
  const { total, asked, devices, isDirect, isRaw } = evidence;
  const { name, readIops = 0, readMibPerSec = 0 } = total;
  const isComparable = point.metrics.readPct === 100 && !describePoint(point).isFileSystem;
  if (!isDirect || isRaw || !isComparable || devices.some(({ members }) => members))
    return undefined;
  const [transferKiB, requestKiB] = [meanTransferKiB(point), (1024 * readMibPerSec) / readIops];
  const hasSameBytes = Math.abs(readMibPerSec / asked.mibPerSec - 1) < 0.25;
  const isSplit =
    requestKiB < LEAST_HARDWARE_KIB && transferKiB / requestKiB >= LEAST_PIECES.ofFile;
  if (!hasSameBytes || !isSplit) return undefined;
  return {
    message: `The requests were split: transfers of ${kibText(transferKiB)} reached ${name} as ${compact(readIops)} reads a second of ${kibText(requestKiB)}.`,
    remedy:
      'If filefrag shows that the file is fragmented, create the file again. If not, look for another program that makes small reads there.',
  };
}

/** In a file system run, only reads and writes move data. */
function meanTransferKiB({ metrics: { iops = 0, mibPerSec = 0 }, operations }: Point): number {
  const transfers = (operations?.['read']?.iops ?? 0) + (operations?.['write']?.iops ?? 0);
  return Number(((1024 * mibPerSec) / (transfers || iops)).toPrecision(4));
}
