import type { RunEvent } from '../engine';
import {
  toAverageMetrics,
  toCounts,
  coversAll,
  cpuOf,
  toOperationCounts,
  type ReportRow,
} from '#formats/vdbench/rows';

/** How long a run's intervals are meant to be, and how long the one at hand was. */
export interface Lengths {
  readonly nominal: number;
  readonly actual: number;
}

/** The event of one of a run's `rows`. */
export function eventOf(
  row: ReportRow,
  rows: readonly ReportRow[],
  { nominal, actual }: Lengths,
): RunEvent {
  if (row.type === 'average') {
    const lacksIntervals = !coversAll(rows, row);
    return { type: 'done', reported: toAverageMetrics(row, nominal), lacksIntervals };
  }
  const { number, figures } = row;
  const total = toCounts(figures, nominal);
  const operations = toOperationCounts(figures, nominal);
  return { type: 'interval', number, seconds: actual, total, operations, cpuPct: cpuOf(figures) };
}
