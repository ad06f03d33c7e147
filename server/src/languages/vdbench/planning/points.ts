import type { Loops, Plain } from '#common/plan/plan';
import { listIn, setting } from '../model/definition';
import {
  curvePoints,
  formatOf,
  hasVariableRate,
  RATE_KEY,
  skipsOwnRuns,
  type Loop,
  type RdJob,
} from '../model/jobs';
import { RATE_LIST } from '../model/meaning';
import type { Profile } from '../model/profile';

/** One run of a job, before its parameters are worked out. */
export interface JobPoint {
  readonly job: RdJob;
  readonly name: string;
  readonly kind: 'measure' | 'format';
  /** The value of each loop. */
  readonly values: Loops;
  readonly rate: Plain | undefined;
}

export function* expandPoints(rdJob: RdJob, profile: Profile): Generator<JobPoint> {
  const { kind } = profile;
  const format = kind === 'file' ? formatOf(rdJob.rd) : new Set<string>();
  const measures = kind === 'raw' || !skipsOwnRuns(rdJob.rd);
  const ownRate = hasVariableRate(rdJob.rd)
    ? listIn(setting(rdJob.rd, RATE_LIST)?.value)
    : setting(rdJob.rd, RATE_KEY[kind])?.value;
  for (const { job, name } of splitBySds(rdJob, profile)) {
    let isFirst = true;
    for (const values of combinations(job.loops)) {
      if (format.size > 0 && (isFirst || !format.has('once'))) {
        yield { job, name: `format_for_${name}`, kind: 'format', values, rate: 'max' };
      }
      isFirst = false;
      if (!measures) continue;
      const rate = values[RATE_KEY[kind]] ?? ownRate;
      yield { job, name, kind: 'measure', values, rate };
      for (const share of curvePoints(job.rd, kind)) {
        const point = `${name}_(${Math.trunc(Number(share))}%)`;
        yield { job, name: point, kind: 'measure', values, rate: `${share}% of curve` };
      }
    }
  }
}

/** The cross product, with the first loop outermost. */
function* combinations([outer, ...inner]: readonly Loop[]): Generator<Loops> {
  if (!outer) {
    yield {};
    return;
  }
  for (const value of outer.values) {
    for (const rest of combinations(inner)) yield { [outer.name]: value, ...rest };
  }
}

/** `sd=single`, `range` and `setsofN` turn one rd into several, each with some of the sds. */
function* splitBySds(job: RdJob, { catalogs }: Profile): Generator<{ job: RdJob; name: string }> {
  const { rd, split } = job;
  if (split === undefined) {
    yield { job, name: rd.name };
    return;
  }
  const all = catalogs.sd.members.map(({ name }) => name);
  const step = split === 'range' ? 1 : split;
  const order = step === 1 ? all : shuffle(all);
  for (let at = 0; at < order.length; at += step) {
    const names = order.slice(split === 'range' ? 0 : at, at + step);
    const suffix = split === 'range' ? `${names[0]}-${names.at(-1)}` : names.join('_');
    const members = names.flatMap((name) => catalogs.sd.find(name) ?? []);
    const workloads = job.workloads.map((workload) => ({
      ...workload,
      targets: { ...workload.targets, members },
    }));
    yield { job: { ...job, workloads }, name: `${rd.name}_${suffix}` };
  }
}

/** The fixed order in which `sd=setsofN` assigns the sds: eight seeded swaps for each. */
function shuffle<T>(entries: readonly T[]): T[] {
  const nextInt = javaRandom(0n);
  const order = entries.map((_, index) => index);
  for (let swaps = 8 * order.length; swaps > 0; swaps--) {
    const a = nextInt(order.length);
    const b = nextInt(order.length);
    [order[a], order[b]] = [order[b] ?? b, order[a] ?? a];
  }
  return order.flatMap((index) => entries.slice(index, index + 1));
}

/** The generator that the Java platform specifies for `Random.nextInt(bound)`. */
function javaRandom(seed: bigint): (bound: number) => number {
  const multiplier = 0x5deece66dn;
  let state = seed ^ multiplier;
  const next31 = (): number => {
    state = BigInt.asUintN(48, state * multiplier + 11n);
    return Number(state >> 17n);
  };
  return (bound) => {
    if ((bound & (bound - 1)) === 0) return Math.floor((bound * next31()) / 2 ** 31);
    for (;;) {
      const bits = next31();
      if (bits - (bits % bound) + bound - 1 < 2 ** 31) return bits % bound;
    }
  };
}
