// The first pass over an imported file: all that it tells, but for the figures of each interval.
import { createHash } from 'node:crypto';
import type { TextSource } from '../importer';
import { stripMarkup, findReport, type FileKind } from './files';
import { MessageLog } from './messages';
import { RunMetadata } from './metadata';
import { SectionParser, type RunSection, type TableLayout } from './sections';
import { stepFrom } from './times';

export interface ParsedFile {
  readonly source: TextSource;
  readonly kind: FileKind;
  readonly layout: TableLayout;
  readonly sections: readonly RunSection[];
  readonly metadata: RunMetadata;
  readonly messages: MessageLog;
  readonly rows: number;
  /** Of its rows, whatever the blanks and line breaks. */
  readonly digest: string;
}

/** The files of one execution get their lines within this many seconds of each other. */
const LAG = 5;
/** How long Vdbench may take from its first line to opening its reports. */
const START_UP = 30;

/** config.html is never kept: it lists the machine's addresses and processes. */
const REPORTS = ['histogram', 'skew', 'errorlog', 'status', 'parmfile'];
/** The nearest to the console comes first. */
const LOGS: readonly FileKind[] = ['console', 'logfile', 'summary', 'totals'];
/** Copies pass through memory, and the record has every row anyway. */
const MOST_ROWS = 20_000;

export async function parseFile(source: TextSource, kind: FileKind): Promise<ParsedFile> {
  const layout = kind === 'flatfile' ? kind : 'table';
  const parser = new SectionParser(layout);
  const metadata = new RunMetadata();
  const messages = new MessageLog();
  const digest = createHash('sha256');
  let rows = 0;
  for await (const written of source.lines()) {
    // A quotation may be indented.
    const line = stripMarkup(written).trimStart();
    if (parser.take(line)) {
      rows++;
      digest.update(rows === 1 ? `${line.slice(0, 8)} ${normalizeRow(line)}` : normalizeRow(line));
      metadata.takeRow(line);
      messages.takeRow();
    } else {
      metadata.take(line);
      messages.take(line);
    }
  }
  const { sections } = parser;
  return { source, kind, layout, sections, metadata, messages, rows, digest: digest.digest('hex') };
}

/** The files of each execution. One folder may hold the logs or flatfiles of several. */
export function groupByExecution(files: readonly ParsedFile[]): ParsedFile[][] {
  const executions: ParsedFile[][] = [];
  for (const file of files) {
    const own = executions.find((others) =>
      others.every((other) => areOfOneExecution(file, other)),
    );
    if (own) own.push(file);
    else executions.push([file]);
  }
  return executions;
}

function areOfOneExecution(a: ParsedFile, b: ParsedFile): boolean {
  const [one, other] = [a.sections[0], b.sections[0]];
  if (a.kind === b.kind && (a.rows === 0 || a.digest !== b.digest)) return false;
  if (a.messages.isWhole && b.messages.isWhole) {
    const apart = Math.abs(stepFrom(a.metadata.from, b.metadata.from));
    if (apart > START_UP) return false;
  }
  if (!one || !other) return true;
  if (one.name !== other.name) return false;
  if (!one.average || !other.average) return true;
  const { time, figures } = one.average;
  // Runs that were started together on several machines differ only in their figures.
  const isOtherRate = Math.abs(figures.rate - other.average.figures.rate) > 1;
  return !isOtherRate && Math.abs(stepFrom(time, other.average.time)) <= LAG;
}

/** Without the time, which differs by milliseconds between the console and the reports. */
function normalizeRow(row: string): string {
  return `${row.slice('00:00:00.000'.length).trim().replace(/\s+/g, ' ')}\n`;
}

/** The files that are copied into the record, by their paths there. */
export function chooseCopies(
  files: readonly ParsedFile[],
  folder: readonly TextSource[],
): Record<string, TextSource> {
  const short = files.filter(({ rows }) => rows <= MOST_ROWS);
  const [log] = LOGS.flatMap((kind) => short.filter((file) => file.kind === kind));
  const copies: Record<string, TextSource> = log ? { 'engine.log': log.source } : {};
  for (const file of short) {
    if (file !== log && file.kind !== 'console') copies[`out/${file.kind}.html`] = file.source;
  }
  for (const name of REPORTS) {
    const source = findReport(name, folder);
    if (source) copies[`out/${name}.html`] = source;
  }
  return copies;
}
