// The tables of all points, and of their parts.
import type { Side } from '#results/compare/comparison';
import type { Metrics, Point } from '#common/record';
import { measuredBy } from '../figures';
import { BLANK, FIGURES, MAIN_FIGURES, titleOf, withoutBlankColumns, type Figures } from './cells';
import { doubtsOf, type Entry, type Measured } from './entries';
import { spreadCell } from './spread';
import type { Cell, DataTable } from './view';

const COLUMNS = [...MAIN_FIGURES, 'readPct'] as const;

type PartsOf = (point: Point) => Readonly<Record<string, Metrics>> | undefined;

export function sheetsOf(entries: readonly Entry[], sides: readonly Side[]): DataTable[] {
  const all = entries.flatMap(({ measured }) => measured);
  const isOfFiles = all.every(({ point }) => point.parameters.fwds?.length);
  const isMolpro = all.every(({ record }) => record.language === 'molpro');
  const parts: [string, PartsOf][] = [
    [isMolpro ? 'job' : isOfFiles ? 'fwd' : 'wd', ({ workloads }) => workloads],
    [isOfFiles ? 'fsd' : 'sd', ({ storage }) => storage],
    ['operation', ({ operations }) => operations],
    ['host', ({ hosts }) => hosts],
  ];
  const sheets = [
    sheetOf('point', entries, sides, ({ point }) => [['', point]]),
    ...parts.map(([title, partsOf]) =>
      sheetOf(title, entries, sides, ({ point }) => sharesIn(point, partsOf(point))),
    ),
  ];
  return sheets.filter(({ rows }) => rows.length > 0);
}

/** One that is alone did all of the point's I/O, so the point's percentiles are its own. */
function sharesIn(point: Point, parts: ReturnType<PartsOf>): [string, Figures][] {
  const all = Object.entries(parts ?? {});
  return all.map(([name, metrics]) => [
    name,
    all.length === 1 && metrics.iops === point.metrics.iops ? point : { metrics },
  ]);
}

function sheetOf(
  title: string,
  entries: readonly Entry[],
  sides: readonly Side[],
  sharesOf: (measured: Measured) => [string, Figures][],
): DataTable {
  const all = entries.flatMap(({ measured }) => measured);
  const hasSources =
    new Set(all.map(({ side, record }) => `${side} ${measuredBy(record)}`)).size > sides.length;
  const hasRepeats = all.some(({ runs }) => runs.length > 1);
  const rows = entries.flatMap((entry, place) =>
    entry.measured.flatMap((measured) =>
      sharesOf(measured).map(([name, figures]) => {
        const { side, runs, record } = measured;
        const doubts = doubtsOf([measured]);
        const cells: Cell[] = [
          { text: entry.title, value: place },
          { text: name },
          { text: sides.length > 1 ? (sides[side]?.name ?? '') : '' },
          ...COLUMNS.map((figure) => FIGURES[figure].cell(figures)),
          figures.metrics.iops === undefined ? FIGURES.elapsedSec.cell(figures) : BLANK,
          hasRepeats ? { text: String(runs.length), value: runs.length } : BLANK,
          name === '' ? spreadCell(measured) : BLANK,
          { text: doubts, tone: 'mixed' },
          { text: hasSources ? measuredBy(record) : '' },
        ];
        return { key: JSON.stringify([entry.key, side, name]), point: entry.key, cells, doubts };
      }),
    ),
  );
  const figures = [...COLUMNS, 'elapsedSec' as const].map((figure) => titleOf(figure, entries));
  const columns = [
    ...['Point', title, 'Of'].map((name) => ({ title: name, kind: 'words' as const })),
    ...[...figures, 'Runs', 'Spread'].map((name) => ({ title: name, kind: 'figure' as const })),
    ...['Caveats', 'Measured by'].map((name) => ({ title: name, kind: 'words' as const })),
  ];
  return withoutBlankColumns({ title, columns, rows });
}
