// The words and tables for the answers to directives, which every view shares.
import { median } from 'simple-statistics';
import { groupBy } from '#common/lists';
import { boundsText, compact, latencyText } from '#common/numberText';
import { signedPercent, throughputText } from '#common/numberText';
import { STEADY_WINDOW } from '#common/plan/directives';
import { loopsText } from '#common/plan/valueText';
import type { Point, QualityWarning, RunRecord } from '#common/record';
import type { Answer, RequireAnswer, SearchAnswer } from '#common/record/answers';
import type { SteadyAnswer, TrackedPoint } from '#common/record/answers';
import type { Table } from '#common/table';
import { capitalize, counted, grouped, listed } from '#common/words';
import { describePoint, rateUnit } from '#languages';
import { isSteady } from '#results/answers';
import { reasonsText, shownWarnings, warningTitle } from '#results/quality';
import { figuresPhrase, headline } from './figures';
import { buildTable, textColumn, type Column } from './model/tables';

/** How an answer came out. `doubtful` is a pass with a quality warning, or no answer at all. */
export type AnswerOutcome = 'good' | 'bad' | 'doubtful';

const WORST_FIRST: readonly AnswerOutcome[] = ['bad', 'doubtful', 'good'];

const CLEARLY_SLOWER = 1.25;
const SLOWER_AT_LOW_RATES =
  'Latency was higher at low rates than at full speed. This is unusual, and suggests that other work disturbed the trials, or that power saving slows the device or the CPU when it is idle.';

export const STATUS_WORDS = {
  pass: '✓ PASS',
  fail: '✗ FAIL',
  'not-judged': '? NOT JUDGED',
} as const;

export const STEADY_FIGURES = {
  iops: { title: 'IOPS', text: compact },
  throughput: { title: 'Throughput', text: throughputText },
  mean: { title: 'Mean latency', text: latencyText },
} as const;

export interface AnswersByKind {
  readonly require: readonly RequireAnswer[];
  readonly steady: readonly SteadyAnswer[];
  readonly search: readonly SearchAnswer[];
}

export function splitAnswers(answers: readonly Answer[]): AnswersByKind {
  return {
    require: answers.filter((answer) => answer.kind === 'require'),
    steady: answers.filter((answer) => answer.kind === 'steady'),
    search: answers.filter((answer) => answer.kind === 'search'),
  };
}

/** Of a run and those that resume it, newest first. A later answer replaces an earlier one. */
export function listChainAnswers(chain: readonly RunRecord[]): Answer[] {
  const latest = new Map<string, readonly Answer[]>();
  for (const { answers = [] } of chain.toReversed()) {
    const groups = groupBy(answers, (answer) =>
      answer.kind === 'steady'
        ? JSON.stringify([answer.kind, answer.rd, answer.repeat])
        : JSON.stringify([answer.kind, answerTitle(answer), answer.text]),
    );
    for (const [key, own] of groups) latest.set(key, own);
  }
  return [...latest.values()].flat();
}

/** The rd or the point that an answer is about. */
export function answerTitle(answer: Answer): string {
  const name = (answer.kind === 'require' && answer.name) || answer.rd;
  const repeat = answer.kind === 'require' ? 1 : (answer.repeat ?? 1);
  const words = [
    !name.startsWith(answer.rd) && answer.rd,
    name,
    answer.kind !== 'steady' && loopsText(answer.loops),
    repeat > 1 && `#${repeat}`,
  ];
  return words.filter(Boolean).join(' ');
}

export function judgeAnswer(answer: Answer): AnswerOutcome {
  if (answer.kind === 'require') {
    if (answer.status === 'fail') return 'bad';
    return answer.status === 'pass' && answer.warnings.length === 0 ? 'good' : 'doubtful';
  }
  if (answer.kind === 'steady') return answer.reached ? 'good' : 'doubtful';
  if (answer.status === 'none-passes') return 'bad';
  return answer.status === 'unfinished' ? 'doubtful' : 'good';
}

export function findWorstOutcome(answers: readonly Answer[]): AnswerOutcome | undefined {
  const outcomes = new Set(answers.map(judgeAnswer));
  return WORST_FIRST.find((outcome) => outcomes.has(outcome));
}

// Requirements

/** A failure outweighs a condition that was not judged, and that outweighs any number of passes. */
export function listWorst(answers: readonly RequireAnswer[]): RequireAnswer[] {
  const byStatus = groupBy(answers, ({ status }) => status);
  const worst = byStatus.get('fail') ?? byStatus.get('not-judged') ?? [...answers];
  return worst.toSorted((a, b) => (a.marginPct ?? 0) - (b.marginPct ?? 0));
}

/** "✓ PASS", or "✗ FAIL p99<=5ms: 7.2 ms (−44%), and 2 more". */
export function requireShort(answers: readonly RequireAnswer[]): string {
  const [first, ...others] = listWorst(answers);
  if (!first) return '';
  const word = STATUS_WORDS[first.status];
  if (first.status === 'pass') {
    const margin = marginText(first);
    if (margin === '') return word;
    return `${word} (${others.length > 0 ? 'smallest margin' : 'margin'} ${margin})`;
  }
  const more = others.length > 0 ? `, and ${others.length} more` : '';
  return `${word} ${first.text}${first.status === 'fail' ? `: ${measuredWithMargin(first)}` : ''}${more}`;
}

export function requireSentence(answers: readonly RequireAnswer[]): string {
  const worst = listWorst(answers);
  const [first] = worst;
  if (!first) return '';
  const all = counted(answers.length, 'requirement');
  const share = answers.length > 1 ? `${worst.length} of ${all}` : 'the requirement';
  const verb = worst.length > 1 ? 'are' : 'is';
  const subject = `${first.text} at the point "${answerTitle(first)}"`;
  if (first.status === 'not-judged') {
    return `NOT JUDGED: ${share} could not be judged. For ${subject}: ${first.reason ?? ''}`.trim();
  }
  const figure = `"${answerTitle(first)}" measured ${measuredText(first)} for ${first.text}${marginClause(first)}`;
  if (first.status === 'fail') {
    const unjudged = answers.filter(({ status }) => status === 'not-judged').length;
    const rest = unjudged > 0 ? ` ${unjudged} more could not be judged.` : '';
    return `FAIL: ${share} ${verb} not met. ${worst.length > 1 ? 'In the worst case, the point' : 'The point'} ${figure}.${rest}`;
  }
  const warnings = listWarnings(answers);
  const but = warnings.length > 0 ? `, but with quality warnings (${listed(warnings)})` : '';
  const met = answers.length > 1 ? `all ${all} are` : 'the requirement is';
  return `PASS: ${met} met${but}. ${answers.length > 1 ? 'In the closest case, the point' : 'The point'} ${figure}.`;
}

export function requireTable(answers: readonly RequireAnswer[]): Table {
  const columns: [string, (answer: RequireAnswer) => string][] = [
    ['Result', ({ status }) => STATUS_WORDS[status]],
    ['Point', answerTitle],
    ['Condition', ({ text }) => text],
    ['Measured', measuredText],
    ['Margin', marginText],
    ['Note', requireNote],
  ];
  const used = columns.filter(([, text]) => answers.some((answer) => text(answer) !== ''));
  return {
    header: used.map(([title]) => title),
    rows: answers.map((answer) => used.map(([, text]) => text(answer))),
    firstFigure: used.length,
  };
}

/** Why it was not judged, and what makes its figure doubtful. */
export function requireNote(answer: RequireAnswer): string {
  const { reason, repeats = 1 } = answer;
  const warnings = listWarnings([answer]);
  return [
    reason,
    warnings.length > 0 && `⚠ ${capitalize(warnings.join(', '))}.`,
    repeats > 1 && `The worst of ${repeats} runs.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function measuredWithMargin(answer: RequireAnswer): string {
  const margin = marginText(answer);
  return measuredText(answer) + (margin && ` (margin ${margin})`);
}

/** With more digits than other figures have, and a decimal unit where the condition has one. */
function measuredText({ actual, bounds, unit, text }: RequireAnswer): string {
  if (actual === undefined) return bounds ? boundsText(bounds) : '';
  const isDecimal = unit === 'MiB/s' && !/ib ?(\/|ps)/i.test(text);
  const amount = isDecimal ? (actual * 2 ** 20) / 1e6 : actual;
  const rounded = amount >= 1000 ? Math.round(amount) : Number(amount.toPrecision(4));
  return `${grouped(rounded)} ${isDecimal ? 'MB/s' : unit}`;
}

function marginClause(answer: RequireAnswer): string {
  const size = marginText(answer).replace(/^[+−]/, '');
  if (size === '' || answer.marginPct === 0) return '';
  return answer.status === 'pass'
    ? `, with ${size} to spare`
    : `, which misses the limit by ${size}`;
}

/** A small margin keeps its sign. */
function marginText({ marginPct }: RequireAnswer): string {
  if (marginPct === undefined) return '';
  const isTiny = marginPct !== 0 && Math.abs(marginPct) < 0.1;
  return isTiny
    ? `${marginPct < 0 ? '−' : '+'}${Number(Math.abs(marginPct).toPrecision(1))}%`
    : signedPercent(marginPct);
}

function listWarnings(answers: readonly RequireAnswer[]): string[] {
  return [
    ...new Set(answers.flatMap(({ warnings }) => warnings.map((code) => warningTitle({ code })))),
  ];
}

// Steady state

/** "steady after 9 rounds". Of repeats, it takes the one that did worst. */
export function steadyShort(answers: readonly SteadyAnswer[]): string {
  const [worst] = answers.toSorted(
    (a, b) => Number(a.reached) - Number(b.reached) || b.rounds - a.rounds,
  );
  if (!worst) return '';
  const state = worst.reached ? 'steady' : worst.isUnfinished ? 'not yet steady' : 'NOT steady';
  return `${state} after ${counted(worst.rounds, 'round')}`;
}

export function steadySentence(answer: SteadyAnswer, unit = 'IOPS'): string {
  const { reached, rounds, isUnfinished, points } = answer;
  const isOne = Math.max(points.length, answer.tracked.length) <= 1;
  const subject = `The ${isOne ? 'point' : 'points of'} "${answerTitle(answer)}"`;
  const count = counted(rounds, 'round');
  const window = `rounds ${rounds - STEADY_WINDOW + 1} to ${rounds}`;
  const [only] = points.length === 1 ? points : [];
  const figures = only && figuresPhrase(only.metrics, unit);
  if (reached) {
    return figures
      ? `${subject} reached a steady state after ${count}. It sustains ${figures} (measured in ${window}).`
      : `${subject} reached a steady state after ${count}. The figures are from ${window}.`;
  }
  const opening = isUnfinished
    ? `${subject} had not reached a steady state when the run ended, after ${count}.`
    : `${subject} did not reach a steady state in ${count}.`;
  return points.length === 0
    ? opening
    : `${opening} The figures of ${window}${figures ? ` (${figures})` : ''} do not show the sustained performance.`;
}

export function steadyTable({ tracked, figure, rd }: SteadyAnswer): Table {
  const { title, text } = STEADY_FIGURES[figure];
  const column = (
    heading: string,
    cell: (window: NonNullable<TrackedPoint['window']>) => string,
  ): Column<TrackedPoint> => ({
    title: heading,
    kind: 'figure',
    cell: ({ window }) => ({ text: window ? cell(window) : '–' }),
  });
  return buildTable(tracked, [
    textColumn('Tracked point', ({ loops }) => loopsText(loops) || rd),
    textColumn('Steady', ({ window }) =>
      window ? (isSteady(window) ? '✓ yes' : '✗ no') : '? too few rounds',
    ),
    column(title, ({ mean }) => text(mean)),
    column('Range (at most 20%)', ({ rangePct }) => `${rangePct.toFixed(1)}%`),
    column(
      'Trend (at most ±10%)',
      ({ slopePct }) => `${slopePct < 0 ? '−' : '+'}${Math.abs(slopePct).toFixed(1)}%`,
    ),
  ]);
}

// Searches

/** "up to 38.5k IOPS with p99<=2ms (39.6k fails)". */
export function searchShort(answer: SearchAnswer, unit = 'IOPS'): string {
  const { status, text, iops, failsAt } = answer;
  if (status === 'none-passes') {
    return `✗ no rate ${answer.trials.some(({ passed }) => passed) ? 'reliably ' : ''}meets ${text}`;
  }
  if (status === 'unfinished' || iops === undefined) return `? search for ${text} not finished`;
  const end = status === 'maximum-passes' ? 'the maximum' : failsAt && `${compact(failsAt)} fails`;
  return `up to ${compact(iops)} ${unit} with ${text}${end ? ` (${end})` : ''}`;
}

/** `points` have its trials among them. */
export function searchSentence(
  answer: SearchAnswer,
  unit: string,
  points: readonly Point[],
): string {
  const warnings = listTrialWarnings(answer, points);
  const sentence =
    describeSearch(answer, unit) + (isSlowerAtLowRates(answer) ? ` ${SLOWER_AT_LOW_RATES}` : '');
  if (warnings.length === 0) return sentence;
  return `${sentence} Quality warning: this answer may be misleading, because in its trials ${reasonsText(warnings)}.`;
}

/** Of the trials that the answer rests on. A missed rate is what a search looks for, so it is left out. */
export function listTrialWarnings(
  answer: SearchAnswer,
  points: readonly Point[],
): QualityWarning[] {
  const { status, rd, loops, repeat = 1, iops, failsAt } = answer;
  const isDeciding = (point: Point): boolean => {
    const { rate } = describePoint(point);
    const asked = rate?.kind === 'fixed' ? rate.perSecond : undefined;
    if (status === 'maximum-passes') return asked === undefined;
    return status !== 'found' || (asked !== undefined && (asked === iops || asked === failsAt));
  };
  return points
    .filter((point) => point.kind === 'trial' && point.rd === rd && (point.repeat ?? 1) === repeat)
    .filter((point) => loopsText(point.loops) === loopsText(loops) && isDeciding(point))
    .flatMap(shownWarnings)
    .filter(({ code }) => code !== 'rate-missed');
}

function describeSearch(answer: SearchAnswer, unit: string): string {
  const { status, text, iops, failsAt, trials, reason } = answer;
  const title = answerTitle(answer);
  if (status === 'none-passes') {
    const lowest = failsAt === undefined ? '' : `, down to ${compact(failsAt)} ${unit}`;
    const passes = describeUnconfirmedPasses(answer, unit);
    return `The point "${title}" does not ${passes && 'reliably '}meet ${text} at any rate that was tried${lowest}. ${passes}`.trim();
  }
  if (status === 'unfinished' || iops === undefined) {
    return `The search for ${text} at the point "${title}" has no answer after ${counted(trials.length, 'trial')}. ${reason ?? ''}`.trim();
  }
  if (status === 'maximum-passes') {
    return `The point "${title}" meets ${text} even at its maximum of ${compact(iops)} ${unit}. More threads may reach a higher rate.`;
  }
  const fails = failsAt === undefined ? reason : `At ${compact(failsAt)} ${unit} it does not.`;
  return `The point "${title}" meets ${text} at up to ${compact(iops)} ${unit}. ${fails ?? ''}`.trim();
}

/** Empty where no trial passed. */
function describeUnconfirmedPasses({ trials }: SearchAnswer, unit: string): string {
  const passes = trials.filter(({ passed }) => passed);
  if (passes.length === 0) return '';
  const rates = new Set(
    passes.map(({ askedIops }) =>
      askedIops === undefined ? 'full speed' : `${compact(askedIops)} ${unit}`,
    ),
  );
  const hasFailedLater = passes.every((pass) =>
    trials
      .slice(trials.indexOf(pass))
      .some(({ passed, askedIops }) => !passed && askedIops === pass.askedIops),
  );
  const count = passes.length === 1 ? 'once' : `${passes.length} times`;
  const ending = hasFailedLater
    ? 'not when the trial was repeated'
    : 'the other trials did not confirm that';
  return `It passed ${count}, at ${listed([...rates])}, but ${ending}.`;
}

/** The median of the trials at up to half of the maximum is clearly above every trial at full speed. */
function isSlowerAtLowRates({ trials }: SearchAnswer): boolean {
  const full = trials.filter(({ askedIops }) => askedIops === undefined);
  const top = Math.max(0, ...full.map(({ metrics }) => metrics.iops ?? 0));
  const low = trials.filter(({ askedIops = Infinity }) => askedIops <= top / 2);
  return (full[0]?.actuals ?? []).some((_, index) => {
    const [atFull = [], atLow = []] = [full, low].map((own) =>
      own.flatMap(({ actuals }) => actuals[index] ?? []),
    );
    return (
      atFull.length > 0 && atLow.length > 0 && median(atLow) > CLEARLY_SLOWER * Math.max(...atFull)
    );
  });
}

/** The figure of each condition, such as `p99`. */
export function listSearchedFigures({ text }: SearchAnswer): string[] {
  return text.split(', ').map((condition) => condition.replace(/\s*[<≤].*/, ''));
}

export function trialTable(answer: SearchAnswer, unit = 'IOPS'): Table {
  const figures = listSearchedFigures(answer);
  const rate = (iops: number | undefined, absent: string): string =>
    iops === undefined ? absent : grouped(Math.round(iops));
  return {
    header: ['Trial', 'Length', `Requested ${unit}`, 'Achieved', ...figures, 'Result'],
    rows: answer.trials.map(({ askedIops, isFullLength, metrics, actuals, passed, reason }, at) => [
      String(at + 1),
      isFullLength ? 'full' : 'short',
      rate(askedIops, 'max'),
      rate(metrics.iops, '–'),
      ...figures.map((_, index) =>
        typeof actuals[index] === 'number' ? `${Number(actuals[index].toPrecision(4))} ms` : '–',
      ),
      passed ? '✓ passed' : `✗ ${reason ?? 'failed'}`,
    ]),
    firstFigure: figures.length + 5,
  };
}

// All kinds

/** "IOPS", or the unit of an rd that works on files. */
export function findRateUnit(points: readonly Point[], rd: string): string {
  const own = points.find((point) => point.rd === rd);
  return own ? rateUnit(own) : 'IOPS';
}

/** The requirements come first, since they decide the exit status. Of the rest, bad news does. */
export function listSentences(answers: readonly Answer[], points: readonly Point[]): string[] {
  const { require } = splitAnswers(answers);
  const others = answers.flatMap((answer) => {
    if (answer.kind === 'require') return [];
    const unit = findRateUnit(points, answer.rd);
    const text =
      answer.kind === 'steady'
        ? steadySentence(answer, unit)
        : searchSentence(answer, unit, points);
    return { text, outcome: judgeAnswer(answer) };
  });
  const sorted = WORST_FIRST.flatMap((wanted) =>
    others.filter(({ outcome }) => outcome === wanted).map(({ text }) => text),
  );
  return [requireSentence(require), ...sorted].filter(Boolean);
}

/** For a list of runs: "✗ FAIL", "steady after 9 rounds". */
export function summarizeAnswers(answers: readonly Answer[], points: readonly Point[]): string[] {
  const { require, steady, search } = splitAnswers(answers);
  const [worst] = listWorst(require);
  const warned = worst?.status === 'pass' && listWarnings(require).length > 0 ? ' ⚠' : '';
  const [first] = search;
  const unanswered = search.filter(({ iops }) => iops === undefined).length;
  const several = `${search.length} searches${unanswered > 0 ? `, ${unanswered} without a rate` : ''}`;
  return [
    worst ? STATUS_WORDS[worst.status] + warned : '',
    steadyShort(steady),
    first ? (search.length > 1 ? several : searchShort(first, findRateUnit(points, first.rd))) : '',
  ].filter(Boolean);
}

export function preparationTable(points: readonly Point[]): Table {
  return {
    header: ['Preparation', 'Figures'],
    rows: points.map((point) => [
      [point.name, loopsText(point.loops), !point.complete && '(cut short)']
        .filter(Boolean)
        .join(' '),
      headline(point.metrics, rateUnit(point)),
    ]),
    firstFigure: 2,
  };
}
