// Adds to a finished record what the samplers saw: the devices' figures and their settings.
import { posix } from 'node:path';
import { groupBy, sumBy, uniqueBy } from '#common/lists';
import type { DeviceMetrics, Environment, MachineLoad, Point, RunRecord } from '#common/record';
import { rounded } from '#common/record/counts';
import { countersBetween, deviceMetrics, type DeviceCounters } from '#common/record/devices';
import { describePoint } from '#languages';
import { listDevices, listHosts } from '#results/devices';
import type { LogPositions } from '../collector';
import { countLeading, findJobTimeline, findTimeline } from './timeline';
import type { Timeline, TimeSpan } from './timeline';
import { parseTrace, type Sample, type CounterLog, type TracedDevice } from './trace';

/** The sampler's file of the run itself, or of its part on a host. */
export interface SamplerOutput {
  readonly text: string;
  /** The hds that it covers. */
  readonly hds: readonly string[];
  readonly isOnTarget: boolean;
}

interface Source extends Omit<SamplerOutput, 'text'> {
  readonly trace: CounterLog;
  /** The real path of each lun, anchor or scratch folder, by its name in the profile. */
  readonly realPaths: ReadonlyMap<string, string | undefined>;
}

/** A device under a point. `isMember` where its I/O is counted in another entry already. */
interface UsedDevice extends TracedDevice {
  readonly source: Source;
  readonly isMember: boolean;
}

/** The kernel's clock is read in hundredths, so a shorter time gives no rate. */
const SHORTEST_SECONDS = 0.2;
const MIB = 1024 ** 2;

/** The first of `outputs` is that of the run itself, which has the log. */
export function withDeviceEvidence(
  record: RunRecord,
  positions: readonly LogPositions[],
  outputs: readonly SamplerOutput[],
): RunRecord {
  const sources = outputs.map(({ text, ...source }): Source => {
    const hosts = listHosts(record).filter(({ name }) => source.hds.includes(name));
    const own = [...(source.isOnTarget ? [record.environment] : []), ...hosts];
    const named = own.flatMap((environment) => listDevices({ environment }));
    const realPaths = new Map(named.map(({ name, path }) => [name, path]));
    return { ...source, trace: parseTrace(text), realPaths };
  });
  const growth = sources[0]?.trace.growth ?? [];
  const jobs = groupBy(record.points, ({ timing, repeat }) => timing && repeat);
  const locate = (point: Point, index: number): Timeline | undefined => {
    if (point.timing) {
      const [own, next] = positions.slice(point.repeat - (record.points[0]?.repeat ?? 1));
      const isAlone = jobs.get(point.repeat)?.length === 1;
      return own && isAlone ? findJobTimeline(own, next, growth) : undefined;
    }
    const own = positions[index];
    return own?.isWhole && own.intervals.length === point.intervals.length
      ? findTimeline(point, own, growth)
      : undefined;
  };
  const points = record.points.map((point, index) => {
    const timeline = locate(point, index);
    return timeline ? withEvidence(point, timeline, sources) : point;
  });
  return { ...record, environment: withSettings(record, sources), points };
}

function withEvidence(point: Point, timeline: Timeline, sources: readonly Source[]): Point {
  const isUsed = ({ hds }: Source): boolean =>
    !point.hosts || hds.length === 0 || hds.some((hd) => point.hosts?.[hd]);
  // Two hds may be one machine, whose devices and processors count once.
  const kernels = [...groupBy(sources.filter(isUsed), ({ trace }) => trace.boot).values()].filter(
    (own) => sources.length === 1 || own.some(({ hds }) => hds.length > 0),
  );
  const seen = kernels.map((own) => {
    const hds = own.flatMap((source) => source.hds);
    const host = kernels.length > 1 ? hds[0] : undefined;
    const used = listUsedDevices(point, own);
    const devices = used.flatMap((device) => measureDevice(device, timeline.measured) ?? []);
    const load = point.timing ? undefined : measureLoad(own, used, timeline.measured);
    return {
      used,
      devices: devices.length === used.length ? devices.map((one) => ({ ...one, host })) : [],
      load: load && { ...load, host, ...measureAsked(point, timeline, own, host && hds) },
    };
  });
  const devices = seen.flatMap((machine) => machine.devices);
  const machines = seen.flatMap(({ load }) => load ?? []);
  const counted = seen.flatMap(({ used }) => used.filter(({ isMember }) => !isMember));
  return {
    ...point,
    devices: devices.length > 0 ? devices : undefined,
    machines: machines.length > 0 ? machines : undefined,
    intervals: point.intervals.map((interval, index) => {
      const span = devices.length > 0 ? timeline.intervals[index] : undefined;
      return span ? { ...interval, ...measureInterval(counted, span, timeline.running) } : interval;
    }),
  };
}

/** Takes the sources of one kernel. */
function listUsedDevices(point: Point, sources: readonly Source[]): UsedDevice[] {
  const { paths } = describePoint(point);
  const tops = sources.flatMap(({ trace, realPaths }) =>
    paths.flatMap((name) => findPath(trace, realPaths.get(name))?.tops ?? []),
  );
  const all = new Map(
    sources.flatMap((source) =>
      [...source.trace.devices].map(([name, device]) => [name, { ...device, source }] as const),
    ),
  );
  const membersOf = (name: string): readonly string[] => all.get(name)?.members ?? [];
  const below = (name: string): string[] => membersOf(name).flatMap((one) => [one, ...below(one)]);
  // A volume on a disk that the point also uses directly is counted at that disk alone.
  const counted = new Set(tops);
  for (let size = 0, rounds = all.size; size !== counted.size && rounds > 0; rounds--) {
    size = counted.size;
    for (const name of counted) {
      if (!below(name).some((member) => counted.has(member))) continue;
      for (const member of membersOf(name)) counted.add(member);
      counted.delete(name);
      size = 0;
    }
  }
  const used = [...new Set([...tops, ...tops.flatMap(below)])].flatMap((name) => {
    const device = all.get(name);
    return device?.isCounted ? { ...device, isMember: !counted.has(name) } : [];
  });
  return used.some(({ isMember }) => !isMember) ? used : [];
}

function measureDevice(device: UsedDevice, span: TimeSpan): DeviceMetrics | undefined {
  const [first, last] = findEnds(device.source, span) ?? [];
  const period = countPeriod(device, first, last);
  if (!first || !last || !period) return undefined;
  const seconds = last.seconds - first.seconds;
  return {
    ...deviceMetrics(device.settings.disk, period, seconds),
    readIops: rounded(period.reads / seconds),
    readMibPerSec: rounded(period.readBytes / MIB / seconds),
    ...(device.members.length > 0 && { members: device.members }),
    ...(device.isMember && { isMember: true }),
  };
}

function countPeriod(
  { column }: UsedDevice,
  first: Sample | undefined,
  last: Sample | undefined,
): DeviceCounters | undefined {
  const [earlier, later] = [first?.counters[column], last?.counters[column]];
  return earlier && later && countersBetween(earlier, later);
}

/** Takes the sources of one kernel, each of which has counted its own processes. */
function measureLoad(
  sources: readonly Source[],
  devices: readonly UsedDevice[],
  span: TimeSpan,
): MachineLoad | undefined {
  const pairs = sources
    .map((source) => findEnds(source, span))
    .filter((ends) => ends !== undefined);
  const [main] = pairs;
  if (!main || pairs.length < sources.length) return undefined;
  const seconds = main[1].seconds - main[0].seconds;
  const rate = (key: Exclude<keyof Sample, 'counters'>, among = pairs): number =>
    sumBy(among, ([a, b]) => Math.max(0, b[key] - a[key]) / (b.seconds - a.seconds));
  const all = rate('allTicks', [main]);
  if (!(all > 0 && rate('ownTicks') >= 0)) return undefined;
  // What the run wrote to the page cache before this point may reach the device during it.
  const flushed = sumBy(devices, (device) => {
    const [first] = findEnds(device.source, span) ?? [];
    const period = countPeriod(device, device.source.trace.samples[0], first);
    return device.isMember ? 0 : (period?.writtenBytes ?? 0);
  });
  const pending = Math.max(0, sumBy(pairs, ([first]) => first.ownWrittenBytes) - flushed);
  const inUserMode = rate('userTicks', [main]) - rate('ownUserTicks');
  const others = rate('processTicks', [main]) - rate('ownTicks');
  return {
    seconds: rounded(seconds),
    ownCpuPct: rounded(Math.min(100, (100 * rate('ownTicks')) / all)),
    otherCpuPct: rounded(Math.max(0, (100 * others) / all)),
    otherUserCpuPct: rounded(Math.max(0, (100 * inUserMode) / all)),
    ...(Number.isFinite(rate('ownReadBytes')) && {
      ownReadMibPerSec: rounded(rate('ownReadBytes') / MIB),
      ownWriteMibPerSec: rounded(rate('ownWrittenBytes') / MIB),
      pendingMib: rounded(pending / MIB),
    }),
  };
}

/** The engine's rates between the same samples, so that an uneven load is compared with itself. */
function measureAsked(
  point: Point,
  timeline: Timeline,
  [source]: readonly Source[],
  hds: readonly string[] | '' | undefined,
): Pick<MachineLoad, 'askedIops' | 'askedMibPerSec'> {
  const [first, last] = (source && findEnds(source, timeline.measured)) ?? [];
  if (!source || !first || !last) return {};
  const ahead = findClockLead(source, timeline.measured.from);
  const [from, to] = [first.seconds - ahead, last.seconds - ahead];
  const overlaps = timeline.intervals.map((span) =>
    Math.max(0, Math.min(to, span.to) - Math.max(from, span.from)),
  );
  const rate = (key: 'iops' | 'mibPerSec'): number => {
    const share = hds
      ? sumBy(hds, (hd) => point.hosts?.[hd]?.[key] ?? NaN) / (point.metrics[key] || 1)
      : 1;
    const amount = point.intervals.reduce(
      (sum, interval, index) => sum + (interval[key] ?? 0) * (overlaps[index] ?? 0),
      0,
    );
    return rounded((share * amount) / (to - from));
  };
  const [askedIops, askedMibPerSec] = [rate('iops'), rate('mibPerSec')];
  return Number.isFinite(askedIops + askedMibPerSec) ? { askedIops, askedMibPerSec } : {};
}

/** Each period between two samples counts by its overlap with the interval. */
function measureInterval(
  devices: readonly UsedDevice[],
  interval: TimeSpan,
  running: TimeSpan,
): Pick<Point['intervals'][number], 'deviceIops' | 'deviceMibPerSec' | 'deviceQueueDepth'> {
  const sums = { deviceIops: 0, deviceMibPerSec: 0, deviceQueueDepth: 0 };
  for (const device of devices) {
    const { samples } = device.source.trace;
    const ahead = findClockLead(device.source, interval.from);
    const [from, to] = [interval.from + ahead, interval.to + ahead];
    let [covered, requests, bytes, queuedMs] = [0, 0, 0, 0];
    for (let at = countLeading(samples, ({ seconds }) => seconds <= from); ; at++) {
      const [first, last] = [samples[at - 1], samples[at]];
      if (!last || last.seconds > running.to + ahead || (first && first.seconds >= to)) break;
      const period = countPeriod(device, first, last);
      if (!first || !period || first.seconds < running.from + ahead) continue;
      const overlap = Math.min(to, last.seconds) - Math.max(from, first.seconds);
      const share = overlap / (last.seconds - first.seconds || 1);
      covered += overlap;
      requests += share * (period.reads + period.writes);
      bytes += share * (period.readBytes + period.writtenBytes);
      queuedMs += share * period.queuedMs;
    }
    if (!(covered > 0)) return {};
    sums.deviceIops = rounded(sums.deviceIops + requests / covered);
    sums.deviceMibPerSec = rounded(sums.deviceMibPerSec + bytes / MIB / covered);
    sums.deviceQueueDepth = rounded(sums.deviceQueueDepth + queuedMs / 1000 / covered);
  }
  return sums;
}

/** The first and the last sample within a span. Nothing outside it is counted, or estimated. */
function findEnds(source: Source, { from, to }: TimeSpan): [Sample, Sample] | undefined {
  const { samples } = source.trace;
  const ahead = findClockLead(source, from);
  const first = samples[countLeading(samples, ({ seconds }) => seconds < from + ahead)];
  const last = samples[countLeading(samples, ({ seconds }) => seconds <= to + ahead) - 1];
  const isLongEnough = first && last && last.seconds - first.seconds >= SHORTEST_SECONDS;
  return isLongEnough && Number.isFinite(ahead) ? [first, last] : undefined;
}

/** How far a host's uptime is ahead of the target's, by the least delayed heartbeat near a time. */
function findClockLead({ isOnTarget, trace: { beats } }: Source, at: number): number {
  if (isOnTarget) return 0;
  const index = countLeading(beats, ({ seconds }) => seconds < at);
  return Math.min(...beats.slice(Math.max(0, index - 5), index + 5).map(({ ahead }) => ahead));
}

function withSettings({ environment }: RunRecord, sources: readonly Source[]): Environment {
  const describe = <T extends Environment>(machine: T, own: readonly Source[]): T => ({
    ...machine,
    devices: listDevices({ environment: machine }).map((entry) => {
      const trace = own.find((source) => findPath(source.trace, entry.path))?.trace;
      return trace ? { ...entry, ...describePath(trace, entry.path ?? '') } : entry;
    }),
  });
  const hosts = listHosts({ environment }).map((host) =>
    describe(
      host,
      sources.filter(({ hds }) => hds.includes(host.name)),
    ),
  );
  const onTarget = sources.filter(({ isOnTarget }) => isOnTarget);
  return { ...describe(environment, onTarget), ...(hosts.length > 0 && { hosts }) };
}

/** Of very many files, the sampler has looked only at their folders. */
function findPath({ paths }: CounterLog, path = ''): ReturnType<CounterLog['paths']['get']> {
  return paths.get(path) ?? paths.get(posix.dirname(path));
}

function describePath(trace: CounterLog, path: string): object {
  const { devices } = trace;
  const { tops = [], ...mount } = findPath(trace, path) ?? {};
  const withMembers = (name: string): TracedDevice[] => {
    const device = devices.get(name);
    return device ? [device, ...device.members.flatMap(withMembers)] : [];
  };
  const [top, ...rest] = uniqueBy(tops.flatMap(withMembers), ({ settings }) => settings.disk);
  return {
    ...mount,
    ...top?.settings,
    ...(rest.length > 0 && { members: rest.map(({ settings }) => settings) }),
    isCounted: top?.isCounted ?? false,
  };
}
