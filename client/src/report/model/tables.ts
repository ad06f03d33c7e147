// Tables are defined once, as columns. Text and Markdown get a Table, and the page a DataTable.
import {
  boundsText,
  elapsedText,
  latencyText,
  percentText,
  throughputText,
} from '#common/numberText';
import type { Metrics, Percentile, Point } from '#common/record';
import type { Table } from '#common/table';
import { grouped } from '#common/words';
import { hasTooFewIos, percentileRange } from '#results/percentiles';
import { rateUnit } from '#languages';
import type { Cell, DataColumn, DataRow, DataTable } from './view';

export interface Column<Row> extends DataColumn {
  readonly cell: (row: Row) => Cell;
}

/** What a point, or a part of it, measured. */
export type PointFigures = Pick<Point, 'metrics' | 'bounds' | 'histogram'>;

type FigureName = keyof typeof FIGURES;

export const BLANK: Cell = { text: '–' };

/** In place of a percentile that rests on so few I/Os that it is only one of the slowest. */
export const TOO_FEW_IOS: Cell = { text: 'too few I/Os' };

export const FIGURES = {
  iops: metric('IOPS', 'iops', (iops) => grouped(Number(iops.toFixed(iops < 100 ? 1 : 0)))),
  mibPerSec: metric('Throughput', 'mibPerSec', throughputText),
  latencyMs: metric('Latency', 'latencyMs', latencyText),
  latencyP50Ms: percentile('p50', 'latencyP50Ms'),
  latencyP99Ms: percentile('p99', 'latencyP99Ms'),
  latencyP999Ms: percentile('p99.9', 'latencyP999Ms'),
  latencyMaxMs: metric('Slowest', 'latencyMaxMs', latencyText),
  readPct: metric('Reads', 'readPct', percentText),
  cpuPct: metric('CPU', 'cpuPct', percentText),
  elapsedSec: metric('Time', 'elapsedSec', elapsedText),
};

export const MAIN_FIGURES = ['iops', 'mibPerSec', 'latencyMs', 'latencyP99Ms'] as const;

export const WARNINGS_COLUMN: Column<Pick<DataRow, 'warnings'>> = {
  title: 'Warnings',
  kind: 'words',
  cell: ({ warnings }) => ({ text: warnings, tone: 'mixed' }),
};

/** "ops/s" where all points are of file system runs, and otherwise "IOPS". */
export function commonRateUnit(all: readonly { point: Point }[]): string {
  const [unit, ...others] = new Set(all.map(({ point }) => rateUnit(point)));
  return unit && others.length === 0 ? unit : FIGURES.iops.title;
}

export function figureTitle(name: FigureName, rate: string): string {
  return name === 'iops' ? rate : FIGURES[name].title;
}

/** `rate` is the title of the column of IOPS. */
export function figureColumns(
  rate: string,
  names: readonly FigureName[] = [...MAIN_FIGURES, 'readPct'],
): Column<PointFigures>[] {
  return names.map((name) => ({ ...FIGURES[name], title: figureTitle(name, rate) }));
}

export function textColumn<Row>(title: string, text: (row: Row) => string): Column<Row> {
  return { title, kind: 'words', cell: (row) => ({ text: text(row) }) };
}

export function buildTable<Row>(rows: readonly Row[], columns: readonly Column<Row>[]): Table {
  return {
    header: columns.map(({ title }) => title),
    rows: rows.map((row) => columns.map(({ cell }) => cell(row)).map((c) => c.oneLine ?? c.text)),
    firstFigure: columns.findLastIndex(({ kind }) => kind === 'words') + 1,
  };
}

/** For text and Markdown, which have one line for each row. */
export function toPlainTable({ columns, rows }: DataTable): Table {
  const lineOf = ({ text, detail, oneLine }: Cell): string =>
    oneLine ?? (detail ? `${text} (${detail})` : text);
  const firstFigure = columns.findIndex(({ kind }) => kind !== 'words');
  return {
    header: columns.map(({ title }) => title),
    rows: rows.map(({ cells }) => cells.map(lineOf)),
    firstFigure: firstFigure < 0 ? columns.length : firstFigure,
  };
}

export function buildDataTable<Row extends Omit<DataRow, 'cells'>>(
  title: string,
  rows: readonly Row[],
  columns: readonly Column<Row>[],
): DataTable {
  const used = dropBlankColumns(rows, columns);
  return {
    title,
    columns: used.map((column) => ({ title: column.title, kind: column.kind })),
    rows: rows.map((row) => {
      const { key, pointKey, warnings } = row;
      return { key, pointKey, warnings, cells: used.map(({ cell }) => cell(row)) };
    }),
  };
}

export function dropBlankColumns<Row>(
  rows: readonly Row[],
  columns: readonly Column<Row>[],
): Column<Row>[] {
  const isBlank = ({ text }: Cell): boolean => text === '' || text === BLANK.text;
  return columns.filter(({ cell }) => !rows.every((row) => isBlank(cell(row))));
}

/** What each operation and each host of a point did. */
export function buildPartTables({ operations = {}, hosts = {} }: Point): Table[] {
  const build = (title: string, rate: string, parts: [string, Metrics][]): Table =>
    buildTable(
      parts.map(([name, metrics]) => ({ name, metrics })),
      [textColumn(title, ({ name }) => name), ...figureColumns(rate, MAIN_FIGURES)],
    );
  const done = Object.entries(operations).filter(([, { iops }]) => iops);
  return [
    build('Operation', 'Per second', done),
    build('Host', 'IOPS', Object.entries(hosts)),
  ].filter(({ rows }) => rows.length > 0);
}

function metric(
  title: string,
  name: keyof Metrics,
  format: (value: number) => string,
): Column<PointFigures> {
  const cell = ({ metrics: { [name]: value } }: PointFigures): Cell =>
    typeof value === 'number' ? { text: format(value), value } : BLANK;
  return { title, kind: 'figure', cell };
}

/** "0.31 ms", or where only its bounds are known, "0.2–0.4 ms". */
function percentile(title: string, name: Percentile): Column<PointFigures> {
  const cell = (figures: PointFigures): Cell => {
    const range = percentileRange(figures, name);
    if (!range) return BLANK;
    if (hasTooFewIos(figures, name)) return TOO_FEW_IOS;
    return { text: boundsText(range), value: range.toMs ?? range.fromMs };
  };
  return { title, kind: 'figure', cell };
}
