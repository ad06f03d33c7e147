import type { RunEvent } from '../engine';
import { averageOf, countsOf, coversAll, cpuOf, type Row } from './rows';

/** The event of a run's latest row. `earlier` are the rows before it. */
export function eventOf(row: Row, earlier: readonly Row[], seconds: number): RunEvent {
  if (row.type === 'average') {
    const lacksIntervals = !coversAll(earlier, row);
    return { type: 'done', reported: averageOf(row, seconds), lacksIntervals };
  }
  const { number, figures } = row;
  const total = countsOf(figures, seconds);
  return { type: 'interval', number, seconds, total, cpuPct: cpuOf(figures) };
}
