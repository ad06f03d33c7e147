// The side `last:N`: the results of the same points that came just before another side.
import { importSeriesKey, indexResumeChains } from '../repeats';
import type { StoredRecord } from '../store';
import type { Side } from './comparison';
import { differencesText, listDifferences } from './differences';
import { findHostsApart, listSamples, repeatKey, type Sample } from './pairs';
import { describeNoValidPoint, POOLING_ADVICE, sideTitle, startSentence } from './wording';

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
    throw new Error(describeNoValidPoint(other.name));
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
  const title = sideTitle(name);
  const byPoint = new Map(wanted.map((sample) => [sample.point.fingerprint, sample]));
  const alike = earlier.filter(({ point }) => byPoint.has(point.fingerprint));
  const [a] = alike;
  const b = a && byPoint.get(a.point.fingerprint);
  if (!a || !b)
    return `There is no baseline yet, because no result before ${title} has any of the same points.`;
  const [before, now] = findHostsApart([a, b]);
  if (now !== undefined) {
    return startSentence(
      `${title} was measured on ${now}, but the earlier results are from other hosts, such as ${before}. ${POOLING_ADVICE}`,
    );
  }
  const differences =
    differencesText(listDifferences([{ a, b }]), 5) || 'its files, or the way to its target';
  return `No result before ${title} has the same points in the same set-up. The latest one differs in these ways: ${differences}. To compare with it anyway, give its id: ${a.record.id}`;
}
