// Answers the editing requests: finds the profile, asks the feature, converts the answer.
import * as lsp from 'vscode-languageserver';
import type { Position } from '../common/span';
import type { Profile } from '../vdbench';
import * as features from '../vdbench/features';
import type { Client } from './client';
import * as convert from './convert';
import type { Workspace } from './workspace';

export const FEATURE_CAPABILITIES: lsp.ServerCapabilities = {
  completionProvider: { triggerCharacters: ['=', ',', '(', '$', '!', '/'] },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  documentHighlightProvider: true,
  renameProvider: { prepareProvider: true },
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

export function serveFeatures(
  connection: lsp.Connection,
  workspace: Workspace,
  client: Client,
): void {
  serveCursor(connection, workspace, client);
  serveNavigation(connection, workspace);
  serveRename(connection, workspace);
  serveDocument(connection, workspace);
}

function serveCursor(connection: lsp.Connection, workspace: Workspace, client: Client): void {
  connection.onCompletion(
    atCursor(workspace, (profile, at) =>
      convert.toCompletionList(features.completionsAt(profile, at), client.isOwn),
    ),
  );
  connection.onHover(
    atCursor(workspace, (profile, at) => {
      const hover = features.hoverAt(profile, at);
      return hover ? convert.toHover(hover) : null;
    }),
  );
}

function serveNavigation(connection: lsp.Connection, workspace: Workspace): void {
  const { paths } = workspace;
  connection.onDefinition(
    atCursor(workspace, (profile, at) =>
      features.targetsAt(profile, at).map((span) => convert.toLocation(span, paths)),
    ),
  );
  connection.onReferences(
    atCursor(workspace, async (profile, at, { context }: lsp.ReferenceParams) => {
      const others = await workspace.includers();
      const { definitions, mentions } = features.referencesAt(profile, at, others);
      const spans = context.includeDeclaration ? [...definitions, ...mentions] : mentions;
      return spans.map((span) => convert.toLocation(span, paths));
    }),
  );
  connection.onDocumentHighlight(
    atCursor(workspace, (profile, at) =>
      convert.toOccurrences(features.referencesAt(profile, at), at.file),
    ),
  );
}

function serveRename(connection: lsp.Connection, workspace: Workspace): void {
  connection.onPrepareRename(
    atCursor(workspace, (profile, at) => {
      const renamed = features.renamedAt(profile, at);
      if ('refusal' in renamed) throw refusalError(renamed);
      return { range: convert.toRange(renamed.span), placeholder: renamed.definition.name };
    }),
  );
  connection.onRenameRequest(
    atCursor(workspace, async (profile, at, { newName }: lsp.RenameParams) => {
      const edits = features.rename(profile, at, newName, await workspace.includers());
      if ('refusal' in edits) throw refusalError(edits);
      return convert.toWorkspaceEdit(edits, workspace.paths);
    }),
  );
}

function serveDocument(connection: lsp.Connection, workspace: Workspace): void {
  connection.onDocumentSymbol(
    inFile(workspace, (profile, file) => features.outlineOf(profile, file).map(convert.toSymbol)),
  );
  connection.onFoldingRanges(
    inFile(workspace, (profile, file) => features.foldsOf(profile, file).map(convert.toFold)),
  );
  connection.onDocumentLinks(
    inFile(workspace, (profile, file) =>
      features.linksOf(profile, file).map((link) => convert.toLink(link, workspace.paths)),
    ),
  );
  connection.onDocumentFormatting(
    inFile(workspace, (profile, file, { options }: lsp.DocumentFormattingParams) => {
      const indent = options.insertSpaces ? ' '.repeat(options.tabSize) : '\t';
      return features.formatEdits(profile, file, indent).map(convert.toTextEdit);
    }),
  );
  connection.languages.inlayHint.on(
    inFile(workspace, (profile, file, { range }: lsp.InlayHintParams) =>
      features.hintsIn(profile, convert.fromRange(file, range)).map(convert.toInlayHint),
    ),
  );
  const highlights = inFile(workspace, features.highlightsOf);
  connection.languages.semanticTokens.on(async (params, token) =>
    convert.toSemanticTokens((await highlights(params, token)) ?? []),
  );
}

/** A document that is unreadable or past a limit has no profile, and so no answer. */
function inFile<P extends InDocument, R>(
  workspace: Workspace,
  answer: (profile: Profile, file: string, params: P) => R | Promise<R>,
): Handler<P, R> {
  return async (params, token) => {
    // An editor cancels what it asked about older text, which then need not be analysed.
    if (token.isCancellationRequested) {
      throw new lsp.ResponseError(lsp.LSPErrorCodes.RequestCancelled, 'Cancelled.');
    }
    const view = await workspace.view(params.textDocument.uri);
    return view?.analysis.profile ? answer(view.analysis.profile, view.path, params) : null;
  };
}

function atCursor<P extends lsp.TextDocumentPositionParams, R>(
  workspace: Workspace,
  answer: (profile: Profile, at: Position, params: P) => R | Promise<R>,
): Handler<P, R> {
  return inFile<P, R>(workspace, (profile, file, params) =>
    answer(profile, convert.fromPosition(file, params.position), params),
  );
}

function refusalError({ refusal }: features.Refused): Error {
  return new lsp.ResponseError(lsp.LSPErrorCodes.RequestFailed, refusal);
}
