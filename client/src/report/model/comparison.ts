// The tables of a comparison: all changes, those with an interval, and the regressions.
import { boundsText, signedPercent } from '#common/numberText';
import { counted } from '#common/words';
import { changeText, intervalText, isTooNoisy, OUTCOME_WORDS } from '#results/compare/changeText';
import { pointOutcomeText, shownOutcome, shownPointOutcome } from '#results/compare/changeText';
import { CHANCE_NOTE, excludesZeroByChance } from '#results/compare/changeText';
import { sideTitle, startSentence } from '#results/compare/wording';
import type { ComparedFigure, ComparedPoint, Comparison } from '#results/compare/comparison';
import { IS_HIGHER_BETTER, needsRepeating, SUSPECT_PCT } from '#results/compare/figures';
import { warningsText, type PointEntry } from './entries';
import { BLANK, buildDataTable, FIGURES, figureTitle, MAIN_FIGURES } from './tables';
import { textColumn, TOO_FEW_IOS, WARNINGS_COLUMN, type Column } from './tables';
import type { Cell, ComparisonView, DataRow, DataTable } from './view';

const CHANGES = [...MAIN_FIGURES, 'elapsedSec'] as const;
const MOST = { repeated: 14, suspects: 10 };
const WORST_FIRST = ['worse', 'mixed', 'better', 'within-noise', 'cannot-tell'];

const MEANS_NOTE =
  'The figures of A and B in this table are geometric means, because the sides are compared round by round. The changes are calculated from them, and can differ from what the figures in other tables suggest.';

export type ComparedRow = ComparedPoint & Omit<DataRow, 'cells'>;

const OUTCOME_COLUMN: Column<ComparedPoint> = {
  title: 'Outcome\u00a0for\u00a0B',
  kind: 'words',
  cell(point) {
    const tone = shownPointOutcome(point);
    const oneLine = pointOutcomeText(point);
    return { text: OUTCOME_WORDS[tone], oneLine, value: WORST_FIRST.indexOf(tone), tone };
  },
};

export function listComparedRows(entries: readonly PointEntry[]): ComparedRow[] {
  return entries.flatMap(({ key, title, compared, measured }) =>
    compared ? { ...compared, title, key, pointKey: key, warnings: warningsText(measured) } : [],
  );
}

export function buildComparisonView(
  all: readonly ComparedRow[],
  { a, b, paired }: Comparison,
  rate: string,
): ComparisonView {
  const repeated = all.filter(({ verdict }) => verdict !== 'cannot-tell');
  const regressions = repeated
    .filter(({ verdict }) => verdict === 'worse' || verdict === 'mixed')
    .toSorted((one, other) => worstLossPct(one) - worstLossPct(other));
  const dropped = all
    .filter(needsRepeating)
    .toSorted((one, other) => mainGainPct(one) - mainGainPct(other));
  const shown = dropped.slice(0, MOST.suspects);
  const which = shown.length < dropped.length ? `the worst ${shown.length} of ` : '';
  const count = which + counted(dropped.length, 'point');
  const suspectsTitle = `Repeat to be sure: ${count} that may be worse by ${SUSPECT_PCT}% or more`;
  return {
    repeated: buildIntervalTable(repeated, `${b.name} against ${a.name}`, rate),
    regressions: buildChangeTable('Regressions', regressions, rate),
    suspects: buildChangeTable(suspectsTitle, shown, rate),
    summary: summarizeRegressions(all, regressions.length, sideTitle(b.name, paired && 'side')),
  };
}

function summarizeRegressions(
  all: readonly ComparedRow[],
  regressions: number,
  side: string,
): string {
  const open = all.filter((point) => shownPointOutcome(point) === 'cannot-tell').length;
  if (open === all.length) {
    const isRepeated = all.some(({ verdict }) => verdict !== 'cannot-tell');
    const reason = isRepeated ? 'the runs are too few or vary too much' : 'no point was repeated';
    return `It is not known whether there is a regression, because ${reason}.`;
  }
  const where = all.length > 1 ? ` at ${regressions} of the ${all.length} points` : '';
  const found =
    regressions > 0
      ? startSentence(`${side} is significantly worse${where}.`)
      : describeNoRegression(all);
  return open > 0 ? `${found} The outcome is inconclusive at ${counted(open, 'point')}.` : found;
}

/** A large loss that is not significant must not read as an all-clear. */
function describeNoRegression(all: readonly ComparedRow[]): string {
  const losses = all.filter(
    (point) => shownPointOutcome(point) === 'within-noise' && mainGainPct(point) <= -SUSPECT_PCT,
  ).length;
  return losses > 0
    ? `A regression is possible, but not proven: ${counted(losses, 'point')} measured a loss of ${SUSPECT_PCT}% or more, and the results vary too much to confirm it.`
    : 'No significant regression was found.';
}

export function buildChangeTable(
  title: string,
  rows: readonly ComparedRow[],
  rate: string,
): DataTable {
  const columns = [...changeColumns(rows, rate), WARNINGS_COLUMN];
  return { ...buildDataTable<ComparedRow>(title, rows, columns), note: explainChanges(rows) };
}

/** What would look like a contradiction in a table of `changeColumns`. It may be empty. */
export function explainChanges(points: readonly ComparedPoint[]): string {
  const means = points.some(({ hasGeometricMeans }) => hasGeometricMeans) ? MEANS_NOTE : '';
  return `${means} ${explainChance(points, CHANGES)}`.trim();
}

function explainChance(
  points: readonly ComparedPoint[],
  figures: readonly ComparedFigure[],
): string {
  const shown = points.flatMap(({ changes }) => figures.flatMap((figure) => changes[figure] ?? []));
  return shown.some(excludesZeroByChance) ? CHANCE_NOTE : '';
}

/** The columns of a comparison, for the command line and the page. */
export function changeColumns(
  points: readonly ComparedPoint[],
  unit = FIGURES.iops.title,
): Column<ComparedPoint>[] {
  const rate = rateTitle(points, unit);
  const main = points.some(({ changes }) => changes.iops) ? 'iops' : 'elapsedSec';
  const sideColumn = (side: 'a' | 'b'): Column<ComparedPoint> => ({
    title: `${figureTitle(main, rate)}\u00a0of\u00a0${side.toUpperCase()}`,
    kind: 'figure',
    cell({ changes, mainFigure, rateUnit }) {
      const figure = main === 'iops' ? mainFigure : main;
      const cell = FIGURES[figure].cell({ metrics: { [figure]: changes[figure]?.[side] } });
      const needsUnit = rate !== unit && figure === 'iops' && cell !== BLANK;
      return needsUnit ? { ...cell, text: `${cell.text} ${rateUnit}` } : cell;
    },
  });
  // Throughput is IOPS times a size, so its change needs no column of its own unless that varies.
  const isOneChange =
    rate !== unit ||
    points.every((point) => changeCell(point, 'iops').text === changeCell(point, 'mibPerSec').text);
  const changeColumn = (figure: ComparedFigure): Column<ComparedPoint> => ({
    title: `Δ\u00a0${figureTitle(figure, rate)}${figure === 'iops' && isOneChange && rate === unit ? ', throughput' : ''}`,
    kind: 'figure',
    cell: (point) => changeCell(point, figure === 'iops' ? point.mainFigure : figure),
  });
  return [
    nameColumn(points),
    OUTCOME_COLUMN,
    {
      title: 'Runs\u00a0(A,\u00a0B)',
      kind: 'figure',
      cell: ({ runs }) => ({ text: `${runs.a}, ${runs.b}`, value: runs.a + runs.b }),
    },
    sideColumn('a'),
    sideColumn('b'),
    ...CHANGES.filter((figure) => figure !== 'mibPerSec' || !isOneChange).map(changeColumn),
  ];
}

export function changeCell({ changes, tailBounds }: ComparedPoint, figure: ComparedFigure): Cell {
  const change = changes[figure];
  if (!change) {
    if (figure !== 'latencyP99Ms' || !tailBounds) return BLANK;
    const detail = `${boundsText(tailBounds.a)} → ${boundsText(tailBounds.b)}`;
    return { text: '?', detail, oneLine: detail };
  }
  if (change.hasTooFewIos) return TOO_FEW_IOS;
  const { changePct, intervalPct, verdict, atLeast } = change;
  const bound = changePct < 0 ? '≤ ' : '≥ ';
  return {
    text: `${atLeast ? bound : ''}${signedPercent(changePct)}`,
    detail: atLeast ? changeText(change) : intervalText(change),
    oneLine: changeText(change),
    value: changePct,
    tone: shownOutcome(verdict, change),
    interval: isTooNoisy(change) ? undefined : intervalPct,
  };
}

/** Positive where B is better. */
export function gainPct({ changes }: ComparedPoint, figure: ComparedFigure): number {
  return (changes[figure]?.changePct ?? 0) * (IS_HIGHER_BETTER[figure] ? 1 : -1);
}

/** Where some points are quoted in MiB/s, each row has its own unit. */
function rateTitle(points: readonly ComparedPoint[], unit: string): string {
  return points.some(({ mainFigure }) => mainFigure !== 'iops') ? 'Rate' : unit;
}

/** Sorting by this column restores the order of `points`. */
function nameColumn(points: readonly ComparedPoint[]): Column<ComparedPoint> {
  const order = new Map(points.map((point, index) => [point, index]));
  return { title: 'Point', kind: 'words', cell: (p) => ({ text: p.title, value: order.get(p) }) };
}

/** Of too many points, the best and the worst are shown. */
function buildIntervalTable(
  repeated: readonly ComparedRow[],
  sides: string,
  rate: string,
): DataTable {
  const sorted = repeated.toSorted((one, other) => mainGainPct(other) - mainGainPct(one));
  const half = MOST.repeated / 2;
  const shown = sorted.filter((_, place) => place < half || place >= sorted.length - half);
  const has = (figure: ComparedFigure): boolean =>
    shown.some(({ changes }) => changes[figure] && !changes[figure].hasTooFewIos);
  const intervalColumn = (figure: ComparedFigure): Column<ComparedPoint> => ({
    title: `${figureTitle(figure, rateTitle(shown, rate))} (${IS_HIGHER_BETTER[figure] ? 'higher' : 'lower'} is better)`,
    kind: 'interval',
    cell: (point) => changeCell(point, figure),
  });
  const which =
    shown.length < sorted.length
      ? `the best and worst ${half} of ${sorted.length} repeated points`
      : 'the repeated points';
  const figures = [
    has('iops') ? 'iops' : 'elapsedSec',
    has('latencyP99Ms') ? 'latencyP99Ms' : 'latencyMs',
  ] as const;
  const table = buildDataTable<ComparedRow>(
    `${sides} at ${which}, with 95% confidence intervals`,
    shown,
    [textColumn('Point', ({ title }) => title), OUTCOME_COLUMN, ...figures.map(intervalColumn)],
  );
  return { ...table, note: explainChance(shown, figures) };
}

/** At a fixed rate only the latency changes. Without one, IOPS and latency change together. */
function mainGainPct(point: ComparedPoint): number {
  const iops = gainPct(point, 'iops');
  if (Math.abs(iops) >= 1) return iops;
  return gainPct(point, 'latencyMs') || gainPct(point, 'elapsedSec') || iops;
}

function worstLossPct(point: ComparedPoint): number {
  const worse = CHANGES.filter((figure) => point.changes[figure]?.verdict === 'worse');
  return Math.min(...worse.map((figure) => gainPct(point, figure)));
}
