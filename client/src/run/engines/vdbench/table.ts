// The table that Vdbench prints while it runs, and writes to the report of each definition.
import { numberIn, rowOf, type Figures, type Row, type Section } from './rows';

const TIME = String.raw`^\d\d:\d\d:\d\d[.,]\d{3}`;
const START = new RegExp(String.raw`${TIME} Starting RD=(.*?)(?:; (?:I/O rate|elapsed)\b.*)?\s*$`);
/** A long label touches the time. */
const ROW = new RegExp(String.raw`${TIME}\s*(avg_\d+-\d+|\d+)\s+(.*)`);
const HEADER = /\s\.*interval\.*\s+(?=i\/o\s|\.*ReqstdOps)/i;

/** Reads rows by the latest header, since the columns differ between versions and profiles. */
export class Table {
  #upper: string[] | undefined;
  #columns: string[] = [];

  take(line: string): Row | undefined {
    const [, label, rest] = ROW.exec(line) ?? [];
    if (label !== undefined) return this.#rowIn(label, wordsOf(rest));
    const [, upper] = line.split(HEADER);
    if (upper !== undefined) {
      this.#upper = wordsOf(upper.toLowerCase().replaceAll('.', ' '));
    } else if (this.#upper && /^\s+rate\s/.test(line)) {
      this.#columns = columnsOf(this.#upper, wordsOf(line));
      this.#upper = undefined;
    }
    return undefined;
  }

  #rowIn(label: string, cells: readonly string[]): Row | undefined {
    // A row that is cut short, or a message that begins with a number, has no figures.
    const columns = cells.length >= this.#columns.length ? this.#columns : [];
    return rowOf(
      label,
      figuresIn((name) => numberIn(cells[columns.indexOf(name)])),
    );
  }
}

/** The name of the run that a line starts. */
export function startIn(line: string): string | undefined {
  return START.exec(line)?.[1];
}

/** The lines of a report, which is plain text but for a few links. */
export function linesOf(report: string): string[] {
  return report.replace(/<\/?(?:a|b|i|pre|title)\b[^>]*>/gi, '').split(/\r?\n/);
}

export function sectionsIn(report: string): Section[] {
  const table = new Table();
  const sections: Section[] = [];
  for (const line of linesOf(report)) {
    const name = startIn(line);
    if (name !== undefined) sections.push({ name, rows: [] });
    const row = table.take(line);
    if (row) sections.at(-1)?.rows.push(row);
  }
  return sections;
}

/** In a file system run, most words of the upper line stand over two columns. */
function columnsOf(upper: readonly string[], lower: readonly string[]): string[] {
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

function figuresIn(cell: (column: string) => number): Figures {
  const either = (...columns: string[]): number => columns.map(cell).find(Number.isFinite) ?? NaN;
  const maxMs = cell('resp max');
  return {
    rate: either('i/o rate', 'reqstdops rate'),
    mibPerSec: either('mb/sec 1024**2', 'mb/sec total'),
    bytesPerIo: either('bytes i/o', 'xfer size'),
    readPct: cell('read pct'),
    readRate: cell('read rate'),
    writeRate: cell('write rate'),
    latencyMs: either('resp time', 'reqstdops resp'),
    readMs: cell('read resp'),
    writeMs: cell('write resp'),
    maxMs: Number.isNaN(maxMs) ? Math.max(cell('read max'), cell('write max')) : maxMs,
    cpuPct: either('cpu% sys+u', 'cpu% sys+usr', 'cpu% total'),
  };
}

function wordsOf(text: string = ''): string[] {
  return text.split(/\s+/).filter((word) => word !== '');
}
