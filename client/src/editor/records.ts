import { dirname } from 'node:path';
import { Disposable, EventEmitter, window, workspace } from 'vscode';
import type { Plan } from '../../../server/src/plan';
import { resultsOf, type RdResult } from '../results/match';
import type { Destination } from '../results/route';
import { Store, type Stored } from '../results/store';
import { warn } from './messages';
import { diskPathOf, homeOf } from './places';
import type { Profile } from './profiles';

/** The stored results. They are read again when a run ends, here or anywhere else. */
export class Records implements Disposable {
  readonly #stores = new Map<string, Store>();
  readonly #listings = new Map<Store, readonly Stored[]>();
  readonly #reported = new Set<string>();
  readonly #changed = new EventEmitter<void>();
  readonly #listeners: Disposable;
  #matches = new WeakMap<Plan, { target: Destination | undefined; results: readonly RdResult[] }>();
  readonly onDidChange = this.#changed.event;

  constructor() {
    const files = workspace.createFileSystemWatcher('**/.benchlens/results/*/result.json');
    const folders = workspace.createFileSystemWatcher('**/.benchlens{,/results,/results/*}');
    const refresh = (): void => this.refresh();
    this.#listeners = Disposable.from(
      files,
      folders,
      files.onDidCreate(refresh),
      files.onDidChange(refresh),
      folders.onDidDelete(refresh),
      // Results outside the workspace are not watched.
      window.onDidChangeWindowState(({ focused }) => focused && refresh()),
    );
  }

  storeFor(path: string): Store {
    const root = Store.rootFor(dirname(path), homeOf(path));
    const store = this.#stores.get(root) ?? new Store(root);
    this.#stores.set(root, store);
    return store;
  }

  resultsFor({ document, plan }: Profile, target: Destination | undefined): readonly RdResult[] {
    const path = diskPathOf(document.uri);
    if (!plan || path === undefined) return [];
    const known = this.#matches.get(plan);
    if (known && known.target === target) return known.results;
    const store = this.storeFor(path);
    const results = resultsOf(plan, this.#list(store), { profile: store.nameOf(path), target });
    this.#matches.set(plan, { target, results });
    return results;
  }

  /** All that are in the same store as a profile's, newest first. */
  beside(path: string): readonly Stored[] {
    return this.#list(this.storeFor(path));
  }

  latestOf(path: string): Stored | undefined {
    const name = this.storeFor(path).nameOf(path);
    return this.beside(path).find(({ profile }) => profile === name);
  }

  refresh(): void {
    this.#listings.clear();
    this.#matches = new WeakMap();
    this.#changed.fire();
  }

  dispose(): void {
    this.#listeners.dispose();
  }

  #list(store: Store): readonly Stored[] {
    const known = this.#listings.get(store);
    if (known) return known;
    const { records, complaints } = store.list();
    const [first, ...others] = complaints.filter((complaint) => !this.#reported.has(complaint));
    const rest = others.length > 0 ? ` So it is with ${others.length} more.` : '';
    if (first !== undefined) warn(`${first} It is left alone.${rest}`);
    for (const complaint of complaints) this.#reported.add(complaint);
    this.#listings.set(store, records);
    return records;
  }
}
