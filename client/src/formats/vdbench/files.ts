// Recognises Vdbench's files by their content, since people rename them.
import { basename } from 'node:path';
import type { TextSource } from '../importer';
import type { PointPart } from './figures';
import { TableParser } from './tables';

/** The files with the figures of all workloads together, from the most precise to the least. */
export const KINDS_BY_PRECISION = ['flatfile', 'summary', 'logfile', 'console', 'totals'] as const;

export type FileKind = (typeof KINDS_BY_PRECISION)[number];

export interface PartReport {
  readonly part: PointPart;
  readonly name: string;
  readonly source: TextSource;
}

/** Versions before 5.04.05 give their reports no title. */
const REPORT_START = /^\s*(?:<title>Vdbench [^\n]*<\/title>)?<pre>/;
const TITLE = /^\s*<title>Vdbench [^\n]*?([^/\\\n]+)\.html<\/title>/;
/** The only HTML tags in a report. The rest is plain text. */
const TAGS = /<\/?(?:a|b|i|pre|title)\b[^<>]*>/gi;
const FLATFILE_HEADER = /^[ \t]*tod +(?:timestamp +)?Run +Interval |^\* 'flatfile\.html' contains/m;
const CONSOLE_LINE =
  /^[ \t]*(?:\d\d:\d\d:\d\d[.,]\d{3} (?:Starting RD=|input argument scanned: )|Vdbench distribution: |\* Minimum required Java version for Vdbench)/m;

/** The report on one workload, sd or host is known by its first line, or by the summary's link. */
const PART_REPORTS: readonly { part: PointPart; opening: RegExp; link: RegExp }[] = [
  {
    part: 'workloads',
    opening: /^(?:Workload Report for wd=|Report for fwd )(\S+)/,
    link: /^Link to (?:workload report|FWD reports):/,
  },
  {
    part: 'storage',
    opening: /^(?:SD report for sd=|Report for fsd )(\S+)/,
    link: /^Link to F?SD reports:/,
  },
  {
    part: 'hosts',
    opening: /^Host summary report\(s\) for host=(\S+)/,
    link: /^Link to HOST reports:/,
  },
];

export function detectKind(source: TextSource): FileKind | undefined {
  const { head } = source;
  const title = TITLE.exec(head)?.[1];
  if (title !== undefined)
    return KINDS_BY_PRECISION.find((kind) => kind !== 'console' && kind === title);
  if (FLATFILE_HEADER.test(head)) return 'flatfile';
  const opening = readOpening(source);
  if (/^(?:Copyright .*\n)?Vdbench summary report/.test(opening)) return 'summary';
  if (opening.startsWith('Run totals')) return 'totals';
  if (REPORT_START.test(head))
    return / input argument scanned: '-/.test(head) ? 'logfile' : undefined;
  if (PART_REPORTS.some((entry) => entry.opening.test(opening))) return undefined;
  return CONSOLE_LINE.test(head) || hasRows(head) ? 'console' : undefined;
}

/** Whether the file is one of the HTML reports in Vdbench's output folder. */
export function isReport(source: TextSource): boolean {
  if (TITLE.test(source.head)) return true;
  const isFromVdbench = /Starting RD=|\bVdbench\b|Contents of parameter file/.test(source.head);
  return isFromVdbench && REPORT_START.test(source.head);
}

export function findReport(name: string, sources: readonly TextSource[]): TextSource | undefined {
  return (
    sources.find((source) => basename(source.name) === `${name}.html`) ??
    sources.find(({ head }) => TITLE.exec(head)?.[1] === name)
  );
}

/** The reports on single wds, sds, fwds, fsds and hosts. */
export function findPartReports(sources: readonly TextSource[]): PartReport[] {
  const links = findReport('summary', sources)?.head.split('\n') ?? [];
  const linked = PART_REPORTS.map(({ link }) => links.filter((line) => link.test(line)).join(' '));
  return sources.flatMap((source) => {
    const file = basename(source.name);
    const opening = readOpening(source);
    return PART_REPORTS.flatMap(({ part, opening: pattern }, index) => {
      const isLinked = linked[index]?.includes(`"${file}"`);
      const name = pattern.exec(opening)?.[1] ?? (isLinked ? basename(file, '.html') : undefined);
      return name === undefined ? [] : [{ part, name, source }];
    });
  });
}

/** Gives a parser each line of a report, if there is one. */
export async function feedLines(
  report: TextSource | undefined,
  parser: { take(line: string): unknown },
): Promise<void> {
  for await (const line of report?.lines() ?? []) parser.take(stripMarkup(line));
}

export function stripMarkup(line: string): string {
  return line.includes('<') ? line.replace(TAGS, '') : line;
}

function readOpening({ head }: TextSource): string {
  return head.replace(REPORT_START, '').trimStart().slice(0, 500);
}

function hasRows(head: string): boolean {
  const table = new TableParser();
  return head
    .split('\n')
    .some((line) => (table.take(stripMarkup(line).trimStart())?.figures.rate ?? NaN) >= 0);
}
