// The points of a sweep as Markdown: a table along one loop, and a grid over two.
import { counted, markdownText } from '#common/words';
import type { BaselineComparison } from '#results/compare/baseline';
import { findAxes, sweepCoordinates, findCurves, findKnee, type Axis } from '#results/sweep';
import { standingText } from '../baseline';
import { BLANK, buildTable, commonRateUnit, figureColumns, textColumn } from '../model/tables';
import type { Column } from '../model/tables';
import { compact } from '#common/numberText';
import { incompleteText, findPeakFigures, pointLabel, type ShownFigures } from '../text/inline';
import { tableAsMarkdown } from '#common/table';
import { loopsText, valueText } from '#common/plan/valueText';

const MOST = { rows: 50, columns: 12 };

export function sweepMarkdown(
  shares: readonly ShownFigures[],
  plannedPoints: number,
  standing: BaselineComparison | undefined,
): string {
  const [inner, outer] = findAxes(shares)
    .toSorted((a, b) => a.values.length - b.values.length)
    .slice(-2);
  const fits =
    inner && outer && inner.values.length <= MOST.columns && outer.values.length <= MOST.rows;
  const blocks = fits ? buildSweepGrid(shares, outer, inner) : buildSweepTable(shares, standing);
  if (shares.length < plannedPoints) {
    blocks.push(`${shares.length} of ${plannedPoints} points measured.`);
  }
  return blocks.join('\n\n');
}

function buildSweepTable(
  shares: readonly ShownFigures[],
  standing: BaselineComparison | undefined,
): string[] {
  const peak = findPeakFigures(shares);
  const whole = shares.filter((share) => incompleteText(share) === '');
  const knees = new Set(findCurves(whole).map(findKnee));
  const changes = standing?.isBaseline ? undefined : standing?.points;
  const shown = shares.filter((share, index) => index < MOST.rows || share === peak);
  const nameOf = (share: ShownFigures): string => {
    const marks = [share === peak && 'peak', knees.has(share) && 'knee', incompleteText(share)];
    const suffix = marks.some(Boolean) ? ` (${marks.filter(Boolean).join(', ')})` : '';
    return pointLabel(share) + suffix + warningMark(share);
  };
  const onBaseline: Column<ShownFigures> = {
    title: 'On baseline',
    kind: 'figure',
    cell({ point }) {
      const change = changes?.get(point.fingerprint);
      return change ? { text: standingText(change) } : BLANK;
    },
  };
  const table = buildTable<ShownFigures>(shown, [
    textColumn('Point', nameOf),
    ...figureColumns(commonRateUnit(shares)),
    ...(changes ? [onBaseline] : []),
  ]);
  const hidden = shares.length - shown.length;
  return [tableAsMarkdown(table), ...(hidden > 0 ? [`${counted(hidden, 'more point')}.`] : [])];
}

/** Of further loops, it shows the values that the peak has. */
function buildSweepGrid(shares: readonly ShownFigures[], down: Axis, across: Axis): string[] {
  const peak = findPeakFigures(shares);
  if (!peak) return [];
  const further = findAxes(shares).filter(({ name }) => name !== down.name && name !== across.name);
  const slice = Object.fromEntries(
    further.map(({ name }) => [name, sweepCoordinates(peak.point)[name] ?? '']),
  );
  const cellAt = (place: Readonly<Record<string, unknown>>): string => {
    const share = shares.find(({ point }) => {
      const coordinates = sweepCoordinates(point);
      return Object.entries(place).every(([name, value]) => coordinates[name] === value);
    });
    if (!share) return '–';
    const iops = compact(share.metrics.iops ?? 0);
    const figure = incompleteText(share) === '' ? iops : `(${iops})`;
    return `${share === peak ? '★ ' : ''}${figure}${warningMark(share)}`;
  };
  const rows = down.values.map((row) => [
    loopsText({ [down.name]: row }),
    ...across.values.map((column) => cellAt({ ...slice, [down.name]: row, [across.name]: column })),
  ]);
  const rate = commonRateUnit(shares);
  const header = [
    `${rate} at ${across.name}=`,
    ...across.values.map((value) => valueText(across.name, value)),
  ];
  const [iops, throughput, latency] = figureColumns(rate).map(({ cell }) => cell(peak).text);
  const remarks = [
    `★ Peak at ${pointLabel(peak)}: ${iops} ${rate} · ${throughput} · ${latency}.`,
    further.length > 0 && `This is ${loopsText(slice)}; Chart shows the others.`,
    shares.some((share) => incompleteText(share) !== '') &&
      'In brackets: a smoke test, or cut short.',
  ];
  return [
    tableAsMarkdown({ header, rows, firstFigure: 1 }),
    markdownText(remarks.filter(Boolean).join(' ')),
  ];
}

function warningMark({ point }: ShownFigures): string {
  return point.verdicts.length > 0 ? ' ⚠' : '';
}
