import { dirname, join } from 'node:path';
import { EventEmitter, Uri, window, workspace, type ExtensionContext } from 'vscode';
import { describeError } from '#common/errors';
import type { Plan } from '#common/plan';
import { compareWithBaseline, type BaselineComparison } from '#results/compare/baseline';
import { findBaseline } from '#results/compare/sides';
import { matchResults, type RdResult } from '#results/match';
import { matchAnswers, type RdAnswers } from '#results/match/answers';
import type { AttachedTarget } from '#results/match/identity';
import { Store, type Listing, type StoredRecord } from '#results/store';
import { RecordCache } from '#results/store/recordCache';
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

const WHAT_TO_DO = 'Restore the result, or move its folder away, to clear this warning.';

const NOTHING: MatchedResults = { results: [], answers: new Map(), vsBaselines: new Map() };

/** The stored results. They are read again when a run ends, here or anywhere else. */
export class Records {
  readonly #caches = new Map<string, RecordCache>();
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
    subscriptions.push(
      files,
      folders,
      files.onDidCreate((uri) => this.#cacheAt(storeRootOf(uri)).refresh()),
      files.onDidChange((uri) => this.#cacheAt(storeRootOf(uri)).refresh()),
      files.onDidDelete(refresh),
      folders.onDidCreate(refresh),
      folders.onDidDelete(refresh),
      // Results outside the workspace are not watched.
      window.onDidChangeWindowState(({ focused }) => focused && refresh()),
      workspace.onDidChangeWorkspaceFolders(() => this.#dropRemovedStores()),
      // A file watcher gets no events for the stores inside a renamed or deleted folder.
      workspace.onDidRenameFiles(() => {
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
    const results = matchResults(plan, records, { profile, target });
    const baseline = findBaseline(records, profile);
    const vsBaselines = new Map(
      baseline && results.map((one) => [one.rd, compareWithBaseline(one, baseline, records)]),
    );
    const answers = matchAnswers(plan, results, records, { profile, target });
    this.#matches.set(plan, { target, results, answers, vsBaselines });
    return { results, answers, vsBaselines };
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
    const rest = others.length > 0 ? ` So it is with ${others.length} more.` : '';
    if (first !== undefined) showWarning(`${first} It is left alone.${rest} ${WHAT_TO_DO}`);
    for (const error of errors) this.#reported.add(error);
  }
}

/** Of a file in a record's folder. */
function storeRootOf({ fsPath }: Uri): string {
  return join(fsPath, '..', '..', '..', '..');
}
