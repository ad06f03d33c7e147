import { listed } from '#common/words';
import { MASKING_LIMITS, writeReport } from '#report/export';
import { WriteError } from '#report/export/saving';
import { nameSides } from '#report/runEntry';
import type { Side } from '#results/compare/comparison';
import { resolveSide } from '#results/compare/sides';
import type { Listing, Store } from '#results/store';
import { failure, usageError, printJson, log } from './command';
import { gateFields, gateStatus, type CompareOptions } from './compare';
import { requireSides, openStore } from './stored';

interface ReportOptions extends CompareOptions {
  readonly out: string;
  readonly maskHosts?: boolean;
  readonly latencyLimit?: number;
}

export async function report(names: readonly string[], options: ReportOptions): Promise<number> {
  const { out, maskHosts, latencyLimit, format, failOnRegression, poolHosts } = options;
  if (latencyLimit === 0) throw usageError('Give a latency limit above 0 ms.');
  if (failOnRegression !== undefined && names.length !== 2) {
    throw usageError(
      '--fail-on-regression needs exactly two sides. Give two ids or labels, the baseline first.',
    );
  }
  const store = openStore();
  const { sides: named, records } = requireSides(store, names, {
    keepsIntervals: true,
    poolsHosts: poolHosts,
  });
  const chosen = names.length > 0 ? named : [findLatest(store, records)];
  const sides = chosen.length === 1 ? nameSides(chosen, records) : chosen;

  const wanted = names.length > 0 ? sides.flatMap((side) => side.records) : records;
  for (const { id } of wanted.filter(({ status }) => status === 'running')) {
    log(`benchlens: the run ${id} has no result yet. To wait for it: benchlens attach ${id}`);
  }

  const request = {
    out,
    assets: __dirname,
    masksHosts: maskHosts,
    latencyLimitMs: latencyLimit,
    regressionLimitPct: failOnRegression,
  };
  const { files, note, gate } = await writeReport(store, sides, request).catch((error: unknown) => {
    throw error instanceof WriteError ? usageError(error.message) : error;
  });
  if (note !== undefined) log(`benchlens: ${note}`);
  const ids = sides.flatMap((side) => side.records.map(({ id }) => id));
  if (format === 'json') printJson({ out, files, records: ids, ...gateFields(gate) });
  else log(`Wrote ${listed(files)}.`);
  if (gate?.gate === 'pass' && format !== 'json') log(gate.summary);
  if (maskHosts) log(MASKING_LIMITS);
  return gateStatus(gate);
}

function findLatest(store: Store, records: Listing['records']): Side {
  const latest = records.find(({ status }) => status !== 'running');
  if (!latest) throw failure(`There are no results in ${store.folderOf('')}.`);
  return resolveSide(store, latest.id, records);
}
