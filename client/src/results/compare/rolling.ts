// The side `last:N`: the results of the same points that came just before another side.
import { listed } from '#common/words';
import { importSeriesKey, indexResumeChains } from '../repeats';
import type { StoredRecord } from '../store';
import type { Side } from './comparison';
import { listDifferences } from './differences';
import { findHostsApart, listSamples, repeatKey, type Sample } from './pairs';
import { POOLING_ADVICE } from './wording';

/** The N of `last:N`, or NaN if that is no whole number above 0. Absent for any other name. */
export function parseRollingName(name: string): number | undefined {
  const count = /^last:(.*)/.exec(name)?.[1];
  if (count === undefined) return undefined;
  return /^[1-9]\d*$/.test(count) ? Number(count) : NaN;
}

/**
 * Up to `count` results, each with all the records of its resumed run. `records` come newest first.
 * Throws, with the reason, where there is none.
 */
export function findEarlierResults(
  other: Side,
  count: number,
  records: readonly StoredRecord[],
): StoredRecord[][] {
  const { poolsHosts } = other;
  const keyOf = (sample: Sample): string =>
    `${repeatKey(sample, poolsHosts)} ${importSeriesKey(sample.record)}`;
  const wanted = listSamples(other);
  if (wanted.length === 0) {
    throw new Error(`${other.name} has no point that ran to its end without errors.`);
  }
  const keys = new Set(wanted.map(keyOf));
  const start = other.records.map(({ startedAt }) => startedAt).toSorted()[0] ?? '';
  const isSmoke = other.records.every(({ request }) => request.smoke);
  const isCandidate = ({ startedAt, status, request }: StoredRecord): boolean =>
    startedAt < start && status !== 'running' && Boolean(request.smoke) === isSmoke;
  const candidates = [...new Set(records.map(indexResumeChains(records)))]
    .filter((chain) => chain.every(isCandidate))
    .map((chain) => ({ chain, samples: listSamples({ name: '', records: chain }) }));
  const found = candidates.filter(({ samples }) => samples.some((own) => keys.has(keyOf(own))));
  if (found.length > 0) return found.slice(0, count).map(({ chain }) => chain);
  const earlier = candidates.flatMap(({ samples }) => samples);
  throw new Error(explainNoneEarlier(other, wanted, earlier));
}

function explainNoneEarlier(
  { name }: Side,
  wanted: readonly Sample[],
  earlier: readonly Sample[],
): string {
  const byPoint = new Map(wanted.map((sample) => [sample.point.fingerprint, sample]));
  const alike = earlier.filter(({ point }) => byPoint.has(point.fingerprint));
  const [a] = alike;
  const b = a && byPoint.get(a.point.fingerprint);
  if (!a || !b) return `No result before ${name} has any of its points, so it has no baseline yet.`;
  const [before, now] = findHostsApart([a, b]);
  if (now !== undefined) {
    return `${name} was measured on ${now}, and the results before it on other hosts, such as ${before}. ${POOLING_ADVICE}`;
  }
  const differences = listed(listDifferences([{ a, b }]), 'and', 5) || 'its files or its route';
  return `No result before ${name} has its points in the same set-up. The latest differs in ${differences}. To compare with that one, give its id: ${a.record.id}`;
}
