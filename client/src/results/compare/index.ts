import { groupBy } from '#common/lists';
import { counted, listed } from '#common/words';
import { describePoint, pointTitle } from '#languages';
import { computeAdvantage } from '../benchmarks/advantage';
import { percentileRange } from '../percentiles';
import { importSeriesKey, isBroken } from '../repeats';
import type { ComparedPoint, Comparison, Side } from './comparison';
import { explainClosestMismatch, listDifferences } from './differences';
import { testChanges, combineOutcomes } from './figures';
import { findHostsApart, lacksProfile, pairSamples, listValidRuns, listSamples } from './pairs';
import type { Pair, Sample } from './pairs';
import { chooseAlpha, describePairedTest, summarizeRounds } from './pairedRounds';
import { findSharedTurns, hasAllRounds } from './rounds';
import { tookTurns } from './sides';
import { POOLING_ADVICE, writeConclusion } from './wording';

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
      ? [`${a.name} and ${b.name} cannot be compared.`, ...hostNotes]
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
  throw new Error(`${side.name} has no point that ran to its end without errors.`);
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
  return {
    name,
    rd,
    loops,
    title,
    record: b.record.id,
    runs: { a: a.runs.length, b: b.runs.length },
    mainFigure,
    rateUnit,
    changes,
    tailBounds: isBounded && tailA && tailB ? { a: tailA, b: tailB } : undefined,
    verdict: combineOutcomes(changes),
    doubts: [
      ...a.point.verdicts.map((warning) => ({ ...warning, side: 'a' as const })),
      ...b.point.verdicts.map((warning) => ({ ...warning, side: 'b' as const })),
    ],
  };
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
      ? `The closest differ in ${listed(miss, 'and', 5)}.`
      : 'Either they did different things, or one side has a point in several set-ups, such as two firmwares under one label.';
  return `No point of ${a.name} has the same workload as one of ${b.name}. ${reason}`;
}

function listSideNotes(side: Side): string[] {
  const runs = listValidRuns(side);
  const all = side.records.flatMap(({ points }) => points.filter(({ kind }) => kind === 'measure'));
  const leftOut = all.length - runs.length;
  const unfinished = side.records.filter(({ status }) => status !== 'completed');
  return [
    runs[0]?.record.request.smoke && `${side.name} has only smoke tests, of two seconds each.`,
    leftOut > 0 &&
      `Left out of ${side.name}: ${counted(leftOut, 'run')} of a point that was cut short, had errors or was a smoke test.`,
    unfinished.length > 0 &&
      `Of ${side.name}, ${listed(unfinished.map(({ id, status }) => `${id} is ${status}`))}.`,
  ].filter((note) => typeof note === 'string');
}

function listHostNotes({ name }: Side, samples: readonly Sample[]): string[] {
  const hosts = findHostsApart(samples);
  if (hosts.length === 0) return [];
  return [
    `The runs of ${name} were measured on different hosts (${listed(hosts, 'and', 3)}), so they are not repeats of each other.`,
  ];
}

/** Both sides are sampled in one way. */
function listSamplingNotes({ poolsHosts, averagesRepeats }: Side): string[] {
  return [
    poolsHosts && 'Hosts are pooled, so the differences between them count as noise.',
    averagesRepeats &&
      'Each result counts as one run, with the mean of its repeats. To narrow an interval, add results and not repeats.',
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
    `In ${name}, ${paths} are not averaged. Imports are repeats only if their paths differ in nothing but numbers, as ssd-1.json and ssd-2.json do.`,
  ];
}

function listPairNotes(pairs: readonly Pair[], tests: number): string[] {
  return [
    pairs.some(sharesRecords) && 'Some runs are on both sides, which hides any difference.',
    pairs.some(lacksProfile) &&
      'Runs that were imported without their profile are matched by what their output tells, and may differ in more.',
    pairs.some(({ a, b }) => [a, b].some(({ point }) => point.bounds?.latencyP99Ms)) &&
      'Where a p99 is known only by its bounds, its change is given only if those lie apart, as the least that it can be.',
    pairs.some(({ a, b }) => (a.runs.length === 1) !== (b.runs.length === 1)) &&
      "Where one side has a single run, its noise is taken to be the other side's.",
    tests > 0 &&
      `Each interval is at 95%, over independent runs. Better and worse are corrected for all ${counted(tests, 'test')} (Holm), so equal systems get either in at most 1 comparison of 20. That holds if nothing else changed between A's runs and B's, so let them take turns where you can.`,
  ].filter((note) => typeof note === 'string');
}

function sharesRecords({ a, b }: Pair): boolean {
  const ofA = new Set(a.runs.map(({ record }) => record.id));
  return b.runs.some(({ record }) => ofA.has(record.id));
}
