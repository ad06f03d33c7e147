// The points of a sweep as Markdown: a table along one loop, and a grid over two.
import { counted, markdownText } from '#common/words';
import type { Standing } from '#results/compare/baseline';
import { axesOf, coordinatesOf, curvesOf, kneeOf, type Axis } from '#results/sweep';
import { standingText } from '../baseline';
import { BLANK, buildTable, commonRateUnit, figureColumns, textColumn } from '../model/tables';
import type { Column } from '../model/tables';
import { compact } from '#common/numberText';
import { caveatOf, peakOf, pointLabel, type Share } from '../text/inline';
import { tableAsMarkdown } from '#common/table';
import { loopsText, valueText } from '#common/plan/valueText';

const MOST = { rows: 50, columns: 12 };

export function sweepMarkdown(
  shares: readonly Share[],
  plannedPoints: number,
  standing: Standing | undefined,
): string {
  const [inner, outer] = axesOf(shares)
    .toSorted((a, b) => a.values.length - b.values.length)
    .slice(-2);
  const fits =
    inner && outer && inner.values.length <= MOST.columns && outer.values.length <= MOST.rows;
  const blocks = fits ? gridOf(shares, outer, inner) : tableOf(shares, standing);
  if (shares.length < plannedPoints) {
    blocks.push(`${shares.length} of ${plannedPoints} points measured.`);
  }
  return blocks.join('\n\n');
}

function tableOf(shares: readonly Share[], standing: Standing | undefined): string[] {
  const peak = peakOf(shares);
  const whole = shares.filter((share) => caveatOf(share) === '');
  const knees = new Set(curvesOf(whole).map(kneeOf));
  const changes = standing?.isBaseline ? undefined : standing?.points;
  const shown = shares.filter((share, index) => index < MOST.rows || share === peak);
  const nameOf = (share: Share): string => {
    const marks = [share === peak && 'peak', knees.has(share) && 'knee', caveatOf(share)];
    const suffix = marks.some(Boolean) ? ` (${marks.filter(Boolean).join(', ')})` : '';
    return pointLabel(share) + suffix + doubtMark(share);
  };
  const onBaseline: Column<Share> = {
    title: 'On baseline',
    kind: 'figure',
    cell({ point }) {
      const change = changes?.get(point.fingerprint);
      return change ? { text: standingText(change) } : BLANK;
    },
  };
  const table = buildTable<Share>(shown, [
    textColumn('Point', nameOf),
    ...figureColumns(commonRateUnit(shares)),
    ...(changes ? [onBaseline] : []),
  ]);
  const hidden = shares.length - shown.length;
  return [tableAsMarkdown(table), ...(hidden > 0 ? [`${counted(hidden, 'more point')}.`] : [])];
}

/** Of further loops, it shows the values that the peak has. */
function gridOf(shares: readonly Share[], down: Axis, across: Axis): string[] {
  const peak = peakOf(shares);
  if (!peak) return [];
  const further = axesOf(shares).filter(({ name }) => name !== down.name && name !== across.name);
  const slice = Object.fromEntries(
    further.map(({ name }) => [name, coordinatesOf(peak.point)[name] ?? '']),
  );
  const cellAt = (place: Readonly<Record<string, unknown>>): string => {
    const share = shares.find(({ point }) => {
      const coordinates = coordinatesOf(point);
      return Object.entries(place).every(([name, value]) => coordinates[name] === value);
    });
    if (!share) return '–';
    const iops = compact(share.metrics.iops ?? 0);
    const figure = caveatOf(share) === '' ? iops : `(${iops})`;
    return `${share === peak ? '★ ' : ''}${figure}${doubtMark(share)}`;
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
    shares.some((share) => caveatOf(share) !== '') && 'In brackets: a smoke test, or cut short.',
  ];
  return [
    tableAsMarkdown({ header, rows, firstFigure: 1 }),
    markdownText(remarks.filter(Boolean).join(' ')),
  ];
}

function doubtMark({ point }: Share): string {
  return point.verdicts.length > 0 ? ' ⚠' : '';
}
