import { groupBy } from '#common/lists';
import { counted, listed } from '#common/words';
import { describePoint, pointTitle } from '#languages';
import { computeAdvantage } from '../benchmarks/advantage';
import { percentileRange } from '../percentiles';
import { importSeriesKey, isBroken } from '../repeats';
import { listChanges } from './changeText';
import type { ComparedPoint, Comparison, Side } from './comparison';
import { differencesText, explainClosestMismatch, listDifferences } from './differences';
import { testChanges, combineOutcomes, hasFixedRate, hasTooFewIosForTail } from './figures';
import { findHostsApart, lacksProfile, pairSamples, listValidRuns, listSamples } from './pairs';
import type { Pair, Sample } from './pairs';
import { chooseAlpha, describePairedTest, summarizeRounds } from './pairedRounds';
import { findSharedTurns, hasAllRounds } from './rounds';
import { tookTurns } from './sides';
import { describeNoValidPoint, describeTests, POOLING_ADVICE, STATUS_PHRASES } from './wording';
import { sideTitle, startSentence, writeConclusion } from './wording';

/** A smaller difference between two kinds of mean hardly shows in a table. */
const VISIBLE_SHARE = 1e-4;

/** Whether B is better than A. Throws, with the reason, where they have nothing to compare. */
export function compareSides(a: Side, b: Side): Comparison {
  const names = { a: summariseSide(a), b: summariseSide(b) };
  const advantage = computeAdvantage(a, b);
  if (advantage) {
    const { conclusion, differences, notes } = advantage;
    return {
      ...names,
      conclusion,
      isInterleaved: tookTurns(a.records, b.records),
      points: [],
      unmatched: { a: [], b: [] },
      broken: [],
      differences,
      notes,
      advantage,
    };
  }

  const [ofA, ofB] = [requireSamples(a), requireSamples(b)];
  const { pairs, unmatched } = pairSamples(ofA, ofB);
  const importNotes = [...listImportNotes(a, ofA), ...listImportNotes(b, ofB)];
  const hostNotes = [...listHostNotes(a, ofA), ...listHostNotes(b, ofB)];
  if (hostNotes.length > 0) hostNotes.push(POOLING_ADVICE);
  if (pairs.length === 0) {
    const mismatch = explainClosestMismatch(ofA, ofB);
    const isHostTheCause = hostNotes.length > 0 && mismatch.length === 0;
    const reasons = isHostTheCause
      ? [
          startSentence(`${sideTitle(a.name)} and ${sideTitle(b.name)} cannot be compared.`),
          ...hostNotes,
        ]
      : [explainNoPairs(a, b, mismatch)];
    throw new Error([...reasons, ...importNotes].join(' '));
  }
  const turns = findSharedTurns([a, b]);
  const isFinished = hasAllRounds([a, b]);
  const alpha = turns && chooseAlpha(turns, isFinished);
  const { changes, overall, tests } = testChanges(pairs, turns, alpha);
  const [titleInA, titleInB] = [titleMaker(ofA), titleMaker(ofB)];
  const compared = pairs.map((pair) => ({
    pair,
    point: toComparedPoint(pair, titleInB(pair.b), changes.get(pair) ?? {}),
  }));
  const findings = {
    ...names,
    points: compared.map(({ point }) => point),
    isInterleaved: turns !== undefined || areInterleaved(pairs),
    paired: turns && summarizeRounds(compared, turns, { isFinished, tests }),
    overall,
    unmatched: { a: unmatched.a.map(titleInA), b: unmatched.b.map(titleInB) },
    broken: [
      ...new Set(b.records.flatMap(({ points }) => points.filter(isBroken).map(pointTitle))),
    ],
  };
  return {
    ...findings,
    conclusion: writeConclusion(findings),
    differences: listDifferences(pairs),
    notes: [
      ...[a, b].flatMap(listSideNotes),
      ...hostNotes,
      ...importNotes,
      ...listSamplingNotes(a),
      ...listPairNotes(pairs, turns ? 0 : tests),
      ...(turns ? [describePairedTest(turns, tests)] : []),
    ],
  };
}

function requireSamples(side: Side): Sample[] {
  const samples = listSamples(side);
  if (samples.length > 0) return samples;
  throw new Error(describeNoValidPoint(side.name));
}

/** Points with one run each have no outcome, so their order does not matter. */
function areInterleaved(pairs: readonly Pair[]): boolean {
  const recordsOf = ({ runs }: Sample): Side['records'] => runs.map(({ record }) => record);
  const repeated = pairs.filter(({ a, b }) => a.runs.length + b.runs.length > 2);
  return repeated.length > 0 && repeated.every(({ a, b }) => tookTurns(recordsOf(a), recordsOf(b)));
}

function summariseSide({ name, records }: Side): Comparison['a'] {
  return { name, records: records.map(({ id }) => id) };
}

function toComparedPoint(
  { a, b }: Pair,
  title: string,
  changes: ComparedPoint['changes'],
): ComparedPoint {
  const { name, rd, loops } = b.point;
  const { mainFigure, rateUnit } = describePoint(b.point);
  const [tailA, tailB] = [a, b].map(({ point }) => percentileRange(point, 'latencyP99Ms'));
  const isBounded = [a, b].some(({ point }) => point.metrics.latencyP99Ms === undefined);
  const compared: ComparedPoint = {
    name,
    rd,
    loops,
    title,
    record: b.record.id,
    runs: { a: a.runs.length, b: b.runs.length },
    mainFigure,
    rateUnit,
    hasFixedRate: hasFixedRate(b) || undefined,
    changes,
    tailBounds: isBounded && tailA && tailB ? { a: tailA, b: tailB } : undefined,
    verdict: combineOutcomes(changes),
    doubts: [
      ...a.point.verdicts.map((warning) => ({ ...warning, side: 'a' as const })),
      ...b.point.verdicts.map((warning) => ({ ...warning, side: 'b' as const })),
    ],
  };
  const differs = (shown: number, plain = shown): boolean =>
    Math.abs(shown / plain - 1) > VISIBLE_SHARE;
  const hasGeometricMeans = listChanges(compared).some(
    ({ figure, change }) =>
      !change.atLeast &&
      (differs(change.a, a.point.metrics[figure]) || differs(change.b, b.point.metrics[figure])),
  );
  return hasGeometricMeans ? { ...compared, hasGeometricMeans } : compared;
}

/** Gives each sample's title. Where two would be equal, each gets its excerpt's heading. */
function titleMaker(samples: readonly Sample[]): (sample: Sample) => string {
  const namesakes = groupBy(samples, ({ point }) => pointTitle(point));
  return ({ point }) => {
    const title = pointTitle(point);
    return point.title && namesakes.get(title)?.length !== 1 ? `${title} (${point.title})` : title;
  };
}

function explainNoPairs(a: Side, b: Side, miss: readonly string[]): string {
  const reason =
    miss.length > 0
      ? `The two most similar points differ in these ways: ${differencesText(miss, 5)}.`
      : 'Either their workloads differ, or one side has the same point from several set-ups, such as two firmware versions under one label. Give each set-up its own label.';
  return startSentence(
    `${sideTitle(a.name)} and ${sideTitle(b.name)} cannot be compared, because they have no point with the same workload. ${reason}`,
  );
}

function listSideNotes(side: Side): string[] {
  const runs = listValidRuns(side);
  const all = side.records.flatMap(({ points }) => points.filter(({ kind }) => kind === 'measure'));
  const leftOut = all.length - runs.length;
  const title = sideTitle(side.name);
  const unfinished = side.records.filter(({ status }) => status !== 'completed');
  return [
    runs[0]?.record.request.smoke &&
      startSentence(`${title} has only smoke tests, which run each point for two seconds.`),
    leftOut > 0 &&
      `The figures of ${title} leave out ${counted(leftOut, 'run')} in which a point was cut short, had errors or was only a smoke test.`,
    unfinished.length > 0 &&
      `In ${title}, ${listed(unfinished.map(({ id, status }) => `the run ${id} ${STATUS_PHRASES[status]}`))}.`,
  ].filter((note) => typeof note === 'string');
}

function listHostNotes({ name }: Side, samples: readonly Sample[]): string[] {
  const hosts = findHostsApart(samples);
  if (hosts.length === 0) return [];
  return [
    `The runs of ${sideTitle(name)} were measured on different hosts (${listed(hosts, 'and', 3)}), so they are not repeats of each other.`,
  ];
}

/** Both sides are sampled in one way. */
function listSamplingNotes({ poolsHosts, averagesRepeats }: Side): string[] {
  return [
    poolsHosts && 'Hosts are pooled, so the differences between them count as random variation.',
    averagesRepeats &&
      'Each result counts as one run, with the mean of its repeats. For a more precise answer, add more results. More repeats within a result help little.',
  ].filter((note) => typeof note === 'string');
}

/** Says why imports of one point were not averaged, where only their paths keep them apart. */
function listImportNotes({ name }: Side, samples: readonly Sample[]): string[] {
  const imports = samples.filter(({ record }) => record.imported);
  const apart = [...groupBy(imports, ({ point }) => point.fingerprint).values()]
    .filter((alike) => new Set(alike.map(({ record }) => importSeriesKey(record))).size > 1)
    .flat();
  if (apart.length === 0) return [];
  const paths = listed([...new Set(apart.map(({ record }) => record.profile))], 'and', 4);
  return [
    `In ${sideTitle(name)}, ${paths} are not averaged. Imported files count as repeats only if their paths differ only in numbers, as ssd-1.json and ssd-2.json do.`,
  ];
}

function listPairNotes(pairs: readonly Pair[], tests: number): string[] {
  return [
    pairs.some(sharesRecords) && 'Some runs are on both sides, which hides any difference.',
    pairs.some(lacksProfile) &&
      'Runs that were imported without their profile are matched only by the settings that their output shows. Other settings may differ.',
    pairs.some(({ a, b }) => [a, b].some(({ point }) => point.bounds?.latencyP99Ms)) &&
      'Some p99 latencies are known only as a range. A change is shown only where the two ranges do not overlap, and it is the smallest possible change.',
    pairs.some(
      (pair) => percentileRange(pair.b.point, 'latencyP99Ms') && hasTooFewIosForTail(pair),
    ) &&
      'At some points, the runs of a side have too few I/Os for a reliable p99 latency, so p99 is not compared there. To compare it, give those points more time or more data.',
    pairs.some(({ a, b }) => (a.runs.length === 1) !== (b.runs.length === 1)) &&
      'Where one side has only one run, it is assumed to vary as much as the other side.',
    tests > 0 &&
      `${describeTests(tests)} This assumes that nothing else changed between the runs of the two sides, so measure them in turns if you can.`,
  ].filter((note) => typeof note === 'string');
}

function sharesRecords({ a, b }: Pair): boolean {
  const ofA = new Set(a.runs.map(({ record }) => record.id));
  return b.runs.some(({ record }) => ofA.has(record.id));
}
