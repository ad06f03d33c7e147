// What the devices under a point did, and how they were set, in words.
import { compact, percentText, throughputText } from '#common/numberText';
import type { Point, RunRecord } from '#common/record';
import type { Table } from '#common/table';
import { counted, listed } from '#common/words';
import { describePoint, pointTitle } from '#languages';
import { addDevices, deviceTitle, explainNoDevice, healthText, kibText } from '#results/devices';
import { listCounted, listQueues, listStorage, QUEUE_SETTINGS } from '#results/devices';

const MOST_NAMES = 3;

/** Samples that cover less of a point than this may not agree with the engine's figures. */
const LEAST_SAMPLED_SHARE = 0.8;

export const DEVICE_FIGURES = [
  { key: 'iops', title: 'IOPS', text: compact },
  { key: 'mibPerSec', title: 'Throughput', text: throughputText },
  { key: 'requestKiB', title: 'Request size', text: (kib: number) => kibText(kib) ?? '' },
  { key: 'queueDepth', title: 'Queue depth', text: compact },
  { key: 'mergedPct', title: 'Merged', text: percentText },
  { key: 'utilPct', title: 'Busy', text: percentText },
] as const;

/** "Device sdb: 1,250 IOPS · 4.88 MiB/s · 4 KiB requests · queue 7.9 · 99% busy". */
export function deviceSentence(
  { point, record }: { readonly point: Point; readonly record: RunRecord },
  where = '',
  whereUnchecked = '',
): string | undefined {
  const devices = listCounted(point);
  if (devices.length === 0) {
    const reason = explainNoDevice(record, describePoint(point).paths);
    return reason && `The device was not checked${whereUnchecked}, because ${reason}.`;
  }
  const { iops, mibPerSec, requestKiB, queueDepth, utilPct } = addDevices('', devices);
  const subject =
    devices.length > MOST_NAMES
      ? counted(devices.length, 'device')
      : `${devices.length > 1 ? 'Devices' : 'Device'} ${listed(devices.map(deviceTitle))}`;
  const figures = [
    `${compact(iops)} IOPS`,
    throughputText(mibPerSec),
    `${kibText(requestKiB)} requests`,
    `queue ${compact(queueDepth)}`,
    `${devices.length > 1 ? 'up to ' : ''}${percentText(utilPct)} busy`,
  ];
  return `${subject}${where}: ${iops > 0 ? figures.join(' · ') : 'no I/O'}${samplingNote(point)}`;
}

/** The counters cover only the time from the first to the last sample within the point. */
function samplingNote({ machines = [], metrics: { elapsedSec = 0 } }: Point): string {
  const sampledSec = Math.min(...machines.map(({ seconds }) => seconds));
  if (sampledSec >= LEAST_SAMPLED_SHARE * elapsedSec) return '';
  return ` (sampled for only ${sampledSec.toFixed(1)} s of the point's ${elapsedSec.toFixed(1)} s)`;
}

/** A line for each point, but a reason for having no figures only once. */
export function listDeviceLines(points: readonly Point[], record: RunRecord): string[] {
  const unchecked = points.filter((point) => listCounted(point).length === 0);
  const names =
    unchecked.length > MOST_NAMES
      ? [counted(unchecked.length, 'point')]
      : [...new Set(unchecked.map(pointTitle))];
  const whereUnchecked = unchecked.length < points.length ? ` in ${listed(names)}` : '';
  const lines = points.flatMap((point) => {
    const where = points.length > 1 ? ` in ${pointTitle(point)}` : '';
    return deviceSentence({ point, record }, where, whereUnchecked) ?? [];
  });
  return [...new Set(lines)];
}

/** In place of a line for each point. Absent unless there are several, and all have device counters. */
export function buildDeviceSummary(points: readonly Point[]): Table | undefined {
  if (points.length < 2 || points.some((point) => listCounted(point).length === 0))
    return undefined;
  const figures = DEVICE_FIGURES.filter(({ key }) => key !== 'mergedPct');
  const rows = points.map((point) => {
    const devices = listCounted(point);
    const total = addDevices('', devices);
    const names =
      devices.length > MOST_NAMES
        ? counted(devices.length, 'device')
        : devices.map(deviceTitle).join(', ');
    const cells = figures.map(({ key, text }) => text(total[key] ?? 0));
    return [pointTitle(point), names + samplingNote(point), ...cells];
  });
  return {
    header: ['Point', 'Device', ...figures.map(({ title }) => title)],
    rows,
    firstFigure: 2,
  };
}

export function listSettingsLines(record: RunRecord): string[] {
  return listStorage(record).flatMap((entry) => {
    const { name, host, mountType, mountOptions = '' } = entry;
    const queues = listQueues(entry).map((queue) => {
      const settings = Object.entries(QUEUE_SETTINGS).flatMap(([title, read]) =>
        read(queue) === undefined ? [] : `${title.replace(/ \(.*/, '')} ${read(queue)}`,
      );
      return `${deviceTitle({ name: queue.disk, host })}: ${settings.join(', ')}`;
    });
    const mount = `${deviceTitle({ name, host })}: ${mountType}, mounted with ${mountOptions}`;
    return [...(mountType === undefined ? [] : [mount]), ...queues];
  });
}

export function listHealthLines(record: RunRecord): string[] {
  return listStorage(record).flatMap((entry) =>
    listQueues(entry)
      .filter(healthText)
      .map(
        (queue) => `${deviceTitle({ name: queue.disk, host: entry.host })}: ${healthText(queue)}`,
      ),
  );
}
