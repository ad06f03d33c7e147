// flatfile.html has the same rows as the console, with more decimals.
import { MIB, readOperations, toRow, type RowFigures, type ReportRow, type Section } from './rows';
import { Columns } from './table';

export interface FlatRow {
  /** Of its run. */
  readonly name: string;
  readonly row: ReportRow;
  /** Any of its numbers, by the column's name in lower case. NaN where it has none. */
  readonly cell: (column: string) => number;
}

export class FlatfileParser {
  #columns = new Columns([]);

  take(line: string): FlatRow | undefined {
    const cells = line.trim().split(/\s+/);
    if (cells[0] === 'tod') this.#columns = new Columns(cells.map((name) => name.toLowerCase()));
    const columns = this.#columns;
    const at = columns.positionOf('run');
    if (at < 0 || !/^\d/.test(line) || cells.length < columns.count) return undefined;
    // A run's name may have blanks in it.
    const name = cells.splice(at, cells.length - columns.count + 1, '').join(' ');
    const cell = columns.readerOf(cells);
    const row = toRow(cells[columns.positionOf('interval')] ?? '', readFlatfileFigures(cell));
    return row && { name, row, cell };
  }
}

export function sectionsInFlatfile(text: string): Section[] {
  const flatfile = new FlatfileParser();
  const sections: Section[] = [];
  for (const { name, row } of text.split('\n').flatMap((line) => flatfile.take(line) ?? [])) {
    const section = sections.at(-1);
    const before = section?.rows.at(-1);
    const goesOn =
      before?.type === 'interval' && (row.type === 'average' || row.number > before.number);
    if (section?.name === name && goesOn) section.rows.push(row);
    else sections.push({ name, rows: [row] });
  }
  return sections;
}

function readFlatfileFigures(cell: (column: string) => number): RowFigures {
  const readRate = cell('read_rate');
  const isRaw = Number.isNaN(readRate);
  return {
    rate: cell('rate'),
    mibPerSec: isRaw ? inMib(cell('mb/sec'), cell('rate') * cell('bytes/io')) : cell('mb/sec'),
    bytesPerIo: cell(isRaw ? 'bytes/io' : 'xfersize'),
    readPct: cell('read%'),
    readRate,
    writeRate: cell('write_rate'),
    latencyMs: cell('resp'),
    readMs: cell('read_resp'),
    writeMs: cell('write_resp'),
    // A file system run leaves this at 0 in most of its intervals.
    maxMs: isRaw ? cell('resp_max') : NaN,
    // In older versions, cpu_used only repeats cpu_user.
    cpuPct: cell('cpu_user') + cell('cpu_kernel'),
    operations: isRaw
      ? []
      : readOperations((name, kind) => cell(kind === 'mb' ? `mb_${name}` : `${name}_${kind}`)),
  };
}

/** With `-mb` a raw run's megabytes are decimal, and only the transfers show that. */
function inMib(printed: number, bytesPerSec: number): number {
  const isDecimal = Math.abs(bytesPerSec / 1e6 - printed) < Math.abs(bytesPerSec / MIB - printed);
  return isDecimal ? (printed * 1e6) / MIB : printed;
}
