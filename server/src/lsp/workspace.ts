import { isDeepStrictEqual } from 'node:util';
import type { TextDocuments } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Files, SourceFile } from '#common/source';
import { configurationFor, type Configured } from '#common/configuration';
import { disk } from '#common/files/disk';
import { SyntaxCache } from '../languages/vdbench';
import { Buffers } from './buffers';
import type { Client } from './client';
import type { Analyse, Analysed } from './language';
import { languageOf, VDBENCH } from './languages';
import { Paths } from './paths';
import type { Settings } from './settings';
import { analyseWithValues, type Context } from './variables';
import { Watcher } from './watch';

type Variables = Readonly<Record<string, string>>;

/** A file, with the analysis of the profile that it is, or that includes it. */
export interface View {
  readonly path: string;
  readonly analysis: Analysed;
  readonly configured: Configured;
  readonly disabled: readonly string[];
}

/** A plan is made with further variables, which can lead to other includes. */
type Purpose = 'editing' | 'planning';

interface Entry {
  readonly cache: SyntaxCache;
  context: Promise<Context> | undefined;
  /** Absent after a change. It holds only in the context that it was made with. */
  analysed: { readonly analysis: Analysed; readonly context: Context } | undefined;
  /** Where the latest analyses looked for included files. This outlasts a change. */
  readonly includes: Record<Purpose, readonly string[]>;
}

/** The open documents. Each is analysed when something asks, and again only after a change. */
export class Workspace {
  readonly paths = new Paths();
  readonly #documents: TextDocuments<TextDocument>;
  readonly #client: Client;
  readonly #onOthersChange: () => void;
  readonly #watcher: Watcher;
  readonly #buffers: Buffers;
  /** The disk, with each file that is looked for watched from then on. */
  readonly #watchedDisk: Files = {
    ...disk,
    exists: (path) => {
      this.#watcher.note(path);
      return disk.exists(path);
    },
  };
  readonly #entries = new Map<string, Entry>();
  #settings: Settings = { vdbenchVersion: undefined, disabledFindings: [] };

  /** `onOthersChange` is told when answers change for documents that nobody has edited. */
  constructor(documents: TextDocuments<TextDocument>, client: Client, onOthersChange: () => void) {
    this.#client = client;
    this.#documents = documents;
    this.#onOthersChange = onOthersChange;
    this.#buffers = new Buffers(documents, this.paths, this.#watchedDisk);
    this.#watcher = new Watcher(() => {
      this.reset();
      onOthersChange();
    });
  }

  /** Gives whether other documents are affected. */
  changed(uri: string): boolean {
    const path = this.paths.pathOf(uri);
    const own = this.#entries.get(uri);
    if (own) own.analysed = undefined;
    let affectsOthers =
      own !== undefined && includesOf(own).some((other) => this.#isOtherOpen(other, uri));
    for (const entry of this.#entries.values()) {
      if (entry === own || !includesOf(entry).includes(path)) continue;
      entry.analysed = undefined;
      affectsOthers = true;
    }
    return affectsOthers;
  }

  closed(uri: string): boolean {
    const affectsOthers = this.changed(uri);
    this.#entries.delete(uri);
    this.#watcher.follow(uri, []);
    return affectsOthers;
  }

  /** A file, a setting or a variable's value changed, which any analysis may rest on. */
  reset(settings: Settings = this.#settings): void {
    this.#settings = settings;
    for (const entry of this.#entries.values()) {
      entry.analysed = undefined;
      entry.context = undefined;
    }
  }

  /** An included file makes sense only as a part of its includer, so an open one speaks for it. */
  async view(uri: string): Promise<View | undefined> {
    const document = this.#documents.get(uri);
    if (!document) return undefined;
    const path = this.paths.pathOf(uri);
    const isKin = (other: TextDocument): boolean =>
      other !== document && languageOf(other) === languageOf(document);
    for (const other of this.#documents.all().filter(isKin).filter(hasIncludes)) {
      const view = await this.#ownView(other);
      if (view.analysis.sources.includes(path)) return { ...view, path };
    }
    return this.#ownView(document);
  }

  /** Without other versions of a file, such as the left side of a diff, unless one is `viewed`. */
  listOpenProfiles(viewed: string): SourceFile[] {
    return this.#documents
      .all()
      .filter((document) => languageOf(document) === VDBENCH)
      .filter(({ uri }) => /^(file|untitled):/.test(uri) || this.paths.pathOf(uri) === viewed)
      .map((document) => this.#buffers.sourceOf(document));
  }

  /** For a run: nothing remembered is trusted, since a file may have changed unannounced. */
  async freshAnalysis(
    uri: string,
    further: Variables,
  ): Promise<{ analysis: Analysed; context: Context } | undefined> {
    const { configured, given } = await this.readContext(this.paths.pathOf(uri), this.#watchedDisk);
    const document = this.#documents.get(uri);
    if (!document) return undefined;
    const entry = this.#entryOf(uri);
    const { analyse } = await languageOf(document).load();
    // Values can appear unannounced too, as when a secret storage is unlocked.
    if (!isDeepStrictEqual((await entry.context)?.given ?? given, given)) {
      this.reset();
      this.#onOthersChange();
    }
    const variables = { ...given.variables, ...further };
    const context = { configured, given: { ...given, variables } };
    const { analysis, includes } = this.#analyse(analyse, document, context, entry.cache);
    entry.includes.planning = includes;
    this.#watch(uri, entry, configured);
    return { analysis, context };
  }

  /** For any profile, open or not. */
  async readContext(path: string, files: Files = disk): Promise<Context> {
    const [configured, given] = await Promise.all([
      configurationFor(path, files),
      this.#client.askForVariables(this.paths.uriOf(path)),
    ]);
    return { configured, given };
  }

  /** Every analysis is made here, so that all features and runs see the same values. */
  analyseSource(
    analyse: Analyse,
    root: SourceFile,
    context: Context,
    options: { readonly files: Files; readonly cache?: SyntaxCache },
  ): Analysed {
    const version =
      context.configured.configuration.vdbenchVersion ?? this.#settings.vdbenchVersion;
    return analyseWithValues(
      (variables) => analyse(root, { ...options, variables, version }),
      context,
    );
  }

  async #ownView(document: TextDocument): Promise<View> {
    const entry = this.#entryOf(document.uri);
    const path = this.paths.pathOf(document.uri);
    const { analyse } = await languageOf(document).load();
    const context = await (entry.context ??= this.readContext(path, this.#watchedDisk));
    const { configured } = context;
    if (entry.analysed?.context !== context) {
      const { analysis, includes } = this.#analyse(analyse, document, context, entry.cache);
      entry.analysed = { analysis, context };
      const known = new Set(entry.includes.editing);
      const added = includes.filter((included) => !known.has(included));
      entry.includes.editing = includes;
      this.#watch(document.uri, entry, configured);
      // From now on this document speaks for an open one that it has begun to include.
      if (added.some((other) => this.#isOtherOpen(other, document.uri))) this.#onOthersChange();
    }
    const disabled = [
      ...this.#settings.disabledFindings,
      ...(configured.configuration.disabledFindings ?? []),
    ];
    return { path, analysis: entry.analysed.analysis, configured, disabled };
  }

  #watch(uri: string, entry: Entry, { tried }: Configured): void {
    // The document may have been closed while its configuration was read.
    if (this.#entries.get(uri) !== entry) return;
    this.#watcher.follow(uri, [...tried, ...includesOf(entry)]);
  }

  #analyse(
    analyse: Analyse,
    document: TextDocument,
    context: Context,
    cache: SyntaxCache,
  ): { analysis: Analysed; includes: string[] } {
    // An analysis that ends at a limit lists no includes, so the reading itself is noted.
    const read: string[] = [];
    const files: Files = {
      exists: (path) => this.#buffers.exists(path),
      list: (folder) => this.#buffers.list(folder),
      read: (path) => {
        read.push(path);
        this.#watcher.note(path);
        return this.#buffers.read(path);
      },
    };
    const root = this.#buffers.sourceOf(document);
    const analysis = this.analyseSource(analyse, root, context, { files, cache });
    return { analysis, includes: [...new Set([...read, ...analysis.tried])] };
  }

  #entryOf(uri: string): Entry {
    const entry = this.#entries.get(uri) ?? {
      cache: new SyntaxCache(),
      context: undefined,
      analysed: undefined,
      includes: { editing: [], planning: [] },
    };
    this.#entries.set(uri, entry);
    return entry;
  }

  #isOtherOpen(path: string, uri: string): boolean {
    const document = this.#buffers.documentAt(path);
    return document !== undefined && document.uri !== uri;
  }
}

function includesOf({ includes }: Entry): string[] {
  return [...includes.editing, ...includes.planning];
}

function hasIncludes(document: TextDocument): boolean {
  return languageOf(document).include.test(document.getText());
}
