// The one place where plain data becomes the protocol's types.
import { join } from 'node:path';
import * as lsp from 'vscode-languageserver';
import { URI } from 'vscode-uri';
import type { Finding, Severity } from '../common/finding';
import type { Edit, Position, Span } from '../common/span';
import type { Completion, OutlineEntry } from '../vdbench/features';
import type { Paths } from './paths';

const SEVERITIES: Readonly<Record<Severity, lsp.DiagnosticSeverity>> = {
  error: lsp.DiagnosticSeverity.Error,
  warning: lsp.DiagnosticSeverity.Warning,
  info: lsp.DiagnosticSeverity.Information,
  hint: lsp.DiagnosticSeverity.Hint,
};

const COMPLETION_KINDS: Readonly<Record<Completion['kind'], lsp.CompletionItemKind>> = {
  keyword: lsp.CompletionItemKind.Property,
  definition: lsp.CompletionItemKind.Keyword,
  value: lsp.CompletionItemKind.Value,
  name: lsp.CompletionItemKind.Reference,
  variable: lsp.CompletionItemKind.Variable,
  file: lsp.CompletionItemKind.File,
  folder: lsp.CompletionItemKind.Folder,
};

const SYMBOL_KINDS: Readonly<Record<OutlineEntry['section'], lsp.SymbolKind>> = {
  general: lsp.SymbolKind.Namespace,
  hd: lsp.SymbolKind.Module,
  rg: lsp.SymbolKind.Array,
  fsd: lsp.SymbolKind.Struct,
  sd: lsp.SymbolKind.Struct,
  wd: lsp.SymbolKind.Class,
  fwd: lsp.SymbolKind.Class,
  rd: lsp.SymbolKind.Function,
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

export function toCompletionItem(
  completion: Completion,
  { span, rank, isVsCode }: { span: Span; rank: number; isVsCode: boolean },
): lsp.CompletionItem {
  const { label, kind, text = label, detail, doc, continues } = completion;
  return {
    label,
    kind: COMPLETION_KINDS[kind],
    detail,
    documentation: doc === undefined ? undefined : toMarkdown(doc),
    sortText: String(rank).padStart(3, '0'),
    textEdit: { range: toRange(span), newText: text },
    command:
      continues && isVsCode
        ? { title: 'Suggest', command: 'editor.action.triggerSuggest' }
        : undefined,
  };
}

export function toSymbol({
  section,
  label,
  detail,
  span,
  nameSpan,
}: OutlineEntry): lsp.DocumentSymbol {
  return {
    name: label,
    detail,
    kind: SYMBOL_KINDS[section],
    range: toRange(span),
    selectionRange: toRange(nameSpan),
  };
}

export function toMarkdown(value: string): lsp.MarkupContent {
  return { kind: lsp.MarkupKind.Markdown, value };
}
