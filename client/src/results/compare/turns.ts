// The answer of a comparison in turns: a ranking, a bound on any difference, or the rounds that are needed.
import { posix } from 'node:path';
import { describeError } from '#common/errors';
import { groupBy } from '#common/lists';
import { percentText, secondsText, throughputText } from '#common/numberText';
import type { JobTiming, Turns } from '#common/record';
import { listed } from '#common/words';
import { adapterFor } from '#languages';
import { withoutCached } from '../quality/pageCache';
import type { StoredRecord } from '../store';
import type { Comparison, Outcome, PairedRounds, Side } from './comparison';
import { SUSPECT_PCT } from './figures';
import { compareSides } from './index';
import { listValidRuns } from './pairs';
import { hasAllRounds, roundOf } from './rounds';
import {
  describeNoDifference,
  describeUnfinishedRounds,
  sideTitle,
  startSentence,
} from './wording';
import { describeComparedWarnings, writeOutcome } from './wording';

/** What `benchlens ab` prints as JSON. It is a contract: fields are added, and never renamed. */
export interface TurnsResult {
  readonly sides: readonly { readonly name: string; readonly records: readonly string[] }[];
  /** As many as were planned. */
  readonly rounds: number;
  readonly seed: number;
  readonly isFinished: boolean;
  readonly conclusion: string;
  /** The best first, where sides differ. A side's rank is 1 more than the sides that are better. */
  readonly ranking?: readonly RankedSide[] | undefined;
  /** For each pair of sides, with the earlier as A. */
  readonly comparisons: readonly Comparison[];
}

interface RankedSide {
  readonly name: string;
  readonly rank: number;
}

/** Takes all sides of the comparison, in their order. */
export function compareTurns(sides: readonly Side[], turns: Turns): TurnsResult {
  const isFinished = hasAllRounds(sides);
  const attempts = sides.flatMap((a, at) => sides.slice(at + 1).map((b) => tryCompare(a, b)));
  const comparisons = attempts.filter((attempt) => typeof attempt !== 'string');
  const common = {
    sides: sides.map(({ name, records }) => ({ name, records: records.map(({ id }) => id) })),
    rounds: turns.rounds,
    seed: turns.seed,
    isFinished,
  };
  if (!isFinished) {
    const rounds = Math.min(...sides.map((side) => countRounds(side, turns)));
    const conclusion = describeUnfinishedRounds({
      rounds,
      plannedRounds: turns.rounds,
      isFinished,
    });
    return { ...common, conclusion, comparisons };
  }
  const obstacle = attempts.find((attempt) => typeof attempt === 'string');
  if (obstacle) return { ...common, conclusion: `There is no answer. ${obstacle}`, comparisons };
  const ranking = rankSides(sides, comparisons);
  const sentences = [
    ...withDisks(describeOutcome(sides, comparisons, ranking), { sides, comparisons, turns }),
    describeComparedWarnings(comparisons.flatMap(({ points }) => points)),
  ];
  return { ...common, conclusion: sentences.filter(Boolean).join(' '), ranking, comparisons };
}

/** `stored` come newest first. The time of an I/O test is all waiting, so it says nothing of a job. */
export function findJobTiming(stored: readonly StoredRecord[]): JobTiming | undefined {
  for (const { profile, points } of stored) {
    const job = points.findLast(({ timing, complete }) => timing && complete);
    const { elapsedSec, waitedSec } = job?.metrics ?? {};
    const hasIoTest = points.some(({ timing }) => !timing);
    if (elapsedSec && waitedSec !== undefined && !hasIoTest)
      return { profile, elapsedSec, waitedSec };
  }
  return undefined;
}

/** Or why they cannot be compared. */
function tryCompare(a: Side, b: Side): Comparison | string {
  try {
    return compareSides(a, b);
  } catch (error) {
    return describeError(error);
  }
}

function countRounds(side: Side, { rounds }: Turns): number {
  const runs = listValidRuns(side);
  const sizes = [
    ...groupBy(runs, ({ record, point }) => roundOf(point, record.request, rounds)).values(),
  ];
  const whole = (side.records.at(-1)?.plannedPoints ?? 0) / rounds;
  return sizes.filter(({ length }) => length >= whole).length;
}

/** Of B against A, over all points. */
function judgePair({ points, overall }: Comparison): Outcome | 'mixed' {
  const outcomes = [...withoutCached(points, ({ doubts }) => doubts), overall].map(
    (one) => one?.verdict,
  );
  const has = (outcome: Outcome): boolean =>
    outcomes.includes(outcome) || outcomes.includes('mixed');
  if (has('better')) return has('worse') ? 'mixed' : 'better';
  return has('worse') ? 'worse' : 'within-noise';
}

/** Absent where no side differs from another, or where one is better in some ways and worse in others. */
function rankSides(
  sides: readonly Side[],
  comparisons: readonly Comparison[],
): RankedSide[] | undefined {
  const outcomes = comparisons.map(judgePair);
  const losers = comparisons.flatMap(({ a, b }, at) => {
    if (outcomes[at] === 'better') return a.name;
    return outcomes[at] === 'worse' ? b.name : [];
  });
  if (losers.length === 0 || outcomes.includes('mixed')) return undefined;
  return sides
    .map(({ name }) => ({ name, rank: 1 + losers.filter((loser) => loser === name).length }))
    .toSorted((one, other) => one.rank - other.rank);
}

function describeOutcome(
  sides: readonly Side[],
  comparisons: readonly Comparison[],
  ranking: readonly RankedSide[] | undefined,
): string[] {
  if (sides.length === 2) return comparisons.map(writeOutcome);
  if (ranking) {
    const places = [...groupBy(ranking, ({ rank }) => rank)].map(
      ([rank, own]) =>
        `${rank}. ${listed(
          own.map(({ name }) => name),
          'and',
          Infinity,
        )}`,
    );
    const placeOf = (side: string): number => ranking.findIndex(({ name }) => name === side);
    const neighbours = comparisons
      .filter(({ a, b }) => Math.abs(placeOf(a.name) - placeOf(b.name)) === 1)
      .toSorted(
        (x, y) => placeOf(x.a.name) + placeOf(x.b.name) - placeOf(y.a.name) - placeOf(y.b.name),
      );
    return [`Ranking, best first: ${places.join('; ')}.`, ...neighbours.map(writeOutcome)];
  }
  const differing = comparisons.filter((comparison) => judgePair(comparison) !== 'within-noise');
  if (differing.length > 0)
    return [
      'The sides cannot be ranked, because one is better in some ways and worse in others.',
      ...differing.map(writeOutcome),
    ];

  const all = comparisons.flatMap(({ paired }) => paired ?? []);
  const titles = sides.map(({ name }) => sideTitle(name, 'side'));
  return [describeNoDifference(titles, findLeastPrecise(all))];
}

function findLeastPrecise(all: readonly PairedRounds[]): PairedRounds {
  const open = all.filter(({ boundPct = Infinity }) => boundPct > SUSPECT_PCT);
  const most = Math.max(0, ...open.map(({ moreRounds = Infinity }) => moreRounds));
  return {
    rounds: Math.min(...all.map(({ rounds }) => rounds)),
    plannedRounds: all[0]?.plannedRounds ?? 0,
    isFinished: true,
    boundPct: Math.max(...all.map(({ boundPct = Infinity }) => boundPct)),
    moreRounds: Number.isFinite(most) ? most : undefined,
  };
}

/**
 * For a program's own I/O tests, adds which disk writes faster, and what that can be worth to a job.
 * Where none does, the outcome stays first, since it says whether one could have been missed.
 */
function withDisks(
  outcome: readonly string[],
  {
    sides,
    comparisons,
    turns,
  }: { sides: readonly Side[]; comparisons: readonly Comparison[]; turns: Turns },
): readonly string[] {
  const records = sides.flatMap((side) => side.records);
  const custom = adapterFor(records[0] ?? {}).customResults;
  if (!custom) return outcome;
  const timing = findJobTiming(records) ?? turns.job;
  const job = timing ? [describeJob(timing)] : [];
  const fastest = describeFastestWrites(sides, comparisons, custom.writeTest);
  return fastest ? [fastest, ...job, ...outcome] : [...outcome, ...job];
}

function describeFastestWrites(
  sides: readonly Side[],
  comparisons: readonly Comparison[],
  test: string,
): string | undefined {
  const results = comparisons.flatMap(({ a, b, points }) =>
    points.flatMap(({ name, hasGeometricMeans, changes: { mibPerSec: change } }) => {
      if (name !== test || !change) return [];
      const both = [
        { name: a.name, rate: change.a },
        { name: b.name, rate: change.b },
      ] as const;
      const [slower, faster] = change.b > change.a ? both : [both[1], both[0]];
      const isSure = change.verdict === 'better' || change.verdict === 'worse';
      return { faster, slower, isSure, hasGeometricMeans };
    }),
  );
  const isFastest = ({ name }: Side): boolean =>
    results.every(
      ({ faster, slower, isSure }) => slower.name !== name && (faster.name !== name || isSure),
    );
  const fastest = sides.find(isFastest)?.name;
  const [closest] = results
    .filter(({ faster }) => faster.name === fastest)
    .toSorted((x, y) => x.faster.rate / x.slower.rate - y.faster.rate / y.slower.rate);
  if (!closest) return undefined;
  const { faster, slower, hasGeometricMeans } = closest;
  const means = hasGeometricMeans ? ' (geometric means)' : '';
  return startSentence(
    `${sideTitle(faster.name, 'side')} writes faster: ${throughputText(faster.rate)}, against ${throughputText(slower.rate)} for ${sideTitle(slower.name, 'side')}${means}.`,
  );
}

function describeJob({ profile, elapsedSec, waitedSec }: JobTiming): string {
  const share = percentText((100 * waitedSec) / elapsedSec);
  return `The job ${posix.basename(profile)} waited ${secondsText(waitedSec)} of its ${secondsText(elapsedSec)}, so a faster disk can save at most ${share} of its time.`;
}
