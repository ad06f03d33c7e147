import { dirname, join } from 'node:path';
import { Disposable, EventEmitter, Uri, window, workspace } from 'vscode';
import { reasonOf } from '#common/errors';
import type { Plan } from '#common/plan';
import { standingOf, type Standing } from '#results/compare/baseline';
import { baselineOf } from '#results/compare/sides';
import { resultsOf, type RdResult } from '#results/match';
import type { Destination } from '#results/match/route';
import { RecordCache } from '#results/store/recordCache';
import { Store, type Listing, type Stored } from '#results/store';
import { warn } from './messages';
import { diskPathOf, homeOf } from './places';
import type { Profile } from './profiles';

export interface Matched {
  readonly results: readonly RdResult[];
  /** Against the profile's baseline, by rd. */
  readonly standings: ReadonlyMap<string, Standing | undefined>;
}

const WHAT_TO_DO = 'To hear no more of a record, restore it, or move its folder away.';

const NOTHING: Matched = { results: [], standings: new Map() };

/** The stored results. They are read again when a run ends, here or anywhere else. */
export class Records implements Disposable {
  readonly #shelves = new Map<string, RecordCache>();
  readonly #reported = new Set<string>();
  readonly #changed = new EventEmitter<void>();
  readonly #listeners: Disposable;
  #matches = new WeakMap<Plan, Matched & { target: Destination | undefined }>();
  #search: Promise<void> | undefined;
  readonly onDidChange = this.#changed.event;

  constructor() {
    const files = workspace.createFileSystemWatcher(
      '**/.benchlens/results/*/{result.json,label.txt,baseline.txt}',
    );
    const folders = workspace.createFileSystemWatcher('**/.benchlens{,/results,/results/*}');
    const refresh = (): void => void this.refresh();
    this.#listeners = Disposable.from(
      files,
      folders,
      files.onDidCreate((uri) => this.#shelfAt(rootOf(uri)).refresh()),
      files.onDidChange((uri) => this.#shelfAt(rootOf(uri)).refresh()),
      files.onDidDelete(refresh),
      folders.onDidCreate(refresh),
      folders.onDidDelete(refresh),
      // Results outside the workspace are not watched.
      window.onDidChangeWindowState(({ focused }) => focused && refresh()),
      workspace.onDidChangeWorkspaceFolders(() => this.#startAfresh()),
      // A watcher hears nothing of the stores in a folder that goes as a whole.
      workspace.onDidRenameFiles(() => {
        this.#search = undefined;
        void this.refresh().then(() => this.#changed.fire());
      }),
      workspace.onDidDeleteFiles(refresh),
    );
  }

  storeFor(path: string): Store {
    return this.#shelfFor(path).store;
  }

  matchedTo({ document, plan }: Profile, target: Destination | undefined): Matched {
    const path = diskPathOf(document.uri);
    if (!plan || path === undefined) return NOTHING;
    const known = this.#matches.get(plan);
    if (known && known.target === target) return known;
    const { store, records } = this.#shelfFor(path);
    const profile = store.nameOf(path);
    const results = resultsOf(plan, records, { profile, target });
    const baseline = baselineOf(records, profile);
    const standings = new Map(
      results.map((result) => [result.rd, baseline && standingOf(result, baseline, records)]),
    );
    this.#matches.set(plan, { target, results, standings });
    return { results, standings };
  }

  /** The summaries of all that are in the same store as a profile's, newest first. */
  beside(path: string): readonly Stored[] {
    return this.#shelfFor(path).records;
  }

  latestOf(path: string): Stored | undefined {
    const name = this.storeFor(path).nameOf(path);
    return this.beside(path).find(({ profile }) => profile === name);
  }

  /** Those of the workspace and of the open profiles, once they have been read. */
  async shelves(): Promise<RecordCache[]> {
    await (this.#search ??= this.#findStores());
    const shelves = [...this.#shelves.values()];
    await Promise.all(shelves.map((shelf) => shelf.settled()));
    return shelves.filter(({ records }) => records.length > 0);
  }

  async refresh(): Promise<void> {
    const shelves = [...this.#shelves.values()];
    for (const shelf of shelves) shelf.refresh();
    await Promise.all(shelves.map((shelf) => shelf.settled()));
  }

  dispose(): void {
    this.#listeners.dispose();
  }

  /** The stores of a folder that has left the workspace go with it. */
  #startAfresh(): void {
    for (const root of this.#shelves.keys()) {
      if (!workspace.getWorkspaceFolder(Uri.file(root))) this.#shelves.delete(root);
    }
    this.#matches = new WeakMap();
    this.#search = undefined;
    this.#changed.fire();
  }

  async #findStores(): Promise<void> {
    for (const { uri } of workspace.workspaceFolders ?? []) {
      if (uri.scheme === 'file') this.#shelfFor(join(uri.fsPath, 'any'));
    }
    const nested = await workspace.findFiles(
      '*/**/.benchlens/results/*/result.json',
      '**/node_modules/**',
    );
    for (const uri of nested) this.#shelfAt(rootOf(uri));
  }

  #shelfFor(path: string): RecordCache {
    return this.#shelfAt(Store.rootFor(dirname(path), homeOf(path)));
  }

  #shelfAt(root: string): RecordCache {
    const known = this.#shelves.get(root);
    if (known) return known;
    const shelf = new RecordCache(new Store(root), {
      changed: (listing) => this.#noteChange(listing),
      failed: (error) => this.#report([reasonOf(error)]),
    });
    this.#shelves.set(root, shelf);
    shelf.refresh();
    return shelf;
  }

  #noteChange({ complaints }: Listing): void {
    this.#report(complaints);
    this.#matches = new WeakMap();
    // The first reading may end inside a view's own question.
    queueMicrotask(() => this.#changed.fire());
  }

  #report(complaints: readonly string[]): void {
    const [first, ...others] = complaints.filter((complaint) => !this.#reported.has(complaint));
    const rest = others.length > 0 ? ` So it is with ${others.length} more.` : '';
    if (first !== undefined) warn(`${first} It is left alone.${rest} ${WHAT_TO_DO}`);
    for (const complaint of complaints) this.#reported.add(complaint);
  }
}

/** Of a file in a record's folder. */
function rootOf({ fsPath }: Uri): string {
  return join(fsPath, '..', '..', '..', '..');
}
