// Vdbench's two tables: that of the console and most reports, and that of flatfile.html.
import { MIB, parseCell, readOperations, toRow, type RowFigures, type ReportRow } from './rows';

/** A long label touches the time. */
const ROW = /^\d\d:\d\d:\d\d[.,]\d{3}\s*(avg_\d+-\d+|\d+)\s+(.*)/;
const HEADER = /(?:^|\s)\.*interval\.*\s+(?=i\/o\s|\.*ReqstdOps)/i;

const RAW = 'i/o rate,mb/sec 1024**2,bytes i/o,read pct,resp time';
const CPU = 'cpu% total,cpu% sys';
const RAW_LAYOUTS = [
  `${RAW},resp max,resp stddev`,
  `${RAW},read resp,write resp,resp max,resp stddev,queue depth`,
  `${RAW},read resp,write resp,read max,write max,resp stddev,queue depth`,
].flatMap((layout) => [layout.split(','), `${layout},${CPU}`.split(',')]);
const TRANSFERS =
  'read rate,read resp,write rate,write resp,mb/sec read,mb/sec write,mb/sec total,xfer size';
/** Which operations follow these columns differs between profiles. */
const FILE_LAYOUTS = [`${CPU},read pct`, CPU].map((middle) =>
  `reqstdops rate,reqstdops resp,${middle},${TRANSFERS}`.split(','),
);

/** Reads rows by the latest header, since the columns differ between versions and profiles. */
export class TableParser {
  #upper: string[] | undefined;
  #columns: Columns | undefined;

  take(line: string): ReportRow | undefined {
    const [, label, rest] = ROW.exec(line) ?? [];
    if (label !== undefined) return toRow(label, this.#readFigures(splitWords(rest)));
    const [, upper] = line.split(HEADER);
    if (upper !== undefined) {
      this.#upper = splitWords(upper.toLowerCase().replaceAll('.', ' '));
    } else if (this.#upper && /^\s*rate\s/.test(line)) {
      this.#columns = new Columns(nameColumns(this.#upper, splitWords(line)));
      this.#upper = undefined;
    }
    return undefined;
  }

  #readFigures(cells: readonly string[]): RowFigures {
    if (!this.#columns) return figuresWithoutHeader(cells);
    // A row that is cut short, or a message that begins with a number, has no figures.
    return readTableFigures(
      this.#columns.cellReader(cells.length >= this.#columns.count ? cells : []),
    );
  }
}

/** A table's columns, by their names. */
class Columns {
  readonly count: number;
  readonly #positions: ReadonlyMap<string, number>;

  constructor(names: readonly string[]) {
    this.count = names.length;
    this.#positions = new Map(names.map((name) => [name, names.indexOf(name)]));
  }

  positionOf(name: string): number {
    return this.#positions.get(name) ?? -1;
  }

  cellReader(cells: readonly string[]): (name: string) => number {
    return (name) => parseCell(cells[this.positionOf(name)]);
  }
}

/** In a file system run, most words of the upper line stand over two columns. */
function nameColumns(upper: readonly string[], lower: readonly string[]): string[] {
  if (upper.length === lower.length) return upper.map((word, index) => `${word} ${lower[index]}`);
  const columns: string[] = [];
  for (const word of upper) {
    const next = lower[columns.length];
    const width = word === 'cpu%' || next === 'rate' || next === 'read' ? 2 : 1;
    const below = lower.slice(columns.length, columns.length + width);
    columns.push(...below.map((name) => `${word} ${name}`));
  }
  return columns;
}

/** Rows that someone picked out. A layout is theirs if its rate and size give its throughput. */
function figuresWithoutHeader(cells: readonly string[]): RowFigures {
  const layouts = [
    ...RAW_LAYOUTS.filter(({ length }) => length === cells.length),
    ...FILE_LAYOUTS.filter(({ length }) => length <= cells.length),
  ];
  const readings = layouts.map((names) => readTableFigures(new Columns(names).cellReader(cells)));
  const sound = readings.find(({ rate, readRate, writeRate, bytesPerIo, mibPerSec }) => {
    const transfers = Number.isNaN(readRate) ? rate : readRate + writeRate;
    const error = Math.abs((transfers * bytesPerIo) / MIB - mibPerSec);
    return Number.isInteger(bytesPerIo) && bytesPerIo > 0 && error <= 0.01 + 0.01 * mibPerSec;
  });
  return sound ?? readTableFigures(() => NaN);
}

function readTableFigures(cell: (column: string) => number): RowFigures {
  const either = (...columns: string[]): number => columns.map(cell).find(Number.isFinite) ?? NaN;
  const maxMs = cell('resp max');
  // `-mb` asks for decimal megabytes.
  const decimal = (cell('mb/sec 1000**2') * 1e6) / MIB;
  return {
    rate: either('i/o rate', 'reqstdops rate'),
    mibPerSec: Number.isNaN(decimal) ? either('mb/sec 1024**2', 'mb/sec total') : decimal,
    bytesPerIo: either('bytes i/o', 'xfer size'),
    readPct: cell('read pct'),
    readRate: cell('read rate'),
    writeRate: cell('write rate'),
    latencyMs: either('resp time', 'reqstdops resp'),
    readMs: cell('read resp'),
    writeMs: cell('write resp'),
    maxMs: Number.isNaN(maxMs) ? Math.max(cell('read max'), cell('write max')) : maxMs,
    cpuPct: either('cpu% sys+u', 'cpu% sys+usr', 'cpu% total'),
    operations: Number.isNaN(cell('read rate'))
      ? []
      : readOperations((name, kind) => cell(kind === 'mb' ? `mb/sec ${name}` : `${name} ${kind}`)),
  };
}

function splitWords(text: string = ''): string[] {
  return text.match(/\S+/g) ?? [];
}

export interface FlatRow {
  /** Of its run. */
  readonly name: string;
  readonly row: ReportRow;
  /** Any of its numbers, by the column's name in lower case. NaN where it has none. */
  readonly cell: (column: string) => number;
}

/** flatfile.html has the same rows as the console, with more decimals. */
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
    const cell = columns.cellReader(cells);
    const row = toRow(cells[columns.positionOf('interval')] ?? '', readFlatfileFigures(cell));
    return row && { name, row, cell };
  }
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
