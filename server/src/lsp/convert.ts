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

/** Each document gets back the URI that its editor sent, since editors spell them differently. */
const sentUris = new Map<string, string>();
const paths = new Map<string, string>();

export function toPath(uri: string): string {
  const known = paths.get(uri);
  if (known !== undefined) return known;
  const parsed = URI.parse(uri);
  // A document with no file, such as an untitled one, has its URI as its path.
  const path = parsed.scheme === 'file' ? parsed.fsPath : uri;
  paths.set(uri, path);
  sentUris.set(path, uri);
  return path;
}

export function toUri(path: string): string {
  return sentUris.get(path) ?? URI.file(path).toString();
}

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

export function toLocation(span: Span): lsp.Location {
  return { uri: toUri(span.file), range: toRange(span) };
}

export function toTextEdit({ span, text }: Edit): lsp.TextEdit {
  return { range: toRange(span), newText: text };
}

export function toWorkspaceEdit(edits: readonly Edit[]): lsp.WorkspaceEdit {
  const changes: Record<string, lsp.TextEdit[]> = {};
  for (const edit of edits) (changes[toUri(edit.span.file)] ??= []).push(toTextEdit(edit));
  return { changes };
}

export function toDiagnostic({ code, severity, message, span, origin }: Finding): lsp.Diagnostic {
  return {
    range: toRange(span),
    severity: SEVERITIES[severity],
    code,
    codeDescription: { href: `${FINDINGS_PAGE}#${code}` },
    source: 'benchlens',
    message,
    tags: code === 'unused-definition' && !origin ? [lsp.DiagnosticTag.Unnecessary] : undefined,
    relatedInformation: origin && [{ location: toLocation(origin), message: 'Here.' }],
  };
}

export function toHover({ span, markdown }: Hover): lsp.Hover {
  return { contents: toMarkdown(markdown), range: toRange(span) };
}

export function toOccurrences(references: References, file: string): lsp.DocumentHighlight[] {
  const { Write, Read } = lsp.DocumentHighlightKind;
  const inFile = (spans: readonly Span[]): lsp.Range[] =>
    spans.filter((span) => span.file === file).map(toRange);
  return [
    ...inFile(references.definitions).map((range) => ({ range, kind: Write })),
    ...inFile(references.mentions).map((range) => ({ range, kind: Read })),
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
    const typeIndex = HIGHLIGHT_TYPES.indexOf(type);
    builder.push(line - 1, column - 1, endColumn - column, typeIndex, Number(isDeclaration));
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
