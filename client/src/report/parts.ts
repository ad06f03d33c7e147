import type { Point } from '#common/record';
import { figureCells, FIGURE_TITLES } from './figures';
import type { Table } from '#common/table';

/** What each operation and each host of a point did. */
export function partTables({ operations, hosts }: Point): Table[] {
  const parts = [
    { title: 'Operation', rate: 'Per second', figures: operations },
    { title: 'Host', rate: 'IOPS', figures: hosts },
  ];
  return parts.flatMap(({ title, rate, figures = {} }) => {
    const rows = Object.entries(figures)
      .filter(([, { iops }]) => iops || title === 'Host')
      .map(([name, metrics]) => [name, ...figureCells(metrics).slice(0, -1)]);
    const header = [title, rate, ...FIGURE_TITLES.slice(1, -1)];
    return rows.length > 0 ? [{ header, rows, firstFigure: 1 }] : [];
  });
}
