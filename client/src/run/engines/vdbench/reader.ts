// Reads Vdbench's standard output and standard error, as they come mixed in the log.
import type { RunEvent, Setup } from '../engine';
import { Clock } from '#formats/vdbench/clock';
import { eventOf } from './events';
import { Failures } from './failures';
import type { ReportRow } from '#formats/vdbench/rows';
import { sequenceOf, type Started } from './sequence';
import { parseRunStart, TableParser } from '#formats/vdbench/table';

export function readerOf(setup: Setup): (line: string) => readonly RunEvent[] {
  const sequence = sequenceOf(setup.job);
  const table = new TableParser();
  const failures = new Failures(setup);
  /** The planned run under way. While Vdbench does any other, its rows are passed over. */
  let open: (Started & { clock: Clock; rows: ReportRow[] }) | undefined;

  return (line) => {
    const name = parseRunStart(line);
    if (name !== undefined) {
      const started = sequence(name);
      const run = started?.run === undefined ? undefined : setup.job.runs[started.run];
      open = started && { ...started, clock: new Clock(line, started.interval, run), rows: [] };
      failures.enter(run);
      return started ? [{ type: 'start', run: started.run }] : [];
    }

    open?.clock.take(line);
    const row = table.take(line);
    if (!row) return failures.take(line).map((problem) => ({ type: 'problem', ...problem }));
    if (!open) return [];
    const actual = row.type === 'interval' ? open.clock.lengthOf(row.number, line) : 0;
    const event = eventOf(row, open.rows, { nominal: open.interval, actual });
    open.rows.push(row);
    if (event.type !== 'done') return [event];
    open = undefined;
    // Vdbench prints an average also after failed I/Os, which it counts, and after an early stop.
    return failures.spoilsRun ? [] : [event];
  };
}
