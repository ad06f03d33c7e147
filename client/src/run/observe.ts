// Watches the kernel's counters of a target's block devices, without opening any.
import { busiestFirst, type ObservedLoad } from '#common/observedLoad';
import { countersBetween, parseDeviceCounters, type DeviceCounters } from '#common/record/devices';
import { connectionTo } from '#common/targets';
import { durationText, listed, shortened } from '#common/words';
import { assignments } from './targets/quote';
import common from './targets/scripts/common.sh';
import devices from './targets/scripts/devices.sh';
import observe from './targets/scripts/observe.sh';
import { targetTitle, type TargetAddress } from './targets/target';
import { runScript } from './targets/transport';

/** The target has no such device. The message lists those that it has. */
export class UnknownDeviceError extends Error {}

interface ObserveOptions {
  readonly seconds: number;
  readonly signal?: AbortSignal | undefined;
  /** Called about once a second, with the seconds that have passed. */
  readonly onProgress?: (seconds: number) => void;
}

interface CounterSample {
  readonly atSec: number;
  readonly counters: DeviceCounters;
  /** The times that reads and writes were in flight, which wrap at 32 bits. */
  readonly readMs: number;
  readonly writeMs: number;
}

const TIMEOUT_MS = 30_000;

/** `device` is a name such as `sda`, or the path of a node or of a link to one. */
export async function observeDevice(
  address: TargetAddress,
  device: string,
  options: ObserveOptions,
): Promise<ObservedLoad> {
  const title = targetTitle(address);
  const [found] = device === '' ? [] : await sampleCounters(address, device, options);
  if (!found) {
    const names = [...(await sampleCounters(address, '', { seconds: 0 })).keys()];
    throw new UnknownDeviceError(
      `${title} has no block device '${shortened(device)}'. It has ${listed(names, 'and', 20) || 'none'}. To find the device that holds a folder, run: df FOLDER`,
    );
  }
  const load = toLoad(address, ...found, options.seconds);
  if (load) return load;
  throw new Error(`${found[0]} on ${title} was removed or replaced while it was observed.`);
}

/** The load of every device over one second, the busiest first. */
export async function surveyDevices(address: TargetAddress): Promise<ObservedLoad[]> {
  const all = await sampleCounters(address, '', { seconds: 1 });
  const loads = [...all].flatMap(([name, samples]) => toLoad(address, name, samples, 1) ?? []);
  return loads.toSorted(busiestFirst);
}

async function sampleCounters(
  address: TargetAddress,
  device: string,
  { seconds, signal, onProgress }: ObserveOptions,
): Promise<Map<string, CounterSample[]>> {
  if (connectionTo(address).batch) {
    throw new Error(
      `The devices of ${address.name} cannot be observed, since only a batch job reaches its nodes. Attach the node itself as a target, or import what iostat printed there.`,
    );
  }
  if (connectionTo(address).isLocal && process.platform !== 'linux') {
    throw new Error('Only devices on Linux can be observed. Choose a Linux target.');
  }
  const script = [common, devices, assignments({ device, seconds: String(seconds) }), observe];
  const frames = runScript(address, script.join('\n'), { timeoutMs: TIMEOUT_MS, signal });
  const all = new Map<string, CounterSample[]>();
  let startSec: number | undefined;
  let atSec = 0;
  for await (const { key, value } of frames) {
    if (key === 'unsupported') throw new Error(`The target ${targetTitle(address)}: ${value}`);
    if (key === 'uncounted') {
      throw new Error(
        `The kernel does not count the requests of ${value}. To make it count them, write 1 to /sys/block/${value}/queue/iostats.`,
      );
    }
    if (key === 'clock') {
      startSec ??= Number(value);
      atSec = Number(value) - startSec;
    }
    const [name = '', ...words] = value.split(/\s+/);
    const counters = key === 'counters' && parseDeviceCounters(words);
    if (!counters) continue;
    const samples = all.get(name) ?? [];
    samples.push({ atSec, counters, readMs: Number(words[3]), writeMs: Number(words[7]) });
    all.set(name, samples);
    onProgress?.(atSec);
  }
  return all;
}

/** Absent where the samples end early, or the counters went back. */
function toLoad(
  address: TargetAddress,
  device: string,
  samples: readonly CounterSample[],
  wantedSec: number,
): ObservedLoad | undefined {
  const [first, last] = [samples[0], samples.at(-1)];
  const total = first && last && countersBetween(first.counters, last.counters);
  if (!total || last.atSec - first.atSec < wantedSec - 0.6) return undefined;
  const seconds = last.atSec - first.atSec;
  const rates = samples.slice(1).map(({ atSec, counters }, index) => {
    const before = samples[index] ?? first;
    const period = countersBetween(before.counters, counters);
    return period ? (period.reads + period.writes) / (atSec - before.atSec) : NaN;
  });
  if (rates.some(Number.isNaN)) return undefined;
  const depth = (time: 'readMs' | 'writeMs'): number =>
    ((last[time] - first[time]) >>> 0) / 1000 / seconds;
  return {
    device,
    source: `on the target ${targetTitle(address)} over ${durationText(seconds)}`,
    requests: [
      {
        kind: 'reads',
        iops: total.reads / seconds,
        bytesPerSec: total.readBytes / seconds,
        queueDepth: depth('readMs'),
      },
      {
        kind: 'writes',
        iops: total.writes / seconds,
        bytesPerSec: total.writtenBytes / seconds,
        queueDepth: depth('writeMs'),
      },
    ],
    rates,
    notes: [],
  };
}
