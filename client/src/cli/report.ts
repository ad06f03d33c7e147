import { MASKING_LIMITS, writeReport } from '#report/export';
import { WriteError } from '#report/export/saving';
import type { Side } from '#results/compare/comparison';
import { resolveSide } from '#results/compare/sides';
import type { Listing, Store } from '#results/store';
import { EXIT, failure, usageError, printJson, log, type ResultsOptions } from './command';
import { requireSides, openStore } from './stored';

interface ReportOptions extends ResultsOptions {
  readonly out: string;
  readonly maskHosts?: boolean;
  readonly latencyLimit?: number;
}

export async function report(names: readonly string[], options: ReportOptions): Promise<number> {
  const { out, maskHosts, latencyLimit, format } = options;
  if (latencyLimit === 0) throw usageError('Give a latency limit above 0 ms.');
  const store = openStore();
  const { sides: named, records } = requireSides(store, names, { keepsIntervals: true });
  const sides = names.length > 0 ? named : [findLatest(store, records)];

  const wanted = names.length > 0 ? sides.flatMap((side) => side.records) : records;
  for (const { id } of wanted.filter(({ status }) => status === 'running')) {
    log(`benchlens: the run ${id} has no result yet. To wait for it: benchlens attach ${id}`);
  }

  const request = { out, assets: __dirname, masksHosts: maskHosts, latencyLimitMs: latencyLimit };
  const { files, note } = await writeReport(store, sides, request).catch((error: unknown) => {
    throw error instanceof WriteError ? usageError(error.message) : error;
  });
  if (note !== undefined) log(`benchlens: ${note}`);
  const ids = sides.flatMap((side) => side.records.map(({ id }) => id));
  if (format === 'json') printJson({ out, files, records: ids });
  else log(`Wrote ${files.join(' and ')}.`);
  if (maskHosts) log(MASKING_LIMITS);
  return EXIT.success;
}

function findLatest(store: Store, records: Listing['records']): Side {
  const latest = records.find(({ status }) => status !== 'running');
  if (!latest) throw failure(`There are no results in ${store.folderOf('')}.`);
  return resolveSide(store, latest.id, records);
}
