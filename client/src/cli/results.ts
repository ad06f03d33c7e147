import { dirname } from 'node:path';
import { resolveTypedPath } from '#common/files/disk';
import { explainError } from '#common/errors';
import { listingText } from '#report/text/record';
import type { Store, StoredRecord } from '#results/store';
import { followRenames } from '#results/store/renames';
import { EXIT, print, printJson, printJsonList, log, type ResultsOptions } from './command';
import { requireRecord, openStore } from './stored';

export async function results(
  file: string | undefined,
  { format }: ResultsOptions,
): Promise<number> {
  const path = file === undefined ? undefined : resolveTypedPath(file);
  const store = openStore(path && dirname(path));
  const { records: all, errors } = store.list();
  const wanted = path === undefined ? all : filterByProfile(store, all, path);
  for (const error of errors) log(`benchlens: ${error}`);
  if (format === 'json') {
    await printJsonList(readEach(store, wanted));
  } else if (wanted.length === 0) {
    print(`There are no results in ${store.folderOf('')}.`);
  } else {
    print(listingText(await Promise.all(wanted.map(upToDate)), Date.now()));
  }
  return EXIT.success;
}

/** With the results from before the profile was renamed. */
export function filterByProfile(
  store: Store,
  records: readonly StoredRecord[],
  path: string,
): StoredRecord[] {
  const nameOf = followRenames(store, records);
  return records.filter((record) =>
    [record.profile, nameOf(record)].includes(store.profileName(path)),
  );
}

export function label(text: string, ids: readonly string[], { format }: ResultsOptions): number {
  const store = openStore();
  for (const id of ids) requireRecord(store, id);
  for (const id of ids) store.setLabel(id, text);
  const records = ids.flatMap((id) => store.get(id) ?? []);
  if (format === 'json') printJson(records);
  else print(listingText(records, Date.now()));
  return EXIT.success;
}

async function* readEach(
  store: Store,
  summaries: readonly StoredRecord[],
): AsyncGenerator<StoredRecord> {
  for (const { id } of summaries) {
    const read = store.read(id);
    if (typeof read === 'string') log(`benchlens: ${read}`);
    else if (read) yield await upToDate(read);
  }
}

/** A run may have gone on, or ended, with no client watching. */
async function upToDate(record: StoredRecord): Promise<StoredRecord> {
  if (record.status !== 'running') return record;
  const { attachableRuns } = await import('#run/lifecycle/active');
  const { refreshRun } = await import('#run/lifecycle/follow');
  const active = attachableRuns().find(({ run }) => run.id === record.id);
  try {
    return (active && (await refreshRun(active))) ?? record;
  } catch (error) {
    log(`benchlens: the run ${record.id} is listed as it was last known. ${explainError(error)}`);
    return record;
  }
}
