import { dirname } from 'node:path';
import { resolveTypedPath, tryStat } from '#common/files/disk';
import { explainError } from '#common/errors';
import { groupBy, uniqueBy } from '#common/lists';
import { listingText } from '#report/text/record';
import type { Store, StoredRecord } from '#results/store';
import { followRenames, type PlannedPoints } from '#results/store/renames';
import {
  CommandError,
  EXIT,
  print,
  printJson,
  printJsonList,
  log,
  type ResultsOptions,
} from './command';
import { requireRecord, openStore } from './stored';

export async function results(
  file: string | undefined,
  { format }: ResultsOptions,
): Promise<number> {
  const path = file === undefined ? undefined : resolveTypedPath(file);
  const store = openStore(path && dirname(path));
  const { records: all, errors } = store.list();
  const wanted = path === undefined ? all : await filterByProfile(store, all, path);
  for (const error of errors) log(`benchlens: ${error}`);
  if (format === 'json') {
    await printJsonList(readEach(store, wanted));
  } else if (wanted.length === 0) {
    const ofFile = all.length > 0 ? ` for ${file}` : '';
    const others =
      all.length > 0 ? ' To list the results of all profiles, run: benchlens results' : '';
    print(`There are no results${ofFile} in ${store.folderOf('')}.${others}`);
  } else {
    print(listingText(await Promise.all(wanted.map(upToDate)), Date.now()));
  }
  return EXIT.success;
}

/** With the results from before the profile was renamed. */
export async function filterByProfile(
  store: Store,
  records: readonly StoredRecord[],
  path: string,
): Promise<StoredRecord[]> {
  const name = store.profileName(path);
  const filter = (planned?: PlannedPoints): StoredRecord[] => {
    const nameOf = followRenames(store, records, planned);
    return records.filter((record) => [record.profile, nameOf(record)].includes(name));
  };
  const own = filter();
  if (own.length > 0) return own;
  const ofGoneFiles = records.filter((one) => !one.imported && !tryStat(store.profilePath(one)));
  if (ofGoneFiles.length === 0) return [];
  return filter(new Map([[name, await planFingerprints(path, ofGoneFiles)]]));
}

/** A variable may have had its value from --var, so the values of each profile's last run are tried. */
async function planFingerprints(path: string, records: readonly StoredRecord[]): Promise<string[]> {
  const { openProfile } = await import('./profile');
  const { reusableVariables } = await import('#run/lifecycle/resume');
  const recorded = [...groupBy(records, ({ profile }) => profile).values()].flatMap((own) =>
    own.slice(0, 1).map(reusableVariables),
  );
  const fingerprints: string[] = [];
  for (const variables of uniqueBy([{}, ...recorded], (one) => JSON.stringify(one))) {
    const opened = await openProfile(path, { format: 'text' }, variables).catch(
      (error: unknown) => {
        if (!(error instanceof CommandError)) throw error;
      },
    );
    for (const { fingerprint } of opened?.planning().plan?.runs ?? [])
      fingerprints.push(fingerprint);
  }
  return fingerprints;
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
