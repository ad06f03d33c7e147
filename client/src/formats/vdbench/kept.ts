// The files that are copied into the record.
import type { Source } from '../importer';
import type { Account } from './account';
import { reportNamed, type Kind } from './reports';

/** config.html is never kept: it lists the machine's addresses and processes. */
const REPORTS = ['histogram', 'skew', 'errorlog', 'status', 'parmfile'];
/** The nearest to the console comes first. */
const LOGS: readonly Kind[] = ['console', 'logfile', 'summary', 'totals'];
/** Copies pass through memory, and the record has every row anyway. */
const MOST_ROWS = 20_000;

export function keptOf(
  accounts: readonly Account[],
  folder: readonly Source[],
): Record<string, Source> {
  const short = accounts.filter(({ rows }) => rows <= MOST_ROWS);
  const [log] = LOGS.flatMap((kind) => short.filter((account) => account.kind === kind));
  const tables = short
    .filter((account) => account !== log && account.kind !== 'console')
    .map(({ kind, source }) => [`out/${kind}.html`, source] as const);
  const reports = REPORTS.flatMap((name) => {
    const source = reportNamed(name, folder);
    return source ? [[`out/${name}.html`, source] as const] : [];
  });
  return {
    ...(log ? { 'engine.log': log.source } : {}),
    ...Object.fromEntries([...tables, ...reports]),
  };
}
