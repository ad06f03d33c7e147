import type { RunEvent } from '../engine';
import {
  averageOf,
  countsOf,
  coversAll,
  cpuOf,
  operationCountsOf,
  type Row,
} from '#formats/vdbench/rows';

/** How long a run's intervals are meant to be, and how long the one at hand was. */
export interface Lengths {
  readonly nominal: number;
  readonly actual: number;
}

/** The event of one of a run's `rows`. */
export function eventOf(row: Row, rows: readonly Row[], { nominal, actual }: Lengths): RunEvent {
  if (row.type === 'average') {
    const lacksIntervals = !coversAll(rows, row);
    return { type: 'done', reported: averageOf(row, nominal), lacksIntervals };
  }
  const { number, figures } = row;
  const total = countsOf(figures, nominal);
  const operations = operationCountsOf(figures, nominal);
  return { type: 'interval', number, seconds: actual, total, operations, cpuPct: cpuOf(figures) };
}
