// All that the server and the command line know of a language. Its model is opaque to them.
import type { Finding, Fix } from '#common/finding';
import type { Language, Planning } from '#common/plan/plan';
import type { Files, SourceFile } from '#common/source';
import type { Edit, Position, Span } from '#common/span';
import type { Analysis } from './analysis';
import type { Completions } from './completion';
import type { CommentSyntax } from './suppression';

/** A feature whose optional member is absent gives no answer for the language. */
export interface ServerAdapter<Model = object> {
  readonly name: Language;
  readonly comments: CommentSyntax;
  /** A text that does not match this includes no file. */
  readonly includePattern: RegExp;
  /** The icon of each section of the outline. */
  readonly symbolKinds: Readonly<Record<string, SymbolKind>>;
  /** Give every version of one document to the same analyser, which may cache its parse. */
  createAnalyser(): Analyser<Model>;
  buildPlan(analysis: Analysis<Model>): Planning;
  getCompletions(model: Model, at: Position): Completions;
  getHover(model: Model, at: Position): Hover | undefined;
  findDefinitions(model: Model, at: Position): readonly Span[];
  getOutline(model: Model, file: string): readonly OutlineEntry[];
  getFolds(model: Model, file: string): readonly Fold[];
  /** `others` are further profiles, which may include the file that holds the definition. */
  findReferences?(model: Model, at: Position, others?: readonly Model[]): References;
  getHints?(model: Model, range: Span): readonly Hint[];
  getHighlights?(model: Model, file: string): readonly Highlight[];
  /** The refactorings on offer in some lines. */
  getRewrites?(model: Model, lines: Span): readonly Fix[];
  formatEdits?(model: Model, file: string, indent: string): readonly Edit[];
  /** Spells out the abbreviated keywords in some lines, or in all. */
  spellOutEdits?(model: Model, file: string, lines?: Span): readonly Edit[];
  readonly variables?: VariableSupport<Model>;
  readonly renaming?: RenameSupport<Model>;
}

/** Reads and checks a text. It executes nothing, and reads files only through `files`. */
export type Analyser<Model = object> = (
  root: SourceFile,
  options: AnalysisOptions,
) => Analysis<Model>;

export interface AnalysisOptions {
  readonly files: Files;
  /** Values that the text may use. */
  readonly variables?: Readonly<Record<string, string>>;
  /** The variables that it must use, since they were given on the command line. */
  readonly mustUse?: readonly string[];
  /** The editor's settings, overridden by `benchlens.json`. A language validates those it uses. */
  readonly settings?: Readonly<Record<string, unknown>>;
}

export interface VariableSupport<Model> {
  /** The variable that a finding is about, if giving it a value would clear the finding. */
  findMissing(model: Model, finding: Finding): string | undefined;
  /** The first line that uses a variable for which the analysis got no value. */
  findUnsetUse(model: Model, name: string): Span | undefined;
  /** Whether messages, hovers and results leave out the variable's value. */
  isHidden(model: Model, name: string): boolean;
}

/** Rename also edits the closed files that include an edited one. Most members serve that search. */
export interface RenameSupport<Model = object> {
  prepare(
    model: Model,
    at: Position,
  ): { readonly span: Span; readonly name: string } | RenameRefusal;
  rename(
    model: Model,
    at: Position,
    name: string,
    others: readonly Model[],
  ): Edit[] | RenameRefusal;
  /** The names of the files and folders that the tool itself writes. They are not searched. */
  readonly generatedNames: RegExp;
  /** Without a parse: the paths that a file may include, and `undefined` where a variable decides. */
  listIncludedPaths(file: SourceFile): (string | undefined)[];
  /** Whether a text that is not detected as the language could still be written in it. */
  hasOnlyParameters(text: string): boolean;
  hasDefinitions(model: Model): boolean;
  canRunAlone(model: Model): boolean;
  canBeIncluded(model: Model): boolean;
  /** Refuses an include that lacks a variable's value, and could be one of the `targets`. */
  findUnresolvedInclude(
    model: Model,
    targets: readonly string[],
    viewed: string,
  ): RenameRefusal | undefined;
}

export interface RenameRefusal {
  readonly refusal: string;
  /** The place of the cause, if the message does not name it yet. */
  readonly at?: Position;
}

export interface Hover {
  readonly span: Span;
  /** Users' text in it is escaped. */
  readonly markdown: string;
}

export type SymbolKind =
  'Array' | 'Class' | 'File' | 'Function' | 'Method' | 'Module' | 'Namespace' | 'String' | 'Struct';

export interface OutlineEntry {
  readonly section: string;
  readonly label: string;
  readonly detail: string;
  readonly span: Span;
  readonly nameSpan: Span;
  readonly children?: readonly OutlineEntry[];
}

export interface Fold {
  readonly line: number;
  readonly endLine: number;
  readonly isComment: boolean;
}

export interface References {
  /** The names of the definitions. */
  readonly definitions: readonly Span[];
  /** Each name, wildcard and range that selects one of them. */
  readonly mentions: readonly Span[];
}

export interface Hint {
  readonly at: Span;
  readonly text: string;
  /** It continues the word before it, with no gap. */
  readonly isAttached: boolean;
}

export const HIGHLIGHT_TYPES = ['keyword', 'property', 'class', 'variable'] as const;

export interface Highlight {
  readonly span: Span;
  readonly type: (typeof HIGHLIGHT_TYPES)[number];
  readonly isDeclaration: boolean;
}
