// The conclusion of a comparison: the outcome first, then what limits it, then the next step.
import { groupBy } from '#common/lists';
import { signedPercent } from '#common/numberText';
import type { RunStatus } from '#common/record';
import { capitalize, counted, grouped, listed } from '#common/words';
import { describeWarnings } from '../quality';
import { withoutCached } from '../quality/pageCache';
import { changeText, directionText, findMainChange, isTooNoisy, listChanges } from './changeText';
import {
  CHANCE_NOTE,
  excludesZeroByChance,
  findLargestChange,
  rateWord,
  shownPointOutcome,
  type NamedChange,
  type PointOutcome,
} from './changeText';
import type { ComparedPoint, Comparison, PairedRounds } from './comparison';
import { needsRepeating, SUSPECT_PCT } from './figures';
import { MOST_MORE_RUNS } from './statistics';

type UnwordedComparison = Omit<Comparison, 'conclusion' | 'differences' | 'notes'>;

/** A comparison without its cached points, and with its sides named as in a sentence. */
interface ConclusionFacts extends Omit<UnwordedComparison, 'a' | 'b'> {
  readonly a: string;
  readonly b: string;
  /** The points whose outcome is not inconclusive. */
  readonly decided: readonly ComparedPoint[];
}

export const NOT_IN_TURNS =
  'They were not measured in turns, so something else that changed over time may explain the difference.';

export const POOLING_ADVICE =
  'If the hosts are identical, as the temporary runners of a CI system are, add --pool-hosts on the command line.';

/** Each follows "the run". */
export const STATUS_PHRASES: Readonly<Record<RunStatus, string>> = {
  running: 'is still running',
  completed: 'completed',
  failed: 'failed',
  cancelled: 'was cancelled',
  interrupted: 'was interrupted',
};

/** With fewer rounds than this, their noise is too uncertain to say that more would not help. */
const LEAST_ROUNDS_FOR_ESTIMATE = 4;

/** A larger bound tells a reader nothing. */
const LARGEST_USEFUL_BOUND_PCT = 100;

/** A name that is one plain word, such as "new" or "A", could be read as a part of the sentence. */
export function sideTitle(name: string, noun: 'label' | 'side' = 'label'): string {
  return /^\p{L}+$/u.test(name) ? `${noun} ${name}` : name;
}

/** Only the noun gets a capital, since a name is the user's. */
export function startSentence(text: string): string {
  return text.replace(/^(label|side) (?=\p{L}+(?:[ ,:]|$))/u, capitalize);
}

export function writeConclusion(all: UnwordedComparison): string {
  const isFinished = all.paired?.isFinished ?? true;
  const warnings = isFinished && describeComparedWarnings(all.points);
  return [writeOutcome(all), warnings].filter(Boolean).join(' ');
}

/** Points with one title count as one, so this also takes those of several comparisons. */
export function describeComparedWarnings(points: readonly ComparedPoint[]): string | undefined {
  const byTitle = groupBy(
    withoutCached(points, ({ doubts }) => doubts),
    ({ title }) => title,
  );
  return describeWarnings([...byTitle.values()].map((own) => own.flatMap(({ doubts }) => doubts)));
}

/** The conclusion without its quality warnings. */
export function writeOutcome(all: UnwordedComparison): string {
  const { unmatched, broken, paired } = all;
  if (paired && !paired.isFinished) return describeUnfinishedRounds(paired);
  const noun = paired ? 'side' : 'label';
  const [a, b] = [sideTitle(all.a.name, noun), sideTitle(all.b.name, noun)];
  const points = withoutCached(all.points, ({ doubts }) => doubts);
  const decided = points.filter((point) => shownPointOutcome(point) !== 'cannot-tell');
  const facts = { ...all, a, b, points, decided };
  const cached = all.points.length - points.length;
  const suspects = points
    .filter((point) => point.verdict === 'within-noise' && needsRepeating(point))
    .map(({ title }) => title);
  const missing = unmatched.a.length;
  const sentences = [
    broken.length > 0 && `${b} had I/O errors, or did no I/O, at ${pointsText(broken)}.`,
    ...describeOutcome(facts),
    describeOverall(facts),
    suspects.length > 0 &&
      !paired &&
      `${b} may be worse at ${pointsText(suspects)}, but more repeats are needed to be sure.`,
    ...describeInconclusivePoints(facts),
    cached > 0 && `This leaves out ${counted(cached, 'point')} that probably measured a cache.`,
    missing > 0 && `${b} has no result for ${counted(missing, 'point')} of ${a}.`,
  ];
  return sentences.flatMap((sentence) => (sentence ? startSentence(sentence) : [])).join(' ');
}

export function describeNoValidPoint(name: string): string {
  return startSentence(`${sideTitle(name)} has no point that finished without errors.`);
}

export function describeUnfinishedRounds({ rounds, plannedRounds }: PairedRounds): string {
  return `There is no answer yet, because the comparison has finished only ${rounds} of its ${counted(plannedRounds, 'round')}.`;
}

/** Rounds are never added to a finished comparison: testing until a difference shows would find false ones. */
export function describeNoDifference(titles: readonly string[], paired: PairedRounds): string {
  const { plannedRounds, boundPct = Infinity } = paired;
  const sides = listed(titles, 'and', Infinity);
  const bound = `${grouped(boundPct < 10 ? Math.ceil(boundPct * 10) / 10 : Math.ceil(boundPct))}%`;
  if (boundPct <= SUSPECT_PCT) {
    return `No significant difference was found between ${sides}. Any real difference is very likely no more than ${bound}.`;
  }
  const reason =
    boundPct <= LARGEST_USEFUL_BOUND_PCT
      ? `No significant difference was found, but a difference of up to ${bound} is still possible.`
      : `With ${counted(plannedRounds, 'round')} and this much variation, even a very large difference could be missed.`;
  return `The comparison of ${sides} is inconclusive. ${reason} ${adviseOnRounds(paired)}`;
}

/** `scope` follows the number of tests. */
export function describeTests(tests: number, scope = ''): string {
  return `The range with each change is its 95% confidence interval. The outcomes take into account that ${counted(tests, 'figure')} ${tests === 1 ? 'was' : 'were'} tested${scope}, so two identical systems are called better or worse in at most 1 of 20 comparisons.`;
}

function adviseOnRounds({ plannedRounds, moreRounds }: PairedRounds): string {
  if (moreRounds !== undefined)
    return `Compare again with ${plannedRounds + moreRounds} rounds, which will probably be enough.`;
  return plannedRounds < LEAST_ROUNDS_FOR_ESTIMATE
    ? 'Compare again with more rounds.'
    : `Even ${MOST_MORE_RUNS} more rounds would probably not be enough, so give each point more time or more data, or stop other load on the system.`;
}

function describeOutcome(facts: ConclusionFacts): string[] {
  const { a, b, points, decided, overall, isInterleaved, paired } = facts;
  const has = (outcome: 'better' | 'worse'): boolean =>
    overall?.verdict === outcome ||
    decided.some(({ verdict }) => verdict === outcome || verdict === 'mixed');
  const [only] = decided.length === 1 ? decided : [];
  const place = only && points.length > 1 ? ` at ${pointsText([only.title])}` : '';
  if (!has('better') && !has('worse')) {
    if (paired) return [describeNoDifference([a, b], paired)];
    if (decided.length === 0) return describeInconclusive(facts);
    const where = only ? place : ` at ${shareText(decided.length, points.length, 'any')}`;
    return [
      `No significant difference was found between ${a} and ${b}${where}.`,
      ...(only ? describeInterval(findMainChange(only)) : []),
    ];
  }
  const outcome =
    has('better') && has('worse')
      ? `${b} is better than ${a} in some ways and worse in others`
      : `${b} is ${has('better') ? 'better' : 'worse'} than ${a}`;
  const changes = only ? pickSignificantChanges(only) : [];
  const sentences =
    changes.length > 0
      ? [
          `${outcome}${place}: it has ${changes.map(amountText).join(', but ')}.`,
          ...(changes.length === 1 ? describeInterval(changes[0]) : []),
        ]
      : countOutcomes(outcome, facts);
  return isInterleaved ? sentences : [...sentences, NOT_IN_TURNS];
}

function countOutcomes(outcome: string, { points, decided }: ConclusionFacts): string[] {
  if (decided.every(({ verdict }) => verdict === 'within-noise'))
    return [`${outcome} on average, though no single point shows a significant difference.`];
  const kinds = (['better', 'worse', 'mixed', 'within-noise'] as const)
    .map((kind) => ({ kind, count: decided.filter(({ verdict }) => verdict === kind).length }))
    .filter(({ count }) => count > 0);
  if (kinds.length === 1) return [`${outcome} at ${shareText(decided.length, points.length)}.`];
  const phrases: Partial<Record<PointOutcome, string>> = {
    mixed: 'is both better and worse',
    'within-noise': 'shows no significant difference',
  };
  const parts = kinds.map(
    ({ kind, count }) => `${phrases[kind] ?? `is ${kind}`} at ${counted(count, 'point')}`,
  );
  return [
    `${outcome}.`,
    `Of the ${grouped(points.length)} points, it ${listed(parts)}.`,
    ...describeLargestChanges(decided),
  ];
}

/** An average would hide where the sides differ. */
function describeLargestChanges(points: readonly ComparedPoint[]): string[] {
  return (['better', 'worse'] as const).flatMap((outcome) => {
    const largest = findLargestChange(points, outcome);
    if (!largest) return [];
    const noun = outcome === 'better' ? 'gain' : 'loss';
    return `Its largest ${noun} is ${amountText(largest)}, at ${pointsText([largest.title])}.`;
  });
}

/** One for each direction. The main figure stands for those that changed with it. */
function pickSignificantChanges(point: ComparedPoint): NamedChange[] {
  const all = [findMainChange(point) ?? [], listChanges(point)].flat();
  return (['better', 'worse'] as const).flatMap(
    (outcome) => all.find(({ change }) => change.verdict === outcome) ?? [],
  );
}

/** Where no point has an outcome. */
function describeInconclusive({ a, b, points }: ConclusionFacts): string[] {
  const isRepeated = points.some(({ verdict }) => verdict !== 'cannot-tell');
  const [only] = points.length === 1 ? points : [];
  const main = only && findMainChange(only);
  return [
    `The comparison of ${a} and ${b} is inconclusive.`,
    isRepeated
      ? 'There are too few runs, or they vary too much, to tell which is better.'
      : 'With only one run on each side, a difference may be random variation.',
    main ? `In these runs, ${b} had ${amountText(main)}.` : describeRange(points),
    isRepeated ? 'Add more repeats to both sides.' : 'Repeat both sides at least 3 times.',
  ];
}

/** Where other points have an outcome. */
function describeInconclusivePoints({ points, decided }: ConclusionFacts): string[] {
  if (decided.length === 0) return [];
  const single = points.filter(({ verdict }) => verdict === 'cannot-tell');
  const noisy = points.length - decided.length - single.length;
  const subject = (count: number): string =>
    `${grouped(count)} of the ${grouped(points.length)} points ${count === 1 ? 'is' : 'are'} inconclusive`;
  return [
    noisy > 0 ? `${subject(noisy)}, because the runs are too few or vary too much.` : '',
    single.length > 0
      ? `${subject(single.length)}, because there is only one run on each side.`
      : '',
    describeRange(single),
  ];
}

function describeInterval(named: NamedChange | undefined): string[] {
  if (!named?.change.intervalPct || named.change.atLeast) return [];
  const [low, high] = named.change.intervalPct.map(signedPercent);
  if (excludesZeroByChance(named.change))
    return [`The range of the change in ${named.name} is ${low} to ${high}.`, CHANCE_NOTE];
  return [`The real change in ${named.name} is very likely between ${low} and ${high}.`];
}

function describeOverall({ overall, points }: ConclusionFacts): string | undefined {
  if (!overall || isTooNoisy(overall)) return undefined;
  const chance = overall.verdict === 'within-noise' ? ', which may be random variation' : '';
  return `On average over ${counted(overall.points, 'repeated point')}, the change in ${rateWord(points)} is ${changeText(overall)}${chance}.`;
}

/** At a fixed rate the IOPS say nothing, so the latency is given where all points have one. */
function describeRange(points: readonly ComparedPoint[]): string {
  const changes = points.flatMap((point) => findMainChange(point) ?? []);
  const ofRates = changes.filter(({ figure }) => figure === 'iops' || figure === 'mibPerSec');
  const shown = ofRates.length > 0 ? ofRates : changes;
  if (shown.length === 0) return '';
  const [name, ...others] = new Set(shown.map((one) => one.name));
  const percents = shown.map(({ change }) => change.changePct);
  const [low, high] = [Math.min(...percents), Math.max(...percents)].map(signedPercent);
  const range = low === high ? `was ${low}` : `ranged from ${low} to ${high}`;
  return `The measured change in ${others.length === 0 ? name : 'performance'} ${range}.`;
}

/** "12% higher IOPS". */
function amountText({ name, change }: NamedChange): string {
  return `${directionText(change)} ${name}`;
}

/** In quotes, since a name such as "reads" could be taken for a word of the sentence. */
export function pointsText(titles: readonly string[]): string {
  return `the ${titles.length === 1 ? 'point' : 'points'} ${listed(
    titles.map((title) => `"${title}"`),
    'and',
    3,
  )}`;
}

function shareText(some: number, all: number, whole: 'all' | 'any' = 'all'): string {
  if (some < all) return `${grouped(some)} of the ${grouped(all)} points`;
  if (all === 2) return whole === 'all' ? 'both points' : 'either point';
  return `${whole === 'all' ? 'all' : 'any of the'} ${grouped(all)} points`;
}
