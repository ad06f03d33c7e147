// Completions in the protocol's types, in the form that each kind of editor can use safely.
import * as lsp from 'vscode-languageserver';
import {
  withoutPlaceholders,
  type Completion,
  type Completions,
} from '../languages/shared/completion';
import type { Client } from './client';
import { toMarkdown, toRange } from './convert';

const COMPLETION_KINDS: Readonly<Record<Completion['kind'], lsp.CompletionItemKind>> = {
  keyword: lsp.CompletionItemKind.Property,
  definition: lsp.CompletionItemKind.Keyword,
  value: lsp.CompletionItemKind.Value,
  name: lsp.CompletionItemKind.Reference,
  variable: lsp.CompletionItemKind.Variable,
  file: lsp.CompletionItemKind.File,
  folder: lsp.CompletionItemKind.Folder,
  snippet: lsp.CompletionItemKind.Snippet,
  typed: lsp.CompletionItemKind.Text,
};

/** With `auto`, VS Code selects nothing in the list that opens, so Enter does not accept it. */
const SUGGEST_AGAIN: lsp.Command = {
  title: 'Suggest',
  command: 'editor.action.triggerSuggest',
  arguments: [{ auto: true }],
};

/** A line may well end in one of these, and Enter would then accept the first offer. */
const LINE_ENDS = new Set([',', '/', '!']);

export function toCompletionList(
  { entries, alternatives = entries, span, isPartial }: Completions,
  { context }: lsp.CompletionParams,
  client: Client,
): lsp.CompletionList {
  if (!client.isOwn && LINE_ENDS.has(context?.triggerCharacter ?? '')) {
    return { isIncomplete: true, items: [] };
  }
  const range = toRange(span);
  const isAsked = context?.triggerKind === lsp.CompletionTriggerKind.Invoked;
  const offered = client.isOwn && isAsked ? alternatives : entries;
  const items = offered.map((entry, rank): lsp.CompletionItem => {
    const { newText, insertTextFormat } = toInsertion(entry, client);
    return {
      label: entry.label,
      kind: COMPLETION_KINDS[entry.kind],
      detail: entry.detail,
      documentation: entry.doc === undefined ? undefined : toMarkdown(entry.doc),
      sortText: String(rank).padStart(3, '0'),
      filterText: entry.filter,
      textEdit: { range, newText },
      insertTextFormat,
      command: entry.continues && client.isOwn ? SUGGEST_AGAIN : undefined,
    };
  });
  return { isIncomplete: isPartial, items };
}

function toInsertion(
  { label, kind, text = label, suffix = '' }: Completion,
  { expandsSnippets }: Client,
): { newText: string; insertTextFormat?: lsp.InsertTextFormat } {
  if (!expandsSnippets)
    return { newText: kind === 'snippet' ? withoutPlaceholders(text) : text + suffix };
  const insertTextFormat = lsp.InsertTextFormat.Snippet;
  if (kind === 'snippet') return { newText: text, insertTextFormat };
  return suffix === '' ? { newText: text } : { newText: `${text}$0${suffix}`, insertTextFormat };
}
