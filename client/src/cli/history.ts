import { basename, dirname } from 'node:path';
import { resolveTypedPath, tryStat } from '#common/files/disk';
import { buildHistoryView } from '#report/model/history';
import { historyText } from '#report/text/history';
import { POOLING_ADVICE } from '#results/compare/wording';
import { buildHistory, type PointHistory, type Series } from '#results/history';
import { EXIT, usageError, print, printJson, log, type ResultsOptions } from './command';
import { filterByProfile } from './results';
import { openStore } from './stored';

interface HistoryOptions extends ResultsOptions {
  readonly rd?: readonly string[];
  readonly poolHosts?: boolean;
}

export async function history(
  file: string,
  { format, rd, poolHosts = false }: HistoryOptions,
): Promise<number> {
  const path = resolveTypedPath(file);
  const store = openStore(dirname(path));
  const { records: all, errors } = store.list();
  for (const error of errors) log(`benchlens: ${error}`);
  const own = await filterByProfile(store, all, path);
  if (own.length === 0 && !tryStat(path)) {
    throw usageError(`${file} does not exist, and ${store.folderOf('')} has no result for it.`);
  }
  const unknown = rd?.find((name) => !own.some(({ points }) => points.some((p) => p.rd === name)));
  if (unknown !== undefined) throw usageError(`No result of ${file} has an rd called ${unknown}.`);

  const records = own.map((summary) => {
    // The percentiles of repeats come from their histograms, which a summary lacks.
    const needsWhole = format === 'json' && (summary.request.repeat ?? 1) > 1;
    const record = (needsWhole && store.get(summary.id)) || summary;
    return { ...record, points: record.points.filter((p) => rd?.includes(p.rd ?? '') ?? true) };
  });
  const found = buildHistory(records, poolHosts);
  const view = buildHistoryView(basename(path), found, poolHosts);
  if (format === 'text') print(historyText(view));
  else {
    printJson(found.series.map(toJson));
    if (view.hostNote !== undefined) log(`benchlens: ${view.hostNote} ${POOLING_ADVICE}`);
  }
  return EXIT.success;
}

function toJson({ title, runs, changes, differences }: Series): PointHistory {
  return { title, runs, changes, differences };
}
