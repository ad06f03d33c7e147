// What a point asks of its storage, apart from where that is, how large, and for how long.
import { fingerprint, ioTestOf } from '#common/plan';
import type { Named, Parameters, Settings } from '#common/plan';

const PLACES = ['lun', 'luns', 'size', 'anchor', 'host', 'target', 'scratch', 'ioengine'];
const TIMES = ['elapsed', 'warmup', 'interval', 'pause', 'maxdata'];
const OF_IO_TEST = ['length', 'seeks', 'input'];

/** Equal for points that can be compared. */
export function workloadKey(parameters: Parameters): string {
  // Without their paths, two luns with a workload each look like one lun with both.
  const luns = parameters.sds.length + (parameters.fsds?.length ?? 0);
  return `${fingerprint(workloadOf(parameters))} ${luns}`;
}

/** The parameters that must agree. */
export function workloadOf(parameters: Parameters): Parameters {
  const { rd, wds, sds, fwds = [], fsds = [], targets = [], general } = parameters;
  const placeless = <T extends Named>(all: readonly T[]): T[] =>
    all.map((entry) => without(entry, PLACES));
  return {
    rd: without(rd, [...PLACES, ...TIMES, ...(ioTestOf(parameters) ? OF_IO_TEST : [])]),
    wds: placeless(wds),
    sds: placeless(sds),
    fwds: placeless(fwds),
    fsds: placeless(fsds),
    targets: placeless(targets),
    general,
  };
}

/**
 * The same, as far as a flatfile tells it. By this a run that was imported without its profile
 * finds its like. Absent where it would not describe the point.
 */
export function outlineKey({ rd, wds, sds }: Parameters): string | undefined {
  const [wd = rd] = wds;
  const threads = new Set(sds.map((sd) => sd.threads));
  const [depth = rd.threads] = threads;
  const parts = [rd.iorate, wd.xfersize, wd.rdpct, wd.seekpct, depth];
  const isPlain = wds.length <= 1 && threads.size <= 1 && !parts.includes(undefined);
  return isPlain ? JSON.stringify(parts) : undefined;
}

/** A run that was imported without its profile has its name among its parameters. */
export function hasProfile({ rd }: Parameters): boolean {
  return rd.run === undefined;
}

function without<T extends Settings>(settings: T, keys: readonly string[]): T {
  return { ...settings, ...Object.fromEntries(keys.map((key) => [key, undefined])) };
}
