import { dirname, join } from 'node:path';
import { EventEmitter, Uri, window, workspace } from 'vscode';
import type { ExtensionContext, FileRenameEvent } from 'vscode';
import { describeError, explainError } from '#common/errors';
import type { Plan } from '#common/plan';
import { counted } from '#common/words';
import { compareWithBaseline, type BaselineComparison } from '#results/compare/baseline';
import { findBaseline } from '#results/compare/sides';
import { matchResults, type RdResult } from '#results/match';
import { matchAnswers, type RdAnswers } from '#results/match/answers';
import type { AttachedTarget } from '#results/match/identity';
import { Store, type Listing, type StoredRecord } from '#results/store';
import { RecordCache } from '#results/store/recordCache';
import { followRenames, recordRename, type ProfileNamer } from '#results/store/renames';
import { findResumable } from '#run/lifecycle/resume';
import { showWarning } from './messages';
import { diskPathOf, findProjectFolder } from './paths';
import type { OpenProfile } from './profiles';

export interface MatchedResults {
  readonly results: readonly RdResult[];
  /** For each rd that has directives. */
  readonly answers: ReadonlyMap<string, RdAnswers>;
  /** Against the profile's baseline, by rd. */
  readonly vsBaselines: ReadonlyMap<string, BaselineComparison | undefined>;
}

const WHAT_TO_DO =
  'To clear this warning, restore the result from a backup, or move its folder out of .benchlens.';

/** On Linux, a file watcher can miss the folders inside a new folder, and then all that happens in them. */
const POLL_MS = 2000;

const NOTHING: MatchedResults = { results: [], answers: new Map(), vsBaselines: new Map() };

/** The stored results. They are read again when a run ends, here or anywhere else. */
export class Records {
  readonly #caches = new Map<string, RecordCache>();
  /** By store and profile, the points that were last planned. They show what a profile was renamed to. */
  readonly #planned = new WeakMap<Store, Map<string, readonly string[]>>();
  /** By profile, how many records had another name for it at the last look. */
  readonly #renamedCounts = new Map<string, number>();
  readonly #reported = new Set<string>();
  readonly #changed = new EventEmitter<void>();
  #matches = new WeakMap<Plan, MatchedResults & { target: AttachedTarget | undefined }>();
  #search: Promise<void> | undefined;
  readonly onDidChange = this.#changed.event;

  constructor({ subscriptions }: ExtensionContext) {
    const files = workspace.createFileSystemWatcher(
      '**/.benchlens/results/*/{result.json,label.txt,baseline.txt}',
    );
    const folders = workspace.createFileSystemWatcher('**/.benchlens{,/results,/results/*}');
    const refresh = (): void => void this.refresh();
    const poll = setInterval(() => this.#caches.forEach((one) => one.refreshIfChanged()), POLL_MS);
    subscriptions.push(
      { dispose: () => clearInterval(poll) },
      files,
      folders,
      files.onDidCreate((uri) => this.#cacheAt(storeRootOf(uri)).refresh()),
      files.onDidChange((uri) => this.#cacheAt(storeRootOf(uri)).refresh()),
      files.onDidDelete(refresh),
      folders.onDidCreate((uri) => this.#cacheAt(storeRootOf(uri)).refresh()),
      folders.onDidDelete(refresh),
      // Results outside the workspace are not watched.
      window.onDidChangeWindowState(({ focused }) => focused && refresh()),
      workspace.onDidChangeWorkspaceFolders(() => this.#dropRemovedStores()),
      // A file watcher gets no events for the stores inside a renamed or deleted folder.
      workspace.onDidRenameFiles((event) => {
        this.#recordRenames(event);
        this.#matches = new WeakMap();
        this.#search = undefined;
        void this.refresh().then(() => this.#changed.fire());
      }),
      workspace.onDidDeleteFiles(refresh),
    );
  }

  storeFor(path: string): Store {
    return this.#cacheFor(path).store;
  }

  matchResults(
    { document, plan }: OpenProfile,
    target: AttachedTarget | undefined,
  ): MatchedResults {
    const path = diskPathOf(document.uri);
    if (!plan || path === undefined) return NOTHING;
    const known = this.#matches.get(plan);
    if (known && known.target === target) return known;
    const { store, records } = this.#cacheFor(path);
    const profile = store.profileName(path);
    const nameOf = this.#notePlan(path, plan);
    const results = matchResults(plan, records, { profile, target, nameOf });
    const baseline = findBaseline(records, profile, nameOf);
    const vsBaselines = new Map(
      baseline && results.map((one) => [one.rd, compareWithBaseline(one, baseline, records)]),
    );
    const answers = matchAnswers(plan, results, records, { profile, target, nameOf });
    this.#matches.set(plan, { target, results, answers, vsBaselines });
    return { results, answers, vsBaselines };
  }

  /** Gives what the profile of each of a store's records is called now. */
  profileNamer(store: Store): ProfileNamer {
    const cache = [...this.#caches.values()].find((one) => one.store === store);
    return followRenames(store, cache?.records ?? [], this.#planned.get(store));
  }

  /** The summaries of all that are in the same store as a profile's, newest first. */
  listInSameStore(path: string): readonly StoredRecord[] {
    return this.#cacheFor(path).records;
  }

  findLatest(path: string): StoredRecord | undefined {
    const name = this.storeFor(path).profileName(path);
    return this.listInSameStore(path).find(({ profile }) => profile === name);
  }

  findResumable(path: string): StoredRecord | undefined {
    const name = this.storeFor(path).profileName(path);
    return findResumable(this.listInSameStore(path).filter(({ profile }) => profile === name));
  }

  /** Those of the workspace and of the open profiles, once they have been read. */
  async loadCaches(): Promise<RecordCache[]> {
    await (this.#search ??= this.#findStores());
    const caches = [...this.#caches.values()];
    await Promise.all(caches.map((cache) => cache.settled()));
    return caches.filter(({ records }) => records.length > 0);
  }

  async refresh(): Promise<void> {
    const caches = [...this.#caches.values()];
    for (const cache of caches) cache.refresh();
    await Promise.all(caches.map((cache) => cache.settled()));
  }

  #notePlan(path: string, { runs }: Plan): ProfileNamer {
    const { store, records } = this.#cacheFor(path);
    const name = store.profileName(path);
    const planned = this.#planned.get(store) ?? new Map<string, readonly string[]>();
    this.#planned.set(
      store,
      planned.set(
        name,
        runs.map(({ fingerprint }) => fingerprint),
      ),
    );
    const nameOf = this.profileNamer(store);
    const count = records.filter((one) => one.profile !== name && nameOf(one) === name).length;
    // The Results view lists those records under the new name.
    if (count !== (this.#renamedCounts.get(path) ?? 0)) queueMicrotask(() => this.#changed.fire());
    this.#renamedCounts.set(path, count);
    return nameOf;
  }

  #recordRenames({ files }: FileRenameEvent): void {
    try {
      for (const { store, records } of this.#caches.values()) {
        for (const { oldUri, newUri } of files)
          recordRename(store, records, { from: oldUri.fsPath, to: newUri.fsPath });
      }
    } catch (error) {
      const lead = 'The new name could not be stored with the results, so check the baseline.';
      showWarning(`${lead} ${explainError(error)}`);
    }
  }

  #dropRemovedStores(): void {
    for (const root of this.#caches.keys()) {
      if (!workspace.getWorkspaceFolder(Uri.file(root))) this.#caches.delete(root);
    }
    this.#matches = new WeakMap();
    this.#search = undefined;
    this.#changed.fire();
  }

  async #findStores(): Promise<void> {
    for (const { uri } of workspace.workspaceFolders ?? []) {
      if (uri.scheme === 'file') this.#cacheFor(join(uri.fsPath, 'any'));
    }
    const nested = await workspace.findFiles(
      '*/**/.benchlens/results/*/result.json',
      '**/node_modules/**',
    );
    for (const uri of nested) this.#cacheAt(storeRootOf(uri));
  }

  #cacheFor(path: string): RecordCache {
    return this.#cacheAt(Store.findRoot(dirname(path), findProjectFolder(path)));
  }

  #cacheAt(root: string): RecordCache {
    const known = this.#caches.get(root);
    if (known) return known;
    const cache = new RecordCache(new Store(root), {
      changed: (listing) => this.#noteChange(listing),
      failed: (error) => this.#report([describeError(error)]),
    });
    this.#caches.set(root, cache);
    cache.refresh();
    return cache;
  }

  #noteChange({ errors }: Listing): void {
    this.#report(errors);
    this.#matches = new WeakMap();
    // The first read can finish synchronously inside a view's query, which must not be re-entered.
    queueMicrotask(() => this.#changed.fire());
  }

  #report(errors: readonly string[]): void {
    const [first, ...others] = errors.filter((error) => !this.#reported.has(error));
    const rest =
      others.length > 0 ? ` ${counted(others.length, 'other result')} cannot be read either.` : '';
    if (first !== undefined)
      showWarning(`${first} BenchLens has not changed it.${rest} ${WHAT_TO_DO}`);
    for (const error of errors) this.#reported.add(error);
  }
}

/** Of a `.benchlens`, or of anything in it. */
function storeRootOf({ fsPath }: Uri): string {
  return dirname(fsPath.slice(0, fsPath.lastIndexOf('.benchlens') + 1));
}
