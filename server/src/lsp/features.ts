// Answers the editing requests: finds the analysis, asks the feature, converts the answer.
import * as lsp from 'vscode-languageserver';
import type { Position } from '#common/span';
import { listLinks } from '../languages/shared/analysis';
import { throwIfCancelled, type Client } from './client';
import { toCompletionList } from './completion';
import * as convert from './convert';
import type { Workspace, DocumentView } from './workspace';

export const FEATURE_CAPABILITIES: lsp.ServerCapabilities = {
  completionProvider: { triggerCharacters: ['=', ',', '(', '$', '!', '/'] },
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

type Handler<P, R> = (params: P, token: lsp.CancellationToken) => Promise<R | null>;

/** A document with a model, which is what every feature needs. */
type ModelView = DocumentView & { readonly model: object };

export function serveFeatures(
  connection: lsp.Connection,
  workspace: Workspace,
  client: Client,
): void {
  /** A document that is unreadable or past a limit has no model, and so no answer. */
  function inFile<P extends { textDocument: lsp.TextDocumentIdentifier }, R>(
    answer: (view: ModelView, params: P) => R | undefined,
  ): Handler<P, R> {
    return async (params, token) => {
      // An editor cancels what it asked about older text, which then need not be analysed.
      throwIfCancelled(token);
      const view = await workspace.view(params.textDocument.uri);
      const model = view?.analysis.model;
      return (model && answer({ ...view, model }, params)) ?? null;
    };
  }

  function atCursor<P extends lsp.TextDocumentPositionParams, R>(
    answer: (view: ModelView, at: Position, params: P) => R | undefined,
  ): Handler<P, R> {
    return inFile<P, R>((view, params) =>
      answer(view, convert.fromPosition(view.path, params.position), params),
    );
  }

  connection.onCompletion(
    atCursor(({ language, model }, at, params: lsp.CompletionParams) =>
      toCompletionList(language.getCompletions(model, at), params, client),
    ),
  );
  connection.onHover(
    atCursor(({ language, model }, at) => {
      const hover = language.getHover(model, at);
      return hover && convert.toHover(hover);
    }),
  );
  connection.onDefinition(
    atCursor(({ language, model }, at) =>
      language.findDefinitions(model, at).map(convert.toLocation),
    ),
  );
  connection.onDocumentHighlight(
    atCursor(({ language, model }, at) => {
      const references = language.findReferences?.(model, at);
      return references && convert.toOccurrences(references, at.file);
    }),
  );
  connection.onDocumentSymbol(
    inFile(({ language, model, path }) =>
      language.getOutline(model, path).map((entry) => convert.toSymbol(entry, language)),
    ),
  );
  connection.onFoldingRanges(
    inFile(({ language, model, path }) => language.getFolds(model, path).map(convert.toFold)),
  );
  connection.onDocumentLinks(
    inFile(({ analysis, path }) =>
      listLinks(analysis, path).map((link) => ({
        range: convert.toRange(link.span),
        target: convert.toUri(link.path),
      })),
    ),
  );
  connection.onDocumentFormatting(
    inFile(({ language, model, path }, { options }: lsp.DocumentFormattingParams) => {
      const indent = options.insertSpaces ? ' '.repeat(options.tabSize) : '\t';
      return language.formatEdits?.(model, path, indent).map(convert.toTextEdit);
    }),
  );
  connection.languages.inlayHint.on(
    inFile(({ language, model, path }, { range }: lsp.InlayHintParams) =>
      language.getHints?.(model, convert.fromRange(path, range)).map(convert.toInlayHint),
    ),
  );
  const highlights = inFile(({ language, model, path }) => language.getHighlights?.(model, path));
  connection.languages.semanticTokens.on(async (params, token) =>
    convert.toSemanticTokens((await highlights(params, token)) ?? []),
  );
}
