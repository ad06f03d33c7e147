import type { TextDocuments } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { screened, type Files, type SourceFile } from '../common/source';
import { configurationFor, variablesOf, type Configured } from '../files/configuration';
import { disk, savedEncoding } from '../files/disk';
import { analyse, SyntaxCache, type Analysis, type Version } from '../vdbench';
import { Paths } from './paths';
import { Watcher } from './watch';

export interface Settings {
  readonly vdbenchVersion: Version | undefined;
  readonly disabledFindings: readonly string[];
}

/** A file, with the analysis of the profile that it is, or that includes it. */
export interface View {
  readonly path: string;
  readonly analysis: Analysis;
  readonly configured: Configured;
  readonly disabled: readonly string[];
}

interface Entry {
  readonly cache: SyntaxCache;
  configured: Promise<Configured> | undefined;
  analysis: Analysis | undefined;
}

/** The open documents. Each is analysed when something asks, and again only after a change. */
export class Workspace {
  readonly paths = new Paths();
  readonly #documents: TextDocuments<TextDocument>;
  readonly #watcher: Watcher;
  readonly #entries = new Map<string, Entry>();
  #settings: Settings = { vdbenchVersion: undefined, disabledFindings: [] };

  /** An open document's text comes before what is saved. */
  readonly #files: Files = {
    ...disk,
    exists: (path) => this.#documentAt(path) !== undefined || disk.exists(path),
    read: (path) => {
      const document = this.#documentAt(path);
      return document ? screened(this.#sourceOf(document)) : disk.read(path);
    },
  };

  constructor(documents: TextDocuments<TextDocument>, onDiskChange: () => void) {
    this.#documents = documents;
    this.#watcher = new Watcher(() => {
      this.reset();
      onDiskChange();
    });
  }

  /** Every open document is taken for a profile, unless its editor says that it is Molpro's. */
  profiles(): TextDocument[] {
    return this.#documents.all().filter(({ languageId }) => languageId !== 'molpro');
  }

  /** Gives whether other documents are affected. */
  changed(uri: string): boolean {
    const path = this.paths.pathOf(uri);
    const own = this.#entries.get(uri);
    const includes = own?.analysis?.profile?.text.includes ?? [];
    let affectsOthers = includes.some(({ file }) => file && this.#documentAt(file.path));
    if (own) own.analysis = undefined;
    for (const entry of this.#entries.values()) {
      if (!entry.analysis?.profile?.text.includes.some(({ tried }) => tried.includes(path)))
        continue;
      entry.analysis = undefined;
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

  /** Something on the disk or in the settings changed, which any analysis may rest on. */
  reset(settings: Settings = this.#settings): void {
    this.#settings = settings;
    for (const entry of this.#entries.values()) {
      entry.analysis = undefined;
      entry.configured = undefined;
    }
  }

  /** An included file makes sense only as a part of its includer, so an open one speaks for it. */
  async view(uri: string): Promise<View | undefined> {
    const document = this.#documents.get(uri);
    if (!document || document.languageId === 'molpro') return undefined;
    const path = this.paths.pathOf(uri);
    for (const other of this.profiles()) {
      if (other.uri === uri || !other.getText().includes('include=')) continue;
      const view = await this.ownView(other);
      const sources = view.analysis.profile?.text.sources ?? [];
      if (sources.some((source) => source.path === path)) return { ...view, path };
    }
    return this.ownView(document);
  }

  async ownView(document: TextDocument): Promise<View> {
    const entry = this.#entryOf(document.uri);
    const path = this.paths.pathOf(document.uri);
    const configured = await (entry.configured ??= configurationFor(path, disk));
    if (!entry.analysis) {
      entry.analysis = this.#analyse(document, configured, {});
      const includes = entry.analysis.profile?.text.includes ?? [];
      this.#watcher.follow(document.uri, [
        ...configured.tried,
        ...includes.flatMap(({ tried }) => tried),
      ]);
    }
    const { analysis } = entry;
    const disabled = [
      ...this.#settings.disabledFindings,
      ...(configured.configuration.disabledFindings ?? []),
    ];
    return { path, analysis, configured, disabled };
  }

  /** For a run: nothing remembered is trusted, since a file may have changed unannounced. */
  async freshAnalysis(
    document: TextDocument,
    variables: Readonly<Record<string, string>>,
  ): Promise<{ analysis: Analysis; configured: Configured }> {
    const configured = await configurationFor(this.paths.pathOf(document.uri), disk);
    return { analysis: this.#analyse(document, configured, variables), configured };
  }

  #analyse(
    document: TextDocument,
    { configuration }: Configured,
    variables: Readonly<Record<string, string>>,
  ): Analysis {
    return analyse(this.#sourceOf(document), {
      files: this.#files,
      variables: { ...variables, ...variablesOf(configuration) },
      version: configuration.vdbenchVersion ?? this.#settings.vdbenchVersion,
      cache: this.#entryOf(document.uri).cache,
    });
  }

  #entryOf(uri: string): Entry {
    const entry = this.#entries.get(uri) ?? {
      cache: new SyntaxCache(),
      configured: undefined,
      analysis: undefined,
    };
    this.#entries.set(uri, entry);
    return entry;
  }

  #documentAt(path: string): TextDocument | undefined {
    return this.#documents.get(this.paths.uriOf(path));
  }

  #sourceOf(document: TextDocument): SourceFile {
    const path = this.paths.pathOf(document.uri);
    const text = document.getText();
    // Most editors hide a file's encoding from their servers, so the saved file has to tell.
    if (text.startsWith('\ufeff'))
      return { path, text: ` ${text.slice(1)}`, encoding: 'utf-8-bom' };
    return { path, text, encoding: savedEncoding(path) };
  }
}
