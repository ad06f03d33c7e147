// What a record says of its storage: what each path was, the devices' settings, and their figures.
import * as z from 'zod/mini';
import { groupBy, memoize, sumBy } from '#common/lists';
import { compact, throughputText } from '#common/numberText';
import type { DeviceMetrics, DeviceSettings, Environment, Point, RunRecord } from '#common/record';
import { rounded } from '#common/record/counts';
import { sizeText } from '#common/words';

const [word, amount] = [z.optional(z.string()), z.optional(z.number())];
const health = z.optional(z.object({ temperatureC: amount, wearPct: amount }));

const settings = z.object({
  disk: z.string(),
  scheduler: word,
  queueLength: amount,
  maxRequestKiB: amount,
  hardwareMaxRequestKiB: amount,
  maxSegments: amount,
  readAheadKiB: amount,
  writeCache: word,
  rotational: z.optional(z.boolean()),
  ioLimits: z.optional(z.record(z.string(), z.number())),
  before: health,
  after: health,
});

const device = z.looseObject({
  /** The lun or anchor, as the profile spells it. */
  name: z.string(),
  path: word,
  kind: word,
  model: word,
  serial: word,
  firmware: word,
  size: amount,
  fileSystemType: word,
  mountType: word,
  mountOptions: word,
  /** Whether the kernel counts its device's I/O. Absent where no sampler ran. */
  isCounted: z.optional(z.boolean()),
  ...z.partial(settings).shape,
  /** The devices that its own is stacked on, or shares its file system with. */
  members: z.optional(z.array(settings)),
});

const host = z.looseObject({ name: z.string() });

export type RecordedDevice = z.infer<typeof device>;

type HasEnvironment = Pick<RunRecord, 'environment'>;

const parseDevices = memoize((environment: Environment): readonly RecordedDevice[] =>
  [environment.devices ?? []].flat().flatMap((entry) => device.safeParse(entry).data ?? []),
);

/** What each lun or anchor of a run really was. */
export function listDevices({ environment }: HasEnvironment): readonly RecordedDevice[] {
  return parseDevices(environment);
}

/** Each hd, which is described as the target is. */
export function listHosts({ environment }: HasEnvironment): (Environment & { name: string })[] {
  const isHost = (entry: object): entry is { name: string } => host.safeParse(entry).success;
  return [environment.hosts ?? []].flat().filter(isHost);
}

/** The luns and anchors of these names, on the target and on every host. */
export function listStorage(
  record: HasEnvironment,
  paths?: readonly string[],
): (RecordedDevice & { readonly host?: string | undefined })[] {
  const hosts = listHosts(record);
  const all = hosts.flatMap((environment) =>
    listDevices({ environment }).map((entry) => ({
      ...entry,
      host: hosts.length > 1 ? environment.name : undefined,
    })),
  );
  return (all.length > 0 ? all : listDevices(record)).filter(
    ({ name }) => paths?.includes(name) ?? true,
  );
}

export function deviceText({ name, path = name, size, firmware, ...rest }: RecordedDevice): string {
  // The three share their magic number, so only the mount tells them apart.
  const ext = /^ext[234]$/.exec(rest.mountType ?? '')?.[0] ?? 'ext2/3/4';
  const facts = [
    rest.model,
    rest.serial,
    firmware && `firmware ${firmware}`,
    size && sizeText(size),
    rest.fileSystemType?.replace('ext2/ext3', ext),
  ].filter(Boolean);
  return facts.length > 0 ? `${path} (${facts.join(', ')})` : path;
}

/** Those of its own device, and then of the members. */
export function listQueues({ disk, members = [], ...own }: RecordedDevice): DeviceSettings[] {
  return disk === undefined ? [] : [{ ...own, disk }, ...members];
}

/** The settings that can change a figure, by their titles. Temperature and wear are none. */
export const QUEUE_SETTINGS: Readonly<Record<string, (of: DeviceSettings) => string | undefined>> =
  {
    scheduler: ({ scheduler }) => scheduler,
    'queue length (nr_requests)': ({ queueLength }) => queueLength?.toString(),
    'largest request (max_sectors_kb)': ({ maxRequestKiB }) => kibText(maxRequestKiB),
    'read-ahead (read_ahead_kb)': ({ readAheadKiB }) => kibText(readAheadKiB),
    'write cache': ({ writeCache }) => writeCache,
    rotational: ({ rotational }) =>
      rotational === undefined ? undefined : rotational ? 'yes' : 'no',
    'cgroup I/O limits': ({ ioLimits = {} }) =>
      Object.entries(ioLimits)
        .map((limit) => limit.join('='))
        .toSorted()
        .join(' ') || 'none',
  };

export function kibText(kib: number | undefined): string | undefined {
  return kib === undefined ? undefined : `${Number(kib.toFixed(kib < 100 ? 1 : 0))} KiB`;
}

/** Equal for storage with the same settings, whatever its devices are called. */
export function settingsKey(entry: RecordedDevice): string {
  const queues = listQueues(entry).map((queue) =>
    Object.values(QUEUE_SETTINGS).map((read) => read(queue)),
  );
  return JSON.stringify([entry.mountType, entry.mountOptions, queues]);
}

/** "temperature 41 to 58 °C, wear 3%", from before and after the run. */
export function healthText({ before, after }: DeviceSettings): string {
  const figures = [
    ['temperature', 'temperatureC', ' °C'],
    ['wear', 'wearPct', '%'],
  ] as const;
  const parts = figures.flatMap(([title, key, unit]) => {
    const values = [...new Set([before?.[key] ?? [], after?.[key] ?? []].flat())];
    return values.length > 0 ? `${title} ${values.join(' to ')}${unit}` : [];
  });
  return parts.join(', ');
}

export function deviceTitle({ name, host: hd }: Pick<DeviceMetrics, 'name' | 'host'>): string {
  return hd === undefined ? name : `${name} on ${hd}`;
}

/** The devices whose figures add up to the point's, with no I/O counted twice. */
export function listCounted({ devices = [] }: Pick<Point, 'devices'>): DeviceMetrics[] {
  return devices.filter(({ isMember }) => !isMember);
}

/** Several devices as one. It is as busy as the busiest. */
export function addDevices(name: string, all: readonly DeviceMetrics[]): DeviceMetrics {
  const sum = (key: 'iops' | 'mibPerSec' | 'queueDepth' | 'readIops' | 'readMibPerSec'): number =>
    rounded(sumBy(all, (one) => one[key] ?? 0));
  const asked = sumBy(all, ({ iops, mergedPct = 0 }) => iops / (1 - mergedPct / 100));
  return {
    name,
    iops: sum('iops'),
    mibPerSec: sum('mibPerSec'),
    ...(sum('iops') > 0 && {
      requestKiB: rounded((1024 * sum('mibPerSec')) / sum('iops')),
      mergedPct: Math.max(0, Number((100 - (100 * sum('iops')) / asked).toFixed(4))),
    }),
    queueDepth: sum('queueDepth'),
    utilPct: Math.max(0, ...all.map(({ utilPct }) => utilPct)),
    readIops: sum('readIops'),
    readMibPerSec: sum('readMibPerSec'),
  };
}

/** The mean over repeats. A device that some run lacks has none. */
export function meanDevices(runs: readonly Point[]): DeviceMetrics[] | undefined {
  const all = runs.flatMap(({ devices = [] }) => devices);
  const means = [...groupBy(all, deviceTitle).values()].flatMap((own) => {
    const [first] = own;
    if (!first || own.length < runs.length) return [];
    const total = addDevices(first.name, own);
    const mean = (figure = 0): number => rounded(figure / own.length);
    return {
      ...first,
      ...total,
      iops: mean(total.iops),
      mibPerSec: mean(total.mibPerSec),
      queueDepth: mean(total.queueDepth),
      utilPct: mean(sumBy(own, ({ utilPct }) => utilPct)),
      readIops: mean(total.readIops),
      readMibPerSec: mean(total.readMibPerSec),
    };
  });
  return means.length > 0 && means.length === runs[0]?.devices?.length ? means : undefined;
}

/** "1,250 IOPS and 4.88 MiB/s". */
export function ratesText({ iops, mibPerSec }: Pick<DeviceMetrics, 'iops' | 'mibPerSec'>): string {
  return iops > 0 ? `${compact(iops)} IOPS and ${throughputText(mibPerSec)}` : 'no I/O';
}

/** Why a point has no device figures, as a clause. Absent where the record does not say. */
export function explainNoDevice(
  record: HasEnvironment,
  paths: readonly string[],
): string | undefined {
  const storage = listStorage(record, paths);
  const unseen = storage.find(({ isCounted }) => isCounted === false);
  if (unseen?.disk !== undefined)
    return `the kernel's counters of ${unseen.disk} are turned off (queue/iostats)`;
  if (unseen) {
    const place = unseen.mountType === undefined ? '' : `, which is on ${unseen.mountType}`;
    return `no block device was found under ${unseen.name}${place}`;
  }
  if (storage.some(({ isCounted }) => isCounted))
    return "the point was too short to sample the device's counters";
  const { os = 'Linux' } = record.environment;
  return storage.length > 0 && !os.startsWith('Linux')
    ? 'device counters are available only on Linux'
    : undefined;
}
