// The one place where plain data becomes the protocol's types.
import { join } from 'node:path';
import * as lsp from 'vscode-languageserver';
import { URI } from 'vscode-uri';
import {
  HIGHLIGHT_TYPES,
  type Fold,
  type Hover,
  type ServerAdapter,
  type OutlineEntry,
  type Highlight,
  type Hint,
  type References,
} from '../languages/shared/adapter';
import type { Finding, Severity } from '#common/finding';
import type { Edit, Position, Span } from '#common/span';
import { Paths } from './paths';

const SEVERITIES: Readonly<Record<Severity, lsp.DiagnosticSeverity>> = {
  error: lsp.DiagnosticSeverity.Error,
  warning: lsp.DiagnosticSeverity.Warning,
  info: lsp.DiagnosticSeverity.Information,
  hint: lsp.DiagnosticSeverity.Hint,
};

export const TOKEN_LEGEND: lsp.SemanticTokensLegend = {
  tokenTypes: [...HIGHLIGHT_TYPES],
  tokenModifiers: ['declaration'],
};

/** The manual is installed with the server, so the links work offline. */
const FINDINGS_PAGE = URI.file(join(__dirname, '..', 'docs', 'findings.md')).toString();

export function toRange({ line, column, endLine, endColumn }: Span): lsp.Range {
  return {
    start: { line: line - 1, character: column - 1 },
    end: { line: endLine - 1, character: endColumn - 1 },
  };
}

export function fromPosition(file: string, { line, character }: lsp.Position): Position {
  return { file, line: line + 1, column: character + 1 };
}

export function fromRange(file: string, { start, end }: lsp.Range): Span {
  return { ...fromPosition(file, start), endLine: end.line + 1, endColumn: end.character + 1 };
}

export function toLocation(span: Span, paths: Paths): lsp.Location {
  return { uri: paths.uriOf(span.file), range: toRange(span) };
}

export function toTextEdit({ span, text }: Edit): lsp.TextEdit {
  return { range: toRange(span), newText: text };
}

export function toWorkspaceEdit(edits: readonly Edit[], paths: Paths): lsp.WorkspaceEdit {
  const changes: Record<string, lsp.TextEdit[]> = {};
  for (const edit of edits) (changes[paths.uriOf(edit.span.file)] ??= []).push(toTextEdit(edit));
  return { changes };
}

export function toDiagnostic(
  { code, severity, message, span, origin }: Finding,
  paths: Paths,
): lsp.Diagnostic {
  return {
    range: toRange(span),
    severity: SEVERITIES[severity],
    code,
    codeDescription: { href: `${FINDINGS_PAGE}#${code}` },
    source: 'benchlens',
    message,
    tags: code === 'unused-definition' && !origin ? [lsp.DiagnosticTag.Unnecessary] : undefined,
    relatedInformation: origin && [{ location: toLocation(origin, paths), message: 'Here.' }],
  };
}

export function toHover({ span, markdown }: Hover): lsp.Hover {
  return { contents: toMarkdown(markdown), range: toRange(span) };
}

export function toOccurrences(references: References, file: string): lsp.DocumentHighlight[] {
  const marked = (
    spans: readonly Span[],
    kind: lsp.DocumentHighlightKind,
  ): lsp.DocumentHighlight[] =>
    spans.filter((span) => span.file === file).map((span) => ({ range: toRange(span), kind }));
  return [
    ...marked(references.definitions, lsp.DocumentHighlightKind.Write),
    ...marked(references.mentions, lsp.DocumentHighlightKind.Read),
  ];
}

export function toFold({ line, endLine, isComment }: Fold): lsp.FoldingRange {
  const kind = isComment ? lsp.FoldingRangeKind.Comment : undefined;
  return { startLine: line - 1, endLine: endLine - 1, kind };
}

export function toInlayHint({ at, text, isAttached }: Hint): lsp.InlayHint {
  return { position: toRange(at).start, label: text, paddingLeft: !isAttached };
}

export function toSemanticTokens(highlights: readonly Highlight[]): lsp.SemanticTokens {
  const builder = new lsp.SemanticTokensBuilder();
  for (const { span, type, isDeclaration } of highlights) {
    const { line, column, endColumn } = span;
    const modifiers = Number(isDeclaration);
    builder.push(
      line - 1,
      column - 1,
      endColumn - column,
      HIGHLIGHT_TYPES.indexOf(type),
      modifiers,
    );
  }
  return { data: builder.build().data };
}

export function toSymbol(entry: OutlineEntry, language: ServerAdapter): lsp.DocumentSymbol {
  return {
    name: entry.label,
    detail: entry.detail,
    kind: lsp.SymbolKind[language.symbolKinds[entry.section] ?? 'Struct'],
    range: toRange(entry.span),
    selectionRange: toRange(entry.nameSpan),
    children: entry.children?.map((child) => toSymbol(child, language)),
  };
}

export function toMarkdown(value: string): lsp.MarkupContent {
  return { kind: lsp.MarkupKind.Markdown, value };
}
