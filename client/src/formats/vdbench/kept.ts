// The files that are copied into the record.
import type { TextSource } from '../importer';
import type { ParsedFile } from './account';
import { findReport, type FileKind } from './reports';

/** config.html is never kept: it lists the machine's addresses and processes. */
const REPORTS = ['histogram', 'skew', 'errorlog', 'status', 'parmfile'];
/** The nearest to the console comes first. */
const LOGS: readonly FileKind[] = ['console', 'logfile', 'summary', 'totals'];
/** Copies pass through memory, and the record has every row anyway. */
const MOST_ROWS = 20_000;

export function chooseCopies(
  files: readonly ParsedFile[],
  folder: readonly TextSource[],
): Record<string, TextSource> {
  const short = files.filter(({ rows }) => rows <= MOST_ROWS);
  const [log] = LOGS.flatMap((kind) => short.filter((file) => file.kind === kind));
  const tables = short
    .filter((file) => file !== log && file.kind !== 'console')
    .map(({ kind, source }) => [`out/${kind}.html`, source] as const);
  const reports = REPORTS.flatMap((name) => {
    const source = findReport(name, folder);
    return source ? [[`out/${name}.html`, source] as const] : [];
  });
  return {
    ...(log ? { 'engine.log': log.source } : {}),
    ...Object.fromEntries([...tables, ...reports]),
  };
}
