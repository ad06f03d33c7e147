// Reads the file that the sampler has written on one machine.
import type { DeviceSettings, HealthReading } from '#common/record';
import { parseDeviceCounters, type DeviceCounters } from '#common/record/devices';

/** What was seen on one machine during a run. Times are seconds of its uptime. */
export interface CounterLog {
  /** The same for two traces that one kernel has given. */
  readonly boot: string;
  readonly paths: ReadonlyMap<string, TracedPath>;
  readonly devices: ReadonlyMap<string, TracedDevice>;
  readonly samples: readonly Sample[];
  /** Each size of the log: it was reached after `from`, and by `to`. */
  readonly growth: readonly LogGrowth[];
  /** On a host: the target's uptime at each heartbeat, and how far the host's was ahead of that. */
  readonly beats: readonly { readonly seconds: number; readonly ahead: number }[];
}

export interface TracedPath {
  readonly mountOptions?: string | undefined;
  readonly mountType?: string | undefined;
  /** The devices that its I/O goes to first. */
  readonly tops: readonly string[];
}

export interface TracedDevice {
  readonly settings: DeviceSettings;
  readonly members: readonly string[];
  /** Its position among a sample's counters. */
  readonly column: number;
  /** False where its counters are turned off. */
  readonly isCounted: boolean;
}

export interface LogGrowth {
  readonly bytes: number;
  readonly from: number;
  readonly to: number;
}

export interface Sample {
  readonly seconds: number;
  /** In ticks: of all processors, of all processes, and of the run's own. */
  readonly allTicks: number;
  readonly processTicks: number;
  readonly ownTicks: number;
  /** The part of the last two that was spent outside the kernel. */
  readonly userTicks: number;
  readonly ownUserTicks: number;
  /** What the run's processes had read from storage, and had written or left for write-back. */
  readonly ownReadBytes: number;
  readonly ownWrittenBytes: number;
  readonly counters: readonly (DeviceCounters | undefined)[];
}

const FIELDS = { beforeDevices: 14, perDevice: 11 };
/** A sampler that waited this long for a processor has no one time for its figures. */
const LONGEST_READING_SECONDS = 0.045;

/** These name other machines or accounts, or differ from one mount to the next. */
const UNRECORDED_OPTION = /\/|^(\w*(addr|port)|user(name)?|domain|pass\w*|secret|name|\w*context)=/;

export function parseTrace(text: string): CounterLog {
  const paths = new Map<string, TracedPath>();
  const values = new Map<string, string[]>();
  const samples: Sample[] = [];
  const growth: LogGrowth[] = [];
  let [path, logBytes, last] = ['', NaN, NaN];
  // The last line of a run that died may be cut off.
  for (const line of text.split('\n').slice(0, -1)) {
    const tab = line.indexOf('\t');
    const [key, value] = [line.slice(0, tab), line.slice(tab + 1)];
    const known = paths.get(path);
    if (key === 'sample' || key === 'end') {
      const words = value.split(' ');
      const seconds = Number(words[0]);
      if (key === 'end') logBytes = Infinity;
      if (logBytes > (growth.at(-1)?.bytes ?? -1))
        growth.push({ bytes: logBytes, from: Number.isNaN(last) ? -Infinity : last, to: seconds });
      last = seconds;
      if (Number(words[1]) - seconds < LONGEST_READING_SECONDS) samples.push(parseSample(words));
    } else if (key === 'log') {
      logBytes = Number(value);
    } else if (key === 'path') {
      path = value;
      paths.set(path, { tops: [] });
    } else if (key === 'mount' && known) {
      paths.set(path, { ...known, ...parseMount(value) });
    } else if (key === 'top' && known) {
      paths.set(path, { ...known, tops: [...new Set([...known.tops, value])] });
    } else if (!values.get(key)?.push(value)) {
      values.set(key, [value]);
    }
  }
  const beats = (values.get('beat') ?? []).map((beat) => {
    const [seconds = NaN, own = NaN] = beat.split(' ').map(Number);
    return { seconds, ahead: own - seconds };
  });
  const devices = (values.get('device') ?? []).map(
    (name, column) => [name, parseDevice(name, column, values, samples)] as const,
  );
  const boot = values.get('boot')?.[0] ?? '';
  return { boot, paths, devices: new Map(devices), samples, growth, beats };
}

function parseSample(words: readonly string[]): Sample {
  const figure = (index: number): number => Number(words[index]);
  const [user, nice, system] = [figure(2), figure(3), figure(4)];
  const counters: Sample['counters'][number][] = [];
  for (let at = FIELDS.beforeDevices; at < words.length; at += FIELDS.perDevice)
    counters.push(parseDeviceCounters(words.slice(at, at + FIELDS.perDevice)));
  return {
    seconds: (figure(0) + figure(1)) / 2,
    allTicks: words.slice(2, 10).reduce((sum, ticks) => sum + Number(ticks), 0),
    processTicks: user + nice + system,
    ownTicks: figure(10) + figure(11),
    userTicks: user + nice,
    ownUserTicks: figure(10),
    ownReadBytes: figure(12),
    ownWrittenBytes: figure(13),
    counters,
  };
}

function parseMount(value: string): Pick<TracedPath, 'mountType' | 'mountOptions'> {
  const [mountType, options = ''] = value.split(' ');
  const kept = options.split(',').filter((option) => option && !UNRECORDED_OPTION.test(option));
  return {
    mountType: mountType || undefined,
    mountOptions: [...new Set(kept)].join() || undefined,
  };
}

function parseDevice(
  name: string,
  column: number,
  values: ReadonlyMap<string, readonly string[]>,
  samples: readonly Sample[],
): TracedDevice {
  const after = (key: string, prefix: string): string[] =>
    (values.get(key) ?? []).flatMap((line) =>
      line.startsWith(`${prefix} `) ? line.slice(prefix.length + 1) : [],
    );
  const setting = (file: string): string | undefined => after('setting', `${name} ${file}`)[0];
  const amount = (file: string): number | undefined => finite(Number(setting(file)));
  const [before, then] = ['before', 'after'].map((when) =>
    parseHealth(after('health', `${when} ${name}`)),
  );
  const scheduler = setting('scheduler');
  const settings: DeviceSettings = {
    disk: name,
    scheduler: scheduler?.replace(/.*\[(.*)\].*/, '$1'),
    queueLength: amount('nr_requests'),
    maxRequestKiB: amount('max_sectors_kb'),
    hardwareMaxRequestKiB: amount('max_hw_sectors_kb'),
    maxSegments: amount('max_segments'),
    readAheadKiB: amount('read_ahead_kb'),
    writeCache: setting('write_cache'),
    rotational: amount('rotational') === undefined ? undefined : amount('rotational') === 1,
    ioLimits: parseLimits(after('limit', setting('dev') ?? '')),
    before,
    after: then,
  };
  // Device mapper and RAID count their I/O in older kernels whatever `iostats` says.
  const [first, last] = [samples[0], samples.at(-1)].map((one) => one?.counters[column]);
  const hasMoved = first?.reads !== last?.reads || first?.writes !== last?.writes;
  const members = [...new Set(values.get(`under ${name}`))];
  return { settings, members, column, isCounted: amount('iostats') !== 0 || hasMoved };
}

/** Takes lines such as `rbps=max riops=1000`. Of several groups' limits, the lowest holds. */
function parseLimits(lines: readonly string[]): DeviceSettings['ioLimits'] {
  const limits: Record<string, number> = {};
  for (const [, kind = '', amount] of lines.join(' ').matchAll(/\b([rw](?:bps|iops))=(\d+)/g))
    limits[kind] = Math.min(limits[kind] ?? Infinity, Number(amount));
  return Object.keys(limits).length > 0 ? limits : undefined;
}

/** In the order of trial: hwmon, nvme-cli's JSON, and smartctl for NVMe, SCSI and ATA. */
const TEMPERATURES: readonly (readonly [RegExp, (figure: number) => number])[] = [
  [/^hwmon (-?\d+)$/m, (millidegrees) => millidegrees / 1000],
  [/"temperature"\s*:\s*(\d+)/, (kelvin) => kelvin - 273],
  [/^(?:Current Drive )?Temperature:\s+(-?\d+) C/m, Number],
  [/^0x05\s+0x008\s+\d\s+(-?\d+)\s.*Current Temperature/m, Number],
  [/^194 Temperature_\w+(?:\s+\S+){7}\s+(\d+)/m, Number],
  [/^190 \w*Temperature\w+(?:\s+\S+){7}\s+(\d+)/m, Number],
];

/** Only the figure that the standards define. Makers' own attributes differ in their meaning. */
const WEAR = [
  /"percent(?:age)?_used"\s*:\s*(\d+)/,
  /^Percentage used(?: endurance indicator)?:\s+(\d+)%/im,
  /^0x07\s+0x008\s+\d\s+(\d+)\s.*Percentage Used/m,
];

export function parseHealth(lines: readonly string[]): HealthReading | undefined {
  const text = lines.join('\n');
  const figureIn = (pattern: RegExp): number => Number(pattern.exec(text)?.[1]);
  // A drive without a sensor reports 0, in its own unit.
  const temperatureC = TEMPERATURES.map(([pattern, toCelsius]) =>
    Math.round(toCelsius(figureIn(pattern))),
  ).find((degrees) => degrees !== 0 && degrees > -100 && degrees < 200);
  const wearPct = WEAR.map(figureIn).find(Number.isFinite);
  return temperatureC === undefined && wearPct === undefined
    ? undefined
    : { temperatureC, wearPct };
}

function finite(figure: number): number | undefined {
  return Number.isFinite(figure) ? figure : undefined;
}
