import type { Loops, Plain } from '#common/plan/plan';
import { listIn, setting, type Definition } from '../model/definition';
import {
  formatOf,
  hasVariableRate,
  RATE_KEY,
  skipsOwnRuns,
  type Job,
  type Loop,
} from '../model/jobs';
import type { Profile } from '../model/profile';
import { RATE_LIST } from '../model/reading';
import { curvePoints } from '../model/runCount';
import { shuffled } from './shuffle';

/** One run of a job, before its parameters are worked out. */
export interface Point {
  readonly job: Job;
  readonly name: string;
  readonly kind: 'measure' | 'format';
  /** The value of each loop. */
  readonly values: Loops;
  readonly rate: Plain | undefined;
}

export function* pointsOf(whole: Job, profile: Profile): Generator<Point> {
  const { kind } = profile;
  const format = kind === 'file' ? formatOf(whole.rd) : new Set<string>();
  const measures = kind === 'raw' || !skipsOwnRuns(whole.rd);
  for (const { job, name } of dealtOut(whole, profile)) {
    let isFirst = true;
    for (const values of combinations(job.loops)) {
      if (format.size > 0 && (isFirst || !format.has('once'))) {
        yield { job, name: `format_for_${name}`, kind: 'format', values, rate: 'max' };
      }
      isFirst = false;
      if (!measures) continue;
      const rate = values[RATE_KEY[kind]] ?? rateOf(job.rd, kind);
      yield { job, name, kind: 'measure', values, rate };
      for (const share of curvePoints(job.rd, kind)) {
        const point = `${name}_(${Math.trunc(Number(share))}%)`;
        yield { job, name: point, kind: 'measure', values, rate: `${share}% of curve` };
      }
    }
  }
}

function rateOf(rd: Definition, kind: 'raw' | 'file'): Plain | undefined {
  return hasVariableRate(rd)
    ? listIn(setting(rd, RATE_LIST)?.value)
    : setting(rd, RATE_KEY[kind])?.value;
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
function* dealtOut(job: Job, { catalogs }: Profile): Generator<{ job: Job; name: string }> {
  const { rd, split } = job;
  if (split === undefined) {
    yield { job, name: rd.name };
    return;
  }
  const all = catalogs.sd.members.map(({ name }) => name);
  const step = split === 'range' ? 1 : split;
  const order = step === 1 ? all : shuffled(all);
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
