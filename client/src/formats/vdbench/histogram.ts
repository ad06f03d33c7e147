import type { Bucket } from '#common/record';
import { parseRunStart } from './heading';
import { parseCell } from './rows';
import type { RunLocator } from './sections';
import { parseTimeOfDay } from './times';

/** The count has the locale's separator of thousands, which may be a blank. */
const BUCKET = /^\s*(\d{1,15}[.,]\d+)\s*<\s*(max|\d{1,15}[.,]\d+)\s+(\d.*?)\s+\d+[.,]\d{4}\s/;

/** Its first bar is up to 1 µs, and each further one up to twice the one before. */
const CHART = { margin: 16, bars: 32, mostDigits: 15 };

interface RunHistogram {
  readonly name: string;
  /** The time at which its run started. */
  readonly from: number;
  readonly buckets: Bucket[];
  /** Its table goes on to the last bucket. */
  isWhole: boolean;
}

/** For each run in histogram.html, the buckets of its first table, which covers all operations. */
export class HistogramParser {
  readonly #all: RunHistogram[] = [];
  /** The lines of a chart's counts so far. */
  #chart: string[] | undefined;

  take(line: string): void {
    const name = parseRunStart(line);
    if (name !== undefined)
      this.#all.push({ name, from: parseTimeOfDay(line), buckets: [], isWhole: false });
    const open = this.#all.at(-1);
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
  byRun(locate: RunLocator): Map<number, Bucket[]> {
    const entries = this.#all.flatMap(({ buckets, isWhole, ...run }) => {
      const index = locate(run);
      const isSound =
        buckets.length > 0 && buckets.every(({ count }) => Number.isSafeInteger(count));
      return index !== undefined && isWhole && isSound ? [[index, buckets] as const] : [];
    });
    return new Map(entries);
  }

  /** 5.02 draws a chart, and writes each count from top to bottom under its bar. */
  #takeChart(line: string, open: RunHistogram): void {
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

function parseChart(lines: readonly string[]): Bucket[] {
  const buckets = Array.from({ length: CHART.bars }, (_, bar) => {
    const digits = lines.map((line) => line[CHART.margin + 2 * bar] ?? '').join('');
    const fromMs = bar === 0 ? 0 : 2 ** (bar - 1) / 1000;
    const edges = bar === CHART.bars - 1 ? { fromMs } : { fromMs, toMs: 2 ** bar / 1000 };
    return { ...edges, count: Number(digits.replaceAll(' ', '')) };
  });
  return buckets.filter(({ count }) => count > 0);
}
