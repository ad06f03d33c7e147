// The first section of a report: the peak and its checks, or the outcome of a comparison.
import { filterOrAll } from '#common/lists';
import { counted, listed } from '#common/words';
import type { ComparedFigure, Comparison, Side } from '#results/compare/comparison';
import { COUNTED_OUTCOME_WORDS, directionText, intervalText } from '#results/compare/changeText';
import {
  findLargestChange,
  rateWord,
  shownOutcome,
  shownPointOutcome,
} from '#results/compare/changeText';
import { sideTitle, startSentence, STATUS_PHRASES } from '#results/compare/wording';
import { findTies, SUSPECT_PCT } from '#results/compare/figures';
import type { GateReport } from '#results/gate';
import type { StoredRecord } from '#results/store';
import { findBestWithinLatency } from '#results/sweep';
import { describeWarnings, type CheckCoverage } from '#results/quality';
import { figuresPhrase, KNEE_MEANING } from '../figures';
import { withoutCached } from '#results/quality/pageCache';
import { adapterFor, rateUnit } from '#languages';
import { compact, latencyText, signedPercent } from '#common/numberText';
import { BLANK, commonRateUnit, FIGURES, figureTitle, MAIN_FIGURES } from './tables';
import { listComparedRows, type ComparedRow } from './comparison';
import { warningsText, type PointEntry, type MeasuredPoint } from './entries';
import { customSentence, customTiles } from '../customResults';
import type { CustomResults } from '#languages/adapter';
import { describePeers, describeRepeats } from './spread';
import type { Conclusion, BenchmarkSection, Tile, OutcomeColour, SweepView } from './view';
import { summarizeRunValidation } from '../validation';

type TitledPoint = MeasuredPoint & { readonly title: string };

interface ConclusionFacts {
  readonly benchmarks: readonly BenchmarkSection[];
  readonly coverage: CheckCoverage;
  readonly sweeps: readonly SweepView[];
  readonly limitMs?: number | undefined;
}

const TONES: readonly OutcomeColour[] = ['better', 'within-noise', 'mixed', 'worse', 'cannot-tell'];
const SEE = 'See "Warnings and notes" for details.';
const SMOKE = 'This is a smoke test: it shows that the profile runs, not how fast the storage is.';
const ONCE = 'Nothing was repeated, so it is not known how much the figures vary from run to run.';

/** Of one side, or of several that are not compared. */
export function buildConclusion(
  sides: readonly Side[],
  entries: readonly PointEntry[],
  { benchmarks, coverage, sweeps, limitMs }: ConclusionFacts,
): Conclusion {
  const all = entries.flatMap(({ title, measured }) => measured.map((one) => ({ ...one, title })));
  const ofSides = sides.map(({ name }, side) => {
    const own = all.filter((measured) => measured.side === side);
    const headlines = benchmarks.filter((section) => section.side === side).map((e) => e.headline);
    const custom = findCustomResults(own);
    const parts = [custom ? customSentence(custom, own) : describePeak(own), ...new Set(headlines)];
    const sentences = parts.filter(Boolean).map((part) => part.replace(/\.?$/, '.'));
    const text = sentences.join(' ') || 'There are no figures.';
    return sides.length > 1 ? `${name}: ${text}` : text;
  });
  const [text = '', ...others] = [...describeSides(sides, all), ...ofSides];
  const endings = describeUnfinished(sides);
  const rated = all.filter(({ point }) => !point.timing);
  const points = sides.flatMap(({ records }) => records.flatMap((record) => record.points));
  const hasWarning = points.some(({ verdicts }) => verdicts.length > 0);
  const isOnce = rated.length > 0 && rated.every(({ runs }) => runs.length === 1);
  const warning = describeWarnings(rated.map(({ warnings }) => warnings));
  const quality = [...(warning ? [`${warning} ${SEE}`] : []), ...describeCoverage(coverage)];
  const [only] = rated.length === 1 ? rated : [];
  const repeats = (only && describeRepeats(only)) ?? [];
  const custom = findCustomResults(all);
  const knee = sides.length === 1 ? describeKnee(sweeps, all) : [];
  const tiles = custom ? customTiles(custom, all) : buildTiles(preferValid(all), limitMs);
  return {
    text,
    tone: hasWarning || endings.length > 0 ? 'mixed' : undefined,
    tiles: sides.length === 1 ? tiles : [],
    tally: [],
    remarks: [...others, ...knee, ...endings, ...quality, isOnce ? ONCE : repeats].flat(),
  };
}

export function buildComparisonConclusion(
  comparison: Comparison,
  sides: readonly Side[],
  entries: readonly PointEntry[],
): Conclusion {
  const all = listComparedRows(entries);
  const { conclusion, overall } = comparison;
  const tally = TONES.map((tone) => ({
    tone,
    title: COUNTED_OUTCOME_WORDS[tone],
    count: all.filter((point) => shownPointOutcome(point) === tone).length,
  })).filter(({ count }) => count > 0);
  const has = (tone: OutcomeColour): boolean =>
    overall?.verdict === tone || tally.some((part) => part.tone === tone || part.tone === 'mixed');
  const { paired } = comparison;
  const isOpen = paired
    ? (paired.boundPct ?? Infinity) > SUSPECT_PCT
    : tally.every(({ tone }) => tone === 'cannot-tell');
  const direction = has('better') ? 'better' : isOpen ? 'cannot-tell' : 'within-noise';
  const tiles = [
    overall && {
      title: `Average change in ${rateWord(all)}`,
      figure: signedPercent(overall.changePct),
      detail: `${intervalText(overall)}, over ${counted(overall.points, 'repeated point')}`,
      tone: shownOutcome(overall.verdict, overall),
    },
    largestChangeTile(all, 'better'),
    largestChangeTile(all, 'worse'),
  ];
  return {
    text: conclusion,
    tone: has('worse') ? (has('better') ? 'mixed' : 'worse') : direction,
    tiles: all.length > 1 ? tiles.filter((tile) => tile !== undefined) : [],
    tally: all.length > 1 ? tally : [],
    remarks: [
      ...describeUnfinished(sides),
      ...sides.flatMap(({ name }, side) => describeErrors(name, side, entries)),
    ],
  };
}

/** The gate's answer comes first, and its reasons after the comparison's. */
export function withGate(conclusion: Conclusion, gate: GateReport | undefined): Conclusion {
  if (!gate) return conclusion;
  const tones = { pass: conclusion.tone, fail: 'worse', inconclusive: 'mixed' } as const;
  return {
    ...conclusion,
    text: gate.summary,
    tone: tones[gate.gate],
    remarks: [conclusion.text, ...gate.regressions, ...conclusion.remarks],
  };
}

/** A corruption becomes the headline. What a clean validation covered is the first remark. */
export function withValidation(conclusion: Conclusion, sides: readonly Side[]): Conclusion {
  const summaries = sides.flatMap(({ name, records }) => {
    const summary = summarizeRunValidation(records);
    const prefix = sides.length > 1 ? `${name}: ` : '';
    return summary ? [{ ...summary, sentence: prefix + summary.sentence }] : [];
  });
  const sentences = (corrupt: boolean): string[] =>
    summaries.filter(({ isCorrupt }) => isCorrupt === corrupt).map(({ sentence }) => sentence);
  const remarks = [...sentences(false), ...conclusion.remarks];
  const text = sentences(true).join(' ');
  if (text === '') return { ...conclusion, remarks };
  return { text, tone: 'worse', tiles: [], tally: [], remarks: [conclusion.text, ...remarks] };
}

export function findPeak<T extends MeasuredPoint>(all: readonly T[]): T | undefined {
  return findExtreme(preferValid(all), 'iops');
}

/** A sentence for each run that is a smoke test or did not complete. */
function describeUnfinished(sides: readonly Side[]): string[] {
  return sides.flatMap(({ name, records }) => {
    const sentences = listUnfinished(records).map(({ id, status, points, plannedPoints }) => {
      const done = points.filter(({ kind, complete }) => kind === 'measure' && complete).length;
      const run = records.length > 1 ? `The run ${id}` : 'The run';
      const isKnown = plannedPoints > 0 && (status !== 'running' || points.length > 0);
      const share = isKnown ? `, with ${done} of ${counted(plannedPoints, 'point')} done` : '';
      return `${run} ${STATUS_PHRASES[status]}${share}.`;
    });
    if (records.every(({ request }) => request.smoke)) sentences.unshift(SMOKE);
    return sentences.map((sentence) => (sides.length > 1 ? `${name}: ${sentence}` : sentence));
  });
}

/** A run that has been resumed does not count as unfinished. */
export function listUnfinished(records: readonly StoredRecord[]): StoredRecord[] {
  const resumed = new Set(records.map(({ resumes }) => resumes));
  return records.filter(({ id, status }) => status !== 'completed' && !resumed.has(id));
}

/** Present only where all the points share it. */
function findCustomResults(all: readonly MeasuredPoint[]): CustomResults | undefined {
  const [custom, ...others] = new Set(all.map(({ record }) => adapterFor(record).customResults));
  return others.length === 0 ? custom : undefined;
}

function describePeak(all: readonly TitledPoint[]): string {
  const peak = findPeak(all);
  if (!peak) return '';
  const { point, title } = peak;
  const figures = figuresPhrase(point.metrics, rateUnit(point));
  const cut = point.complete ? '' : ', before it was cut short';
  if (all.length === 1) return `The point "${title}" measured ${figures}${cut}`;
  const peers = peak.isValid ? describePeers(peak, preferValid(all), 'point') : undefined;
  return (
    peers ??
    `The point "${title}" has the highest rate of the ${counted(all.length, 'point')}: ${figures}${cut}`
  );
}

/** Of a single curve only. With several, the chart's table lists their knees. */
function describeKnee(sweeps: readonly SweepView[], all: readonly TitledPoint[]): string[] {
  const [curve, ...others] = sweeps.flatMap(({ title, curves }) =>
    curves.map((own) => ({ ...own, title })),
  );
  const step = others.length === 0 ? curve?.steps[curve.knee ?? -1] : undefined;
  if (!curve || !step) return [];
  const { label, iops, latencyMs } = step;
  // The sentence before it may be about a point of another rd.
  const subject = all.length > curve.steps.length ? `The knee of "${curve.title}"` : 'The knee';
  return [
    `${subject} is at ${label}: ${compact(iops)} ${commonRateUnit(all)}, with a mean latency of ${latencyText(latencyMs)}. ${KNEE_MEANING}`,
  ];
}

/** Several sides begin with their spread, and not with the figures of the first side. */
function describeSides(sides: readonly Side[], all: readonly TitledPoint[]): string[] {
  const named = all
    .filter(({ isValid, point }) => isValid && !point.timing)
    .map((measured) => ({ ...measured, title: sides[measured.side]?.name ?? '' }));
  const peak = findPeak(named);
  const peers = named.filter(({ workload }) => workload === peak?.workload);
  const isOneEach = new Set(peers.map(({ side }) => side)).size === peers.length;
  const sentence = peak && isOneEach && describePeers(peak, named, 'result');
  return sentence ? [sentence] : [];
}

function buildTiles(all: readonly TitledPoint[], limitMs: number | undefined): Tile[] {
  const rate = commonRateUnit(all);
  const tile = (title: string, of: TitledPoint | undefined, figure: ComparedFigure): Tile[] => {
    const cell = of && FIGURES[figure].cell(of.point);
    if (!of || cell?.value === undefined) return [];
    const ties = findTies(of, all, figure).length;
    const name = ties > 1 ? `one of ${ties} points with no significant difference` : of.title;
    const detail = all.length > 1 ? [name, warningsText([of])].filter(Boolean).join(': ') : '';
    return [{ title, figure: cell.text, detail }];
  };
  const tiles =
    all.length === 1
      ? MAIN_FIGURES.flatMap((figure) => tile(figureTitle(figure, rate), all[0], figure))
      : [
          ...tile(`Highest ${rate}`, findExtreme(all, 'iops'), 'iops'),
          ...tile('Highest throughput', findExtreme(all, 'mibPerSec'), 'mibPerSec'),
          ...tile('Lowest latency', findExtreme(all, 'latencyMs', -1), 'latencyMs'),
        ];
  if (limitMs === undefined) return tiles;
  const title = `${rate} within ${latencyText(limitMs)} mean latency`;
  const [within] = tile(title, findBestWithinLatency(all, limitMs), 'iops');
  return [...tiles, within ?? { title, figure: BLANK.text, detail: 'no point meets this limit' }];
}

function describeCoverage({ passed, unchecked }: CheckCoverage): string[] {
  const subjects = new Set(
    unchecked.map(({ subject, isPartial }) => (isPartial ? `${subject} in some runs` : subject)),
  );
  return [
    passed.length > 0 &&
      `These quality checks found no problem: ${listed(passed, 'and', Infinity)}.`,
    subjects.size > 0 &&
      `These checks could not be made: ${listed([...subjects], 'and', Infinity)}. ${SEE}`,
  ].filter((sentence) => sentence !== false);
}

/** Runs with I/O errors are left out of the comparison, so they are reported here. */
function describeErrors(name: string, side: number, entries: readonly PointEntry[]): string[] {
  const failed = entries.filter(({ measured }) =>
    measured.some(
      (own) => own.side === side && own.warnings.some(({ code }) => code === 'io-errors'),
    ),
  );
  const sentence = `${sideTitle(name)} had I/O errors at ${counted(failed.length, 'point')}.`;
  return failed.length > 0 ? [startSentence(sentence)] : [];
}

function largestChangeTile(
  all: readonly ComparedRow[],
  tone: 'better' | 'worse',
): Tile | undefined {
  const top = findLargestChange(
    withoutCached(all, ({ doubts }) => doubts),
    tone,
  );
  return (
    top && {
      title: `Largest significant ${tone === 'better' ? 'gain' : 'loss'}`,
      figure: `${top.change.atLeast ? directionText(top.change) : signedPercent(top.change.changePct)} ${top.name}`,
      detail: top.title,
      tone,
    }
  );
}

function preferValid<T extends MeasuredPoint>(all: readonly T[]): readonly T[] {
  return filterOrAll(all, ({ isValid }) => isValid);
}

function findExtreme<T extends MeasuredPoint>(
  all: readonly T[],
  figure: ComparedFigure,
  sign = 1,
): T | undefined {
  const valueOf = ({ point }: T): number => sign * (point.metrics[figure] ?? NaN);
  const known = all.filter((measured) => !Number.isNaN(valueOf(measured)));
  return known.toSorted((a, b) => valueOf(b) - valueOf(a))[0];
}
