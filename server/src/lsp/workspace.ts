import { isDeepStrictEqual } from 'node:util';
import type { TextDocuments } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { isLanguage } from '#common/languages';
import type { Language } from '#common/plan/plan';
import type { GivenVariables } from '#common/plan/request';
import { requireText, type Files, type SourceFile } from '#common/source';
import { loadConfiguration, variablesOf, type LoadedConfiguration } from '#common/configuration';
import { disk, readSavedEncoding } from '#common/files/disk';
import { DEFAULT_LANGUAGE, loadLanguage } from '../languages';
import type { Analyser, ServerAdapter } from '../languages/shared/adapter';
import type { Analysis } from '../languages/shared/analysis';
import { asStrings, type Client } from './client';
import { toPath, toUri } from './convert';
import { FileWatcher } from './watch';

type EditorSettings = Readonly<Record<string, unknown>>;

/** A file, with the analysis of the profile that it is, or that includes it. */
export interface DocumentView {
  readonly path: string;
  readonly language: ServerAdapter;
  readonly analysis: Analysis;
  readonly configured: LoadedConfiguration;
  readonly disabled: readonly string[];
}

/** All that a profile is analysed with, apart from its files and the editor's settings. */
interface AnalysisContext {
  readonly configured: LoadedConfiguration;
  readonly given: GivenVariables;
}

export interface FreshAnalysis extends AnalysisContext {
  readonly language: ServerAdapter;
  readonly analysis: Analysis;
}

/** A plan is made with further variables, which can lead to other includes. */
type AnalysisPurpose = 'editing' | 'planning';

interface DocumentState {
  readonly language: ServerAdapter;
  readonly analyser: Analyser;
  context?: Promise<AnalysisContext>;
  /** Absent after a change. It holds only in the context that it was made with. */
  analysed?: { readonly analysis: Analysis; readonly context: AnalysisContext };
  /** Where the latest analyses looked for included files. A change does not clear it. */
  readonly includes: Record<AnalysisPurpose, readonly string[]>;
}

/** The open documents. Each is analysed when something asks, and again only after a change. */
export class Workspace {
  readonly #documents: TextDocuments<TextDocument>;
  readonly #client: Client;
  readonly #onOthersChange: () => void;
  readonly #watcher: FileWatcher;
  /** The disk, with each file that is looked for watched from then on. */
  readonly #watchedDisk: Files = {
    ...disk,
    exists: (path) => {
      this.#watcher.add(path);
      return disk.exists(path);
    },
  };
  readonly #states = new Map<string, DocumentState>();
  #settings: EditorSettings = {};

  /** `onOthersChange` is called when answers change for documents that were not edited. */
  constructor(documents: TextDocuments<TextDocument>, client: Client, onOthersChange: () => void) {
    this.#client = client;
    this.#documents = documents;
    this.#onOthersChange = onOthersChange;
    this.#watcher = new FileWatcher(() => {
      this.reset();
      onOthersChange();
    });
  }

  /** Returns whether other documents are affected. */
  changed(uri: string): boolean {
    const path = toPath(uri);
    const own = this.#states.get(uri);
    if (own) own.analysed = undefined;
    let affectsOthers =
      own !== undefined && includesOf(own).some((other) => this.#isOtherOpen(other, uri));
    for (const state of this.#states.values()) {
      if (state === own || !includesOf(state).includes(path)) continue;
      state.analysed = undefined;
      affectsOthers = true;
    }
    return affectsOthers;
  }

  closed(uri: string): boolean {
    const affectsOthers = this.changed(uri);
    this.#states.delete(uri);
    this.#watcher.setPaths(uri, []);
    return affectsOthers;
  }

  /** A file, a setting or a variable's value changed, which any analysis may depend on. */
  reset(settings: EditorSettings = this.#settings): void {
    this.#settings = settings;
    for (const state of this.#states.values()) {
      state.analysed = undefined;
      state.context = undefined;
    }
  }

  /** An included file is analysed as a part of its includer, if that is open. */
  async view(uri: string): Promise<DocumentView | undefined> {
    const document = this.#documents.get(uri);
    if (!document) return undefined;
    const path = toPath(uri);
    const language = await loadLanguage(languageOf(document));
    for (const other of this.#documents.all()) {
      if (other === document || languageOf(other) !== language.name) continue;
      if (!language.includePattern.test(other.getText())) continue;
      const view = await this.#ownView(other, language);
      if (view.analysis.sources.some((source) => source.path === path)) return { ...view, path };
    }
    return this.#ownView(document, language);
  }

  /** Without other versions of a file, such as the left side of a diff, unless one is `viewed`. */
  listOpenFiles(language: Language, viewed: string): SourceFile[] {
    return this.#documents
      .all()
      .filter((document) => languageOf(document) === language)
      .filter(({ uri }) => /^(file|untitled):/.test(uri) || toPath(uri) === viewed)
      .map((document) => this.#toSource(document));
  }

  /** For a run: no cache is used, since a file may have changed without a notification. */
  async analyseAfresh(
    uri: string,
    further: GivenVariables['variables'],
    overrides?: GivenVariables['variables'],
  ): Promise<FreshAnalysis | undefined> {
    const { configured, given } = await this.readContext(toPath(uri), this.#watchedDisk);
    const document = this.#documents.get(uri);
    if (!document) return undefined;
    const language = await loadLanguage(languageOf(document));
    const state = this.#stateOf(document, language);
    // Values can change without a notification too, as when a secret storage is unlocked.
    if (!isDeepStrictEqual((await state.context)?.given ?? given, given)) {
      this.reset();
      this.#onOthersChange();
    }
    const variables = { ...given.variables, ...further };
    const fixed = { ...configured.configuration.variables, ...overrides };
    const configuration = { ...configured.configuration, variables: fixed };
    const context = {
      configured: overrides ? { ...configured, configuration } : configured,
      given: { ...given, variables },
    };
    return { ...context, language, analysis: this.#analyse(document, state, context, 'planning') };
  }

  /** For any profile, open or not. */
  async readContext(path: string, files: Files = disk): Promise<AnalysisContext> {
    const [configured, given] = await Promise.all([
      loadConfiguration(path, files),
      this.#client.askForVariables(toUri(path)),
    ]);
    return { configured, given };
  }

  /** Every analysis is made here, so that all features and runs see the same values. */
  analyseSource(
    language: ServerAdapter,
    root: SourceFile,
    { configured, given }: AnalysisContext,
    files: Files,
    analyse: Analyser = language.createAnalyser(),
  ): Analysis {
    const settings = { ...this.#settings, ...configured.configuration };
    const fixed = variablesOf(configured.configuration);
    const support = language.variables;
    let { variables } = given;
    for (;;) {
      const analysis = analyse(root, { files, variables: { ...variables, ...fixed }, settings });
      const { model } = analysis;
      if (!support || !model) return analysis;
      // A variable such as `$p` is a secret only by its place in the text. Once an edit has taken
      // it from there, nothing would hide its value in a hover or a result, so it is withheld.
      const exposed = given.secretVariables.filter(
        (name) => name in variables && !(name in fixed) && !support.isHidden(model, name),
      );
      if (exposed.length === 0) return analysis;
      const others = Object.entries(variables).filter(([name]) => !exposed.includes(name));
      variables = Object.fromEntries(others);
    }
  }

  async #ownView(document: TextDocument, language: ServerAdapter): Promise<DocumentView> {
    const state = this.#stateOf(document, language);
    const path = toPath(document.uri);
    const context = await (state.context ??= this.readContext(path, this.#watchedDisk));
    const { configured } = context;
    if (state.analysed?.context !== context) {
      const known = new Set(state.includes.editing);
      state.analysed = { analysis: this.#analyse(document, state, context, 'editing'), context };
      const added = state.includes.editing.filter((included) => !known.has(included));
      // From now on this document answers for an open one that it has begun to include.
      if (added.some((other) => this.#isOtherOpen(other, document.uri))) this.#onOthersChange();
    }
    const disabled = [
      ...asStrings(this.#settings['disabledFindings']),
      ...(configured.configuration.disabledFindings ?? []),
    ];
    return { path, language, analysis: state.analysed.analysis, configured, disabled };
  }

  #analyse(
    document: TextDocument,
    state: DocumentState,
    context: AnalysisContext,
    purpose: AnalysisPurpose,
  ): Analysis {
    // An analysis that ends at a limit lists no includes, so the reading itself is noted.
    const read: string[] = [];
    // An open document takes the place of its file on the disk.
    const files: Files = {
      ...disk,
      exists: (path) => this.#findOpen(path) !== undefined || this.#watchedDisk.exists(path),
      read: (path) => {
        read.push(path);
        this.#watcher.add(path);
        const open = this.#findOpen(path);
        return open ? requireText(this.#toSource(open)) : disk.read(path);
      },
    };
    const root = this.#toSource(document);
    const analysis = this.analyseSource(state.language, root, context, files, state.analyser);
    const tried = analysis.includes.flatMap((include) => include.tried ?? []);
    state.includes[purpose] = [...new Set([...read, ...tried])];
    // The document may have been closed while its configuration was read.
    if (this.#states.get(document.uri) === state) {
      this.#watcher.setPaths(document.uri, [...context.configured.tried, ...includesOf(state)]);
    }
    return analysis;
  }

  #stateOf(document: TextDocument, language: ServerAdapter): DocumentState {
    const { uri } = document;
    const state = this.#states.get(uri) ?? {
      language,
      analyser: language.createAnalyser(),
      includes: { editing: [], planning: [] },
    };
    // The document may have been closed, or given another language, while its language loaded.
    if (this.#documents.get(uri) === document) this.#states.set(uri, state);
    return state;
  }

  #toSource(document: TextDocument): SourceFile {
    const path = toPath(document.uri);
    const text = document.getText();
    // Most editors do not send a file's encoding, so it is read from the saved file.
    if (!text.startsWith('\ufeff')) return { path, text, encoding: readSavedEncoding(path) };
    // A blank in the mark's place keeps the columns of the first line.
    return { path, text: ` ${text.slice(1)}`, encoding: 'utf-8-bom' };
  }

  #findOpen(path: string): TextDocument | undefined {
    return this.#documents.get(toUri(path));
  }

  #isOtherOpen(path: string, uri: string): boolean {
    const document = this.#findOpen(path);
    return document !== undefined && document.uri !== uri;
  }
}

function includesOf({ includes }: DocumentState): string[] {
  return [...includes.editing, ...includes.planning];
}

function languageOf({ languageId }: TextDocument): Language {
  return isLanguage(languageId) ? languageId : DEFAULT_LANGUAGE;
}
