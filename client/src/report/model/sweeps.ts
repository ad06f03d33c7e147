// The heat maps and the curves of each rd that loops.
import { groupBy } from '#common/lists';
import type { Loops } from '#common/plan';
import { IS_HIGHER_BETTER, findTies } from '#results/compare/figures';
import type { Point } from '#common/record';
import { findAxes, sweepCoordinates, findCurves, findKnee, type Axis } from '#results/sweep';
import { isKneeUnclear } from '#results/sweep';
import { OUTCOME_WORDS } from '#results/compare/changeText';
import { adapterFor } from '#languages';
import { measuredBy } from '../figures';
import { compact } from '#common/numberText';
import { loopsText, valueText } from '#common/plan/valueText';
import { BLANK, commonRateUnit, FIGURES, figureTitle, MAIN_FIGURES } from './tables';
import { changeCell, gainPct } from './comparison';
import { warningsText, type PointEntry, type MeasuredPoint } from './entries';
import type { CurveView, HeatCell, HeatMap, SweepPosition, SweepView } from './view';

/** A point under one of its names: its repeats may have run as another rd. */
interface SweepPoint {
  readonly entry: PointEntry;
  readonly point: Point;
}

type SideSweepPoint = SweepPoint & { readonly measured: MeasuredPoint };
type MainFigure = (typeof MAIN_FIGURES)[number];

export function buildSweeps(entries: readonly PointEntry[], sideCount: number): SweepView[] {
  const placed = entries.flatMap((entry) =>
    entry.primary.runs.map(({ point }) => ({ entry, point })),
  );
  const byRd = groupBy(placed, ({ point }) => point.rd ?? point.name);
  const sweeps = [...byRd].flatMap(([rd, own]) => {
    // Points from two machines or two engines do not make one curve.
    const sources = groupBy(own, ({ entry }) =>
      sideCount > 1 ? '' : measuredBy(entry.primary.record),
    );
    const title = adapterFor(own[0]?.entry.primary.record ?? {}).definitionTitle(rd);
    return [...sources].map(([source, all]) => ({
      title: sources.size > 1 ? `${title} by ${source}` : title,
      points: onePerPosition(all),
      entries: new Set(all.map(({ entry }) => entry)),
    }));
  });
  const isPartOfAnother = ({ entries: own }: (typeof sweeps)[number]): boolean =>
    sweeps.some(
      (other) => other.entries.size > own.size && [...own].every((e) => other.entries.has(e)),
    );
  return sweeps
    .filter((sweep) => findAxes(sweep.points).length > 0 && !isPartOfAnother(sweep))
    .map(({ title, points }) => buildSweep(title, points, sideCount));
}

/** Where a profile was edited between runs, a compared point comes first, and then the latest. */
function onePerPosition(all: readonly SweepPoint[]): SweepPoint[] {
  const alike = groupBy(all, ({ point }) => loopsText(sweepCoordinates(point)));
  return [...alike.values()].flatMap(
    (own) => own.findLast(({ entry }) => entry.compared) ?? own.slice(-1),
  );
}

function buildSweep(title: string, points: readonly SweepPoint[], sideCount: number): SweepView {
  const bySide = Array.from({ length: sideCount }, (_, side) => pointsOnSide(side, points));
  const curves = bySide.flatMap(buildCurves);
  const axes = orderAxes(findAxes(points), findCurves(points)[0]?.axis);
  const rate = commonRateUnit(points);
  const toMaps = (cellsOf: (figure: MainFigure) => HeatCell[], side?: number): HeatMap[] =>
    MAIN_FIGURES.map((name) => ({ figure: figureTitle(name, rate), side, cells: cellsOf(name) }));
  const maps = [
    ...toMaps((figure) => buildChangeCells(figure, points, axes)),
    ...bySide.flatMap((own, side) => toMaps((figure) => buildFigureCells(figure, own, axes), side)),
  ];
  const isOneCurve = sideCount === 1 && axes.length === 1 && curves.length > 0;
  return {
    title,
    axes: axes.map(({ name, values }) => ({ name, values: values.map((v) => valueText(name, v)) })),
    maps: isOneCurve ? [] : maps.filter(({ cells }) => cells.length > 0),
    curves,
  };
}

function pointsOnSide(side: number, points: readonly SweepPoint[]): SideSweepPoint[] {
  return points.flatMap(({ entry, point }) => {
    const measured = entry.measured.find((candidate) => candidate.side === side);
    if (!measured) return [];
    const { metrics, bounds, histogram } = measured.point;
    return [{ entry, measured, point: { ...point, metrics, bounds, histogram } }];
  });
}

/** The load runs along the columns, and the longest of the other loops down the rows. */
function orderAxes(axes: readonly Axis[], load: string | undefined): Axis[] {
  const rank = ({ name, values }: Axis): number => (name === load ? Infinity : values.length);
  const amountOf = (value: number | string): number => {
    const amount = Number.parseFloat(String(value));
    return Number.isNaN(amount) ? Number.MAX_VALUE : amount;
  };
  return axes
    .toSorted((a, b) => rank(b) - rank(a))
    .map(({ name, values }) => ({
      name,
      values: values.toSorted((a, b) => amountOf(a) - amountOf(b)),
    }));
}

function buildChangeCells(
  figure: MainFigure,
  points: readonly SweepPoint[],
  axes: readonly Axis[],
): HeatCell[] {
  return points.flatMap(({ entry: { key, compared, measured }, point }) => {
    const cell = compared && changeCell(compared, figure);
    if (!compared || !cell || cell === BLANK) return [];
    const { text, value, tone = 'cannot-tell' } = cell;
    const detail = [cell.detail, cell.tone && OUTCOME_WORDS[cell.tone]].filter(Boolean).join(', ');
    const place = { point: key, at: locate(point, axes), warnings: warningsText(measured) };
    return { text, value, tone, detail, isGain: gainPct(compared, figure) > 0, ...place };
  });
}

function buildFigureCells(
  figure: MainFigure,
  points: readonly SideSweepPoint[],
  axes: readonly Axis[],
): HeatCell[] {
  const { cell } = FIGURES[figure];
  const known = points.filter(({ point }) => cell(point).value !== undefined);
  const valid = known.map(({ measured }) => measured).filter(({ isValid }) => isValid);
  const values = valid.flatMap(({ point }) => cell(point).value ?? []);
  const best = IS_HIGHER_BETTER[figure] ? Math.max(...values) : Math.min(...values);
  return known.map(({ entry, measured, point }) => {
    const { text, value = 0 } = cell(point);
    const isBest =
      measured.isValid && value === best && findTies(measured, valid, figure).length === 1;
    const place = { point: entry.key, at: locate(point, axes), warnings: warningsText([measured]) };
    return { text: figure === 'iops' ? compact(value) : text, value, isBest, ...place };
  });
}

function buildCurves(shown: readonly SideSweepPoint[], side: number): CurveView[] {
  return findCurves(shown).map(({ axis, loops, entries }) => {
    const valid = { entries: entries.filter(({ measured }) => measured.isValid) };
    const knee = findKnee(valid);
    return {
      side,
      at: toPosition(loops),
      knee: knee && entries.indexOf(knee),
      isKneeUnclear: isKneeUnclear(valid),
      steps: entries.map(({ entry, measured, point }) => ({
        point: entry.key,
        label: `${axis}=${valueText(axis, sweepCoordinates(point)[axis])}`,
        iops: point.metrics.iops ?? 0,
        latencyMs: point.metrics.latencyMs ?? 0,
        isValid: measured.isValid,
        warnings: warningsText([measured]),
      })),
    };
  });
}

function toPosition(loops: Loops): SweepPosition {
  return Object.fromEntries(Object.entries(loops).map(([name, v]) => [name, valueText(name, v)]));
}

function locate(point: Point, axes: readonly Axis[]): SweepPosition {
  const coordinates = sweepCoordinates(point);
  return Object.fromEntries(axes.map(({ name }) => [name, valueText(name, coordinates[name])]));
}
