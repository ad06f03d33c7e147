// The table of all points, and the same by wd, sd, operation, host and device.
import type { Metrics, Point } from '#common/record';
import type { Side } from '#results/compare/comparison';
import { adapterFor } from '#languages';
import { deviceTitle } from '#results/devices';
import { DEVICE_FIGURES } from '../devices';
import { measuredBy } from '../figures';
import { warningsText, type PointEntry, type MeasuredPoint } from './entries';
import { measureSpread } from './spread';
import {
  BLANK,
  buildDataTable,
  FIGURES,
  figureColumns,
  textColumn,
  WARNINGS_COLUMN,
} from './tables';
import type { Column, PointFigures } from './tables';
import type { DataRow, DataTable } from './view';

type MetricsByPart = Readonly<Record<string, Metrics>>;

interface PointRow extends PointFigures, Omit<DataRow, 'cells'> {
  readonly title: string;
  /** The point's position in the order of the runs. */
  readonly order: number;
  /** Empty in the row of a whole point. */
  readonly partName: string;
  readonly measured: MeasuredPoint;
}

export function buildPointTables(
  entries: readonly PointEntry[],
  sides: readonly Side[],
  rate: string,
): DataTable[] {
  const points = entries.flatMap(({ key, title, measured: all }, order) =>
    all.map((measured): PointRow => {
      const { metrics, bounds, histogram } = measured.point;
      const link = { key: `${measured.side} ${key}`, pointKey: key };
      const warnings = warningsText([measured]);
      return {
        ...link,
        title,
        order,
        partName: '',
        measured,
        metrics,
        bounds,
        histogram,
        warnings,
      };
    }),
  );
  const all = points.map(({ measured }) => measured);
  const sections = all.map(({ record, point }) =>
    adapterFor(record).partSections(point.parameters),
  );
  const sectionOf = (part: 'workloads' | 'storage'): string =>
    [...new Set(sections.map((own) => own[part]))].join(' or ');
  const sources = new Set(all.map(({ side, record }) => `${side} ${measuredBy(record)}`));
  const hasRepeats = all.some(({ runs }) => runs.length > 1);

  const columns = (part: string): Column<PointRow>[] => [
    { title: 'Point', kind: 'words', cell: ({ title, order }) => ({ text: title, value: order }) },
    textColumn(part, ({ partName }) => partName),
    textColumn('Side', ({ measured }) => (sides.length > 1 && sides[measured.side]?.name) || ''),
    ...figureColumns(rate),
    {
      ...FIGURES.elapsedSec,
      cell: (row) => (row.metrics.iops === undefined ? FIGURES.elapsedSec.cell(row) : BLANK),
    },
    {
      title: 'Runs',
      kind: 'figure',
      cell: ({ measured: { runs } }) =>
        hasRepeats ? { text: String(runs.length), value: runs.length } : BLANK,
    },
    {
      title: 'Spread',
      kind: 'figure',
      cell: ({ partName, measured }) => (partName === '' && measureSpread(measured.runs)) || BLANK,
    },
    WARNINGS_COLUMN,
    textColumn('Measured by', ({ measured }) =>
      sources.size > sides.length ? measuredBy(measured.record) : '',
    ),
  ];
  const byPart = (
    part: string,
    partsOf: (point: Point) => MetricsByPart | undefined,
  ): DataTable => {
    const rows = points.flatMap((row) => splitRow(row, partsOf(row.measured.point)));
    return buildDataTable(part, rows, columns(part));
  };
  return [
    buildDataTable('point', points, columns('point')),
    byPart(sectionOf('workloads'), ({ workloads }) => workloads),
    byPart(sectionOf('storage'), ({ storage }) => storage),
    byPart('operation', ({ operations }) => operations),
    byPart('host', ({ hosts }) => hosts),
    buildDeviceTable(points, sides),
  ].filter(({ rows }) => rows.length > 0);
}

function buildDeviceTable(points: readonly PointRow[], sides: readonly Side[]): DataTable {
  const rows = points.flatMap((row) =>
    (row.measured.point.devices ?? []).map((device) => ({
      ...row,
      device,
      key: `${row.key} ${deviceTitle(device)}`,
    })),
  );
  type DeviceRow = (typeof rows)[number];
  return buildDataTable<DeviceRow>('device', rows, [
    { title: 'Point', kind: 'words', cell: ({ title, order }) => ({ text: title, value: order }) },
    textColumn(
      'device',
      ({ device }) => deviceTitle(device) + (device.isMember ? ' (member)' : ''),
    ),
    textColumn('Side', ({ measured }) => (sides.length > 1 && sides[measured.side]?.name) || ''),
    ...DEVICE_FIGURES.map(({ key, title, text }): Column<DeviceRow> => ({
      title,
      kind: 'figure',
      cell: ({ device: { [key]: value } }) =>
        value === undefined ? BLANK : { text: text(value), value },
    })),
  ]);
}

/** A part that is alone did all of the point's I/O, so the point's percentiles are its own. */
function splitRow(row: PointRow, parts: MetricsByPart = {}): PointRow[] {
  const all = Object.entries(parts);
  return all.map(([partName, metrics]) => {
    const isWhole = all.length === 1 && metrics.iops === row.metrics.iops;
    const figures = !isWhole && { metrics, bounds: undefined, histogram: undefined };
    return { ...row, ...figures, partName, key: `${row.key} ${partName}` };
  });
}
