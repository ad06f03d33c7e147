// The side `last:N`: the results of the same points that came just before another side.
import { filterOrAll, groupBy } from '#common/lists';
import { pointTitle } from '#languages';
import { importSeriesKey, indexResumeChains } from '../repeats';
import type { StoredRecord } from '../store';
import type { Side } from './comparison';
import { differencesText, explainSeparation } from './differences';
import { findHostsApart, listSamples, repeatKey, type Pair, type Sample } from './pairs';
import { describeNoValidPoint, POOLING_ADVICE, sideTitle, startSentence } from './wording';

const NEW_BASELINE = 'This result starts a new baseline for later runs.';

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
  const latest = [...groupBy(earlier, keyOf).values()].flatMap((alike) => alike.slice(0, 1));
  throw new Error(explainNoneEarlier(other, wanted, latest));
}

function explainNoneEarlier(
  { name }: Side,
  wanted: readonly Sample[],
  earlier: readonly Sample[],
): string {
  const title = sideTitle(name);
  const pairs = earlier.flatMap((a) => wanted.map((b) => ({ a, b })).filter(areRelated));
  const [before, now] =
    pairs.map(({ a, b }) => findHostsApart([a, b])).find(({ length }) => length > 1) ?? [];
  if (now !== undefined) {
    return startSentence(
      `${title} was measured on ${now}, but the earlier results are from other hosts, such as ${before}. ${POOLING_ADVICE}`,
    );
  }
  const isComparable = ({ a, b }: Pair): boolean => a.workload === b.workload;
  const isSamePoint = ({ a, b }: Pair): boolean => a.point.fingerprint === b.point.fingerprint;
  const [closest] = filterOrAll(filterOrAll(pairs, isComparable), isSamePoint)
    .map((pair) => ({ ...pair, reasons: explainSeparation(pair) }))
    .toSorted((one, other) => one.reasons.length - other.reasons.length);
  if (!closest)
    return `There is no baseline yet, because no result before ${title} has any of the same points. ${NEW_BASELINE}`;
  const { id } = closest.a.record;
  const anyway = isComparable(closest)
    ? ` To compare with the earlier result anyway, give its id in place of last:N: ${id}`
    : '';
  return `No result before ${title} has the same points in the same set-up. The most similar one, ${id}, differs in these ways: ${differencesText(closest.reasons, 5)}. ${NEW_BASELINE}${anyway}`;
}

/** The same workload, or the same point of a profile that was edited since. */
function areRelated({ a, b }: Pair): boolean {
  if (a.workload === b.workload) return true;
  return a.record.profile === b.record.profile && pointTitle(a.point) === pointTitle(b.point);
}
