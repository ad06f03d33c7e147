import * as lsp from 'vscode-languageserver';
import type { Position, Span } from '../common/span';
import type { Profile } from '../vdbench';
import * as features from '../vdbench/features';
import * as convert from './convert';
import { findingsOf } from './diagnostics';
import type { View, Workspace } from './workspace';

const SPELL_OUT = `${lsp.CodeActionKind.RefactorRewrite}.spellOut`;

export const CAPABILITIES: lsp.ServerCapabilities = {
  completionProvider: { triggerCharacters: ['=', ',', '(', '$', '/'] },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  renameProvider: { prepareProvider: true },
  documentSymbolProvider: true,
  foldingRangeProvider: true,
  documentLinkProvider: {},
  documentFormattingProvider: true,
  inlayHintProvider: true,
  codeActionProvider: { codeActionKinds: [lsp.CodeActionKind.QuickFix, SPELL_OUT] },
  semanticTokensProvider: {
    legend: { tokenTypes: [...features.HIGHLIGHTS], tokenModifiers: ['declaration'] },
    full: true,
  },
};

interface InDocument {
  readonly textDocument: lsp.TextDocumentIdentifier;
}

type Handler<P, R> = (params: P) => Promise<R | null>;

export function serveFeatures(
  connection: lsp.Connection,
  workspace: Workspace,
  isVsCode: () => boolean,
): void {
  const { paths } = workspace;
  const toLocations = (spans: readonly Span[]): lsp.Location[] =>
    spans.map((span) => convert.toLocation(span, paths));

  function inFile<P extends InDocument, R>(
    answer: (profile: Profile, file: string, params: P) => R,
  ): Handler<P, R> {
    return async (params: P): Promise<R | null> => {
      const view = await workspace.view(params.textDocument.uri);
      return view?.analysis.profile ? answer(view.analysis.profile, view.path, params) : null;
    };
  }
  function atCursor<P extends lsp.TextDocumentPositionParams, R>(
    answer: (profile: Profile, at: Position, params: P) => R,
  ): Handler<P, R> {
    return inFile<P, R>((profile, file, params) =>
      answer(profile, convert.fromPosition(file, params.position), params),
    );
  }

  connection.onCompletion(
    atCursor((profile, at) => {
      const { span, entries, isPartial } = features.completionsAt(profile, at);
      const items = entries.map((entry, rank) =>
        convert.toCompletionItem(entry, { span, rank, isVsCode: isVsCode() }),
      );
      return { isIncomplete: isPartial, items };
    }),
  );
  connection.onHover(
    atCursor((profile, at) => {
      const hover = features.hoverAt(profile, at);
      return hover
        ? { contents: convert.toMarkdown(hover.markdown), range: convert.toRange(hover.span) }
        : null;
    }),
  );
  connection.onDefinition(atCursor((profile, at) => toLocations(features.targetsAt(profile, at))));
  connection.onReferences(
    atCursor((profile, at, { context }: lsp.ReferenceParams) =>
      toLocations(features.referencesAt(profile, at, context.includeDeclaration)),
    ),
  );
  connection.onPrepareRename(
    atCursor((profile, at) => {
      const renamed = features.renamedAt(profile, at);
      return 'refusal' in renamed ? refuse(renamed) : convert.toRange(renamed.span);
    }),
  );
  connection.onRenameRequest(
    atCursor((profile, at, { newName }: lsp.RenameParams) => {
      const edits = features.rename(profile, at, newName);
      return 'refusal' in edits ? refuse(edits) : convert.toWorkspaceEdit(edits, paths);
    }),
  );
  connection.onDocumentSymbol(
    inFile((profile, file) => features.outlineOf(profile, file).map(convert.toSymbol)),
  );
  connection.onFoldingRanges(inFile(folds));
  connection.onDocumentLinks(
    inFile((profile, file) =>
      features
        .linksOf(profile, file)
        .map(({ span, path }) => ({ range: convert.toRange(span), target: paths.uriOf(path) })),
    ),
  );
  connection.onDocumentFormatting(
    inFile((profile, file, { options }: lsp.DocumentFormattingParams) => {
      const indent = options.insertSpaces ? ' '.repeat(options.tabSize) : '\t';
      return features.formatEdits(profile, file, indent).map(convert.toTextEdit);
    }),
  );
  connection.languages.inlayHint.on(inFile(hints));
  connection.languages.semanticTokens.on(
    async (params) => (await inFile(semanticTokens)(params)) ?? { data: [] },
  );
  connection.onCodeAction(async (params) => {
    const view = await workspace.view(params.textDocument.uri);
    return view ? codeActions(view, params, workspace) : null;
  });
}

function folds(profile: Profile, file: string): lsp.FoldingRange[] {
  return features.foldsOf(profile, file).map(({ line, endLine, isComment }) => ({
    startLine: line - 1,
    endLine: endLine - 1,
    kind: isComment ? lsp.FoldingRangeKind.Comment : undefined,
  }));
}

function hints(profile: Profile, file: string, { range }: lsp.InlayHintParams): lsp.InlayHint[] {
  return features
    .hintsIn(profile, convert.fromRange(file, range))
    .map(({ at, text, isAttached }) => ({
      position: convert.toRange(at).start,
      label: text,
      paddingLeft: !isAttached,
    }));
}

function semanticTokens(profile: Profile, file: string): lsp.SemanticTokens {
  const builder = new lsp.SemanticTokensBuilder();
  for (const { span, type, isDeclaration } of features.highlightsOf(profile, file)) {
    const length = span.endColumn - span.column;
    builder.push(
      span.line - 1,
      span.column - 1,
      length,
      features.HIGHLIGHTS.indexOf(type),
      Number(isDeclaration),
    );
  }
  return builder.build();
}

function codeActions(
  view: View,
  { range, context }: lsp.CodeActionParams,
  { paths }: Workspace,
): lsp.CodeAction[] {
  const { profile } = view.analysis;
  const { line, endLine } = convert.fromRange(view.path, range);
  const nearby = findingsOf(view).filter(
    ({ span }) => span.line <= endLine && span.endLine >= line,
  );
  const actions = nearby.flatMap((finding) =>
    features.fixesFor(profile, finding).map((fix): lsp.CodeAction => ({
      title: fix.title,
      kind: lsp.CodeActionKind.QuickFix,
      diagnostics: [convert.toDiagnostic(finding, paths)],
      isPreferred: fix === finding.fixes[0],
      edit: convert.toWorkspaceEdit(fix.edits, paths),
    })),
  );
  const spelled = profile ? features.spellOutEdits(profile, view.path) : [];
  const isAsked = context.triggerKind !== lsp.CodeActionTriggerKind.Automatic;
  if (spelled.some(({ span }) => isAsked || (span.line >= line && span.line <= endLine))) {
    actions.push({
      title: 'Spell out all abbreviations',
      kind: SPELL_OUT,
      edit: convert.toWorkspaceEdit(spelled, paths),
    });
  }
  return actions.filter(
    ({ kind = '' }) => context.only?.some((wanted) => kind.startsWith(wanted)) ?? true,
  );
}

function refuse({ refusal }: features.Refused): never {
  throw new lsp.ResponseError(lsp.LSPErrorCodes.RequestFailed, refusal);
}
