import type { Bucket, Histograms } from '#common/record';
import { parseRunStart } from './heading';
import { parseCell } from './rows';
import type { RunLocator } from './sections';
import { parseTimeOfDay } from './times';

/** The count has the locale's separator of thousands, which may be a blank. */
const BUCKET = /^\s*(\d{1,15}[.,]\d+)\s*<\s*(max|\d{1,15}[.,]\d+)\s+(\d.*?)\s+\d+[.,]\d{4}\s/;

/** Its first bar is up to 1 µs, and each further one up to twice the one before. */
const CHART = { margin: 16, bars: 32, mostDigits: 15 };

const DIRECTION_TITLE = /^\s*(?:(Reads|Writes):|Only (reads|writes) done for this workload:)\s*$/;

interface Table {
  readonly buckets: Bucket[];
  /** It goes on to the last bucket. */
  isWhole: boolean;
}

interface RunHistogram {
  readonly name: string;
  /** The time at which its run started. */
  readonly from: number;
  /** The first table, which covers all operations. */
  readonly total: Table;
  reads?: Table;
  writes?: Table;
}

/** The tables of each run in histogram.html. */
export class HistogramParser {
  readonly #all: RunHistogram[] = [];
  #open: Table | undefined;
  /** The lines of a chart's counts so far. */
  #chart: string[] | undefined;

  take(line: string): void {
    const name = parseRunStart(line);
    if (name !== undefined) {
      this.#open = { buckets: [], isWhole: false };
      this.#all.push({ name, from: parseTimeOfDay(line), total: this.#open });
    }
    this.#takeTitle(line);
    const open = this.#open;
    if (!open || open.isWhole) return;
    this.#takeChart(line, open);
    const [, from, to, digits] = BUCKET.exec(line) ?? [];
    if (from === undefined || to === undefined) return;
    const count = Number(digits?.replace(/\D/g, ''));
    const fromMs = parseCell(from);
    const edges = to === 'max' ? { fromMs } : { fromMs, toMs: parseCell(to) };
    if (count > 0) open.buckets.push({ ...edges, count });
    open.isWhole = to === 'max';
  }

  /** The histograms that are whole, by the position of their runs. */
  byRun(locate: RunLocator): Map<number, Histograms> {
    const entries = this.#all.flatMap(({ total, reads, writes, ...run }) => {
      const index = locate(run);
      const [histogram, readHistogram, writeHistogram] = [total, reads, writes].map(soundBuckets);
      const histograms = { histogram, readHistogram, writeHistogram };
      return index !== undefined && histogram ? [[index, histograms] as const] : [];
    });
    return new Map(entries);
  }

  /** A run with one direction has one table. A mixed one has three. */
  #takeTitle(line: string): void {
    const run = this.#all.at(-1);
    const [, further, only] = DIRECTION_TITLE.exec(line) ?? [];
    const title = further ?? only;
    if (!run || title === undefined) return;
    if (further) this.#open = { buckets: [], isWhole: false };
    run[/^r/i.test(title) ? 'reads' : 'writes'] ??= this.#open;
  }

  /** 5.02 draws a chart, and writes each count from top to bottom under its bar. */
  #takeChart(line: string, open: Table): void {
    if (line.startsWith('Raw count:')) this.#chart = [];
    const [, total] = /^Total operations: *(\d+)/.exec(line) ?? [];
    if (total === undefined) {
      if (this.#chart && this.#chart.length < CHART.mostDigits) this.#chart.push(line);
      return;
    }
    const buckets = parseChart(this.#chart ?? []);
    this.#chart = undefined;
    open.isWhole = buckets.reduce((sum, { count }) => sum + count, 0) === Number(total);
    if (open.isWhole) open.buckets.push(...buckets);
  }
}

function soundBuckets(table: Table | undefined): Bucket[] | undefined {
  if (!table?.isWhole || table.buckets.length === 0) return undefined;
  return table.buckets.every(({ count }) => Number.isSafeInteger(count))
    ? table.buckets
    : undefined;
}

function parseChart(lines: readonly string[]): Bucket[] {
  const buckets = Array.from({ length: CHART.bars }, (_, bar) => {
    const digits = lines.map((line) => line[CHART.margin + 2 * bar] ?? '').join('');
    const fromMs = bar === 0 ? 0 : 2 ** (bar - 1) / 1000;
    const edges = bar === CHART.bars - 1 ? { fromMs } : { fromMs, toMs: 2 ** bar / 1000 };
    return { ...edges, count: Number(digits.replaceAll(' ', '')) };
  });
  return buckets.filter(({ count }) => count > 0);
}
