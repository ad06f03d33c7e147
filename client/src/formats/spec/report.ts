// Reads a published report as one line, since copies from the web lose their line breaks.
import { parseMonth } from '../dates';
import type { ParsedRun } from '../importer';
import { parseFigure } from '../text';
import { buildSeries, type LoadRow } from './series';

const HEADLINE =
  /SPEC ?(?:SFS|storage)[^=]{0,24}?(2014|2020)_(\w+) ?= ?(\d[\d,]*) [^=]{1,40}?Overall Response Time ?= ?(\d+(?:[.,]\d+)?) ?ms/gi;

/** The figures that follow the table's last heading. */
const TABLE = /MB\/Sec[-= ]*((?:\d[\d.,]* )*)/i;

const TESTED = /Date Tested:? (?:(\d{4})[-/](\d\d)|(\p{L}+\.?|\d\d?)[-/ ,]{1,2}(\d{4}))\b/iu;
/** The product's name stands in a box under this heading. */
const PRODUCT = /Product and Test Information[-=+ ]+(.{1,200}?)[-=+ ]+Tested by/i;

const UNIT_NOTE = '1 MB/s in the report is read as 1,000 KiB/s.';

export function isReport(head: string): boolean {
  return toOneLine(head).search(HEADLINE) >= 0;
}

/** A result for each report in the text, or the reason why they cannot be trusted. */
export function parseReports(whole: string): ParsedRun[] | string {
  const text = toOneLine(whole);
  const headlines = [...text.matchAll(HEADLINE)];
  const reports: ParsedRun[] = [];
  for (const [index, headline] of headlines.entries()) {
    const [, release, name = '', peak = '', response] = headline;
    const body = text.slice(headline.index, headlines[index + 1]?.index);
    const table = TABLE.exec(body);
    // A page may quote the headline before it shows the report.
    if (!table) continue;
    const rows = parseRows(name.toUpperCase(), table[1]?.trim().split(' ') ?? []);
    if (rows?.at(-1)?.load !== Number(peak.replaceAll(',', '')) || isCutInLastFigure(rows)) {
      return `is cut short or damaged: its table does not end with a complete row for the result of ${peak}. Copy the whole report again.`;
    }
    const series = buildSeries(rows, release, parseFigure(response));
    reports.push({ ...series, ...parseProductAndDate(body) });
  }
  return reports.length > 0
    ? reports
    : 'is cut short: its SPEC report lacks the table of results. Copy the whole report again.';
}

function parseProductAndDate(report: string): Partial<ParsedRun> {
  const product = PRODUCT.exec(report)?.[1];
  const [, isoYear, isoMonth, month = isoMonth, year = isoYear] = TESTED.exec(report) ?? [];
  const number = month && parseMonth(month.slice(0, 3));
  const tested = number && number <= 12 && `${year}-${String(number).padStart(2, '0')}`;
  const notes = [
    product && `The product is ${product}.`,
    tested && `The report gives only the month of the test, ${tested}.`,
  ];
  return {
    ...(product && { environment: { product } }),
    // Noon is in that month in nearly every time zone.
    ...(tested && { startedAt: `${tested}-01T12:00:00.000Z`, datePrecision: 'month' }),
    approximations: [UNIT_NOTE, ...notes.flatMap((note) => note || [])],
  };
}

function toOneLine(text: string): string {
  return `${text} `.replace(/[\s|>]+/g, ' ');
}

function parseRows(workload: string, cells: readonly string[]): LoadRow[] | undefined {
  const rows: LoadRow[] = [];
  for (let start = 0; start < cells.length; start += 4) {
    const [load, latencyMs, opsPerSec, mbPerSec] = cells
      .slice(start, start + 4)
      // Only the latency has decimals, so any other comma separates thousands.
      .map((cell, column) => parseFigure(column === 1 ? cell : cell.replace(/,(?=\d{3}\b)/g, '')));
    if (!load || !opsPerSec || latencyMs === undefined || mbPerSec === undefined) return undefined;
    const figures = { load, latencyMs, opsPerSec, mbPerSec, kibPerSec: mbPerSec * 1000 };
    rows.push({ workload, ...figures, isMarkedInvalid: false });
  }
  return rows;
}

/** Throughput rises with the load, so a last figure that has lost a digit shows. */
function isCutInLastFigure(rows: readonly LoadRow[]): boolean {
  const [before, last] = rows.slice(-2).map(({ kibPerSec }) => kibPerSec);
  return before !== undefined && last !== undefined && last < before / 2;
}
