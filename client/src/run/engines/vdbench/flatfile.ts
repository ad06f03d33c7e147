// flatfile.html has the same rows as the console, with more decimals.
import { numberIn, rowOf, type Figures, type Section } from './rows';

export function sectionsInFlatfile(text: string): Section[] {
  const sections: Section[] = [];
  let columns: string[] = [];
  for (const line of text.split('\n')) {
    const cells = line.trim().split(/\s+/);
    if (cells[0] === 'tod') columns = cells.map((name) => name.toLowerCase());
    const at = columns.indexOf('run');
    if (at < 0 || !/^\d/.test(line) || cells.length < columns.length) continue;
    // A run's name may have blanks in it.
    const name = cells.splice(at, cells.length - columns.length + 1, '').join(' ');
    const cell = (column: string): string | undefined => cells[columns.indexOf(column)];
    const row = rowOf(
      cell('interval') ?? '',
      figuresIn((column) => numberIn(cell(column))),
    );
    if (!row) continue;

    const section = sections.at(-1);
    const before = section?.rows.at(-1);
    const goesOn =
      before?.type === 'interval' && (row.type === 'average' || row.number > before.number);
    if (section?.name === name && goesOn) section.rows.push(row);
    else sections.push({ name, rows: [row] });
  }
  return sections;
}

function figuresIn(cell: (column: string) => number): Figures {
  const readRate = cell('read_rate');
  const isRaw = Number.isNaN(readRate);
  return {
    rate: cell('rate'),
    mibPerSec: cell('mb/sec'),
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
  };
}
