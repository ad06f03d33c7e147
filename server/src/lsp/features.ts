// Answers the editing requests: finds the analysis, asks the feature, converts the answer.
import * as lsp from 'vscode-languageserver';
import type { Position } from '#common/span';
import type { Profile } from '../languages/vdbench';
import * as features from '../languages/vdbench/features';
import type { Client } from './client';
import { COMPLETION_OPTIONS, toCompletionList } from './completion';
import * as convert from './convert';
import type { Analysed, Editing } from './language';
import { throwIfCancelled } from './cancellation';
import type { Workspace } from './workspace';

export const FEATURE_CAPABILITIES: lsp.ServerCapabilities = {
  completionProvider: COMPLETION_OPTIONS,
  hoverProvider: true,
  definitionProvider: true,
  documentHighlightProvider: true,
  documentSymbolProvider: true,
  foldingRangeProvider: true,
  documentLinkProvider: {},
  documentFormattingProvider: true,
  inlayHintProvider: true,
  semanticTokensProvider: { legend: convert.TOKEN_LEGEND, full: true },
};

interface InDocument {
  readonly textDocument: lsp.TextDocumentIdentifier;
}

type Handler<P, R> = (params: P, token: lsp.CancellationToken) => Promise<R | null>;

/** The part of an analysis that answers a request. Only Vdbench has a profile. */
type Part<T> = (analysis: Analysed) => T | undefined;

const EDITING: Part<Editing> = ({ editing }) => editing;
const PROFILE: Part<Profile> = ({ profile }) => profile;

export function serveFeatures(
  connection: lsp.Connection,
  workspace: Workspace,
  client: Client,
): void {
  serveCursor(connection, workspace, client);
  serveNavigation(connection, workspace);
  serveDocument(connection, workspace);
}

function serveCursor(connection: lsp.Connection, workspace: Workspace, client: Client): void {
  connection.onCompletion(
    atCursor(workspace, EDITING, (editing, at, params: lsp.CompletionParams) =>
      toCompletionList(editing.completionsAt(at), params, client),
    ),
  );
  connection.onHover(
    atCursor(workspace, EDITING, (editing, at) => {
      const hover = editing.hoverAt(at);
      return hover ? convert.toHover(hover) : null;
    }),
  );
}

function serveNavigation(connection: lsp.Connection, workspace: Workspace): void {
  const { paths } = workspace;
  connection.onDefinition(
    atCursor(workspace, EDITING, (editing, at) =>
      editing.targetsAt(at).map((span) => convert.toLocation(span, paths)),
    ),
  );
  connection.onDocumentHighlight(
    atCursor(workspace, PROFILE, (profile, at) =>
      convert.toOccurrences(features.referencesAt(profile, at), at.file),
    ),
  );
}

function serveDocument(connection: lsp.Connection, workspace: Workspace): void {
  connection.onDocumentSymbol(
    inFile(workspace, EDITING, (editing, file) => editing.outlineOf(file).map(convert.toSymbol)),
  );
  connection.onFoldingRanges(
    inFile(workspace, EDITING, (editing, file) => editing.foldsOf(file).map(convert.toFold)),
  );
  connection.onDocumentLinks(
    inFile(workspace, EDITING, (editing, file) =>
      editing.linksOf(file).map((link) => convert.toLink(link, workspace.paths)),
    ),
  );
  connection.onDocumentFormatting(
    inFile(workspace, PROFILE, (profile, file, { options }: lsp.DocumentFormattingParams) => {
      const indent = options.insertSpaces ? ' '.repeat(options.tabSize) : '\t';
      return features.formatEdits(profile, file, indent).map(convert.toTextEdit);
    }),
  );
  connection.languages.inlayHint.on(
    inFile(workspace, PROFILE, (profile, file, { range }: lsp.InlayHintParams) =>
      features.hintsIn(profile, convert.fromRange(file, range)).map(convert.toInlayHint),
    ),
  );
  const highlights = inFile(workspace, PROFILE, features.highlightsOf);
  connection.languages.semanticTokens.on(async (params, token) =>
    convert.toSemanticTokens((await highlights(params, token)) ?? []),
  );
}

/** A document that is unreadable or past a limit has neither part, and so no answer. */
function inFile<P extends InDocument, T, R>(
  workspace: Workspace,
  partOf: Part<T>,
  answer: (part: T, file: string, params: P) => R | Promise<R>,
): Handler<P, R> {
  return async (params, token) => {
    // An editor cancels what it asked about older text, which then need not be analysed.
    throwIfCancelled(token);
    const view = await workspace.view(params.textDocument.uri);
    const part = view && partOf(view.analysis);
    return view && part ? answer(part, view.path, params) : null;
  };
}

function atCursor<P extends lsp.TextDocumentPositionParams, T, R>(
  workspace: Workspace,
  partOf: Part<T>,
  answer: (part: T, at: Position, params: P) => R | Promise<R>,
): Handler<P, R> {
  return inFile<P, T, R>(workspace, partOf, (part, file, params) =>
    answer(part, convert.fromPosition(file, params.position), params),
  );
}
