// Reads Vdbench's standard output and standard error, as they come mixed in the log.
import type { RunEvent, Setup } from '../engine';
import { eventOf, lengthsOf } from './events';
import { Failures } from './failures';
import type { Row } from './rows';
import { sequenceOf, type Started } from './sequence';
import { startIn, Table, timeOf } from './table';

export function readerOf(setup: Setup): (line: string) => readonly RunEvent[] {
  const sequence = sequenceOf(setup.job);
  const table = new Table();
  const failures = new Failures(setup);
  /** The planned run under way. While Vdbench does any other, its rows are passed over. */
  let open: (Started & { at: number; rows: Row[] }) | undefined;

  return (line) => {
    const name = startIn(line);
    if (name !== undefined) {
      const started = sequence(name);
      open = started && { ...started, at: timeOf(line), rows: [] };
      failures.enter(started?.run);
      return started ? [{ type: 'start', run: started.run }] : [];
    }

    const row = table.take(line);
    if (!row) return failures.take(line).map((problem) => ({ type: 'problem', ...problem }));
    if (!open) return [];
    const due = open.at + (row.type === 'interval' ? row.number : 0) * open.interval;
    const event = eventOf(row, open.rows, lengthsOf(open.interval, due, timeOf(line)));
    open.rows.push(row);
    if (event.type !== 'done') return [event];
    open = undefined;
    // Vdbench prints an average also after failed I/Os, which it counts, and after an early stop.
    return failures.spoilsRun ? [] : [event];
  };
}
