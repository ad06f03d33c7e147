// Completions in the protocol's types, in the form that each kind of editor can use safely.
import * as lsp from 'vscode-languageserver';
import type { Completion, Completions } from '../common/completion';
import type { Client } from './client';
import { toMarkdown, toRange } from './convert';

export const COMPLETION_OPTIONS: lsp.CompletionOptions = {
  triggerCharacters: ['=', ',', '(', '$', '!', '/'],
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

const SUGGEST_AGAIN: lsp.Command = { title: 'Suggest', command: 'editor.action.triggerSuggest' };

export function toCompletionList(
  completions: Completions,
  _params: lsp.CompletionParams,
  client: Client,
): lsp.CompletionList {
  const range = toRange(completions.span);
  const items = completions.entries.map((entry, rank): lsp.CompletionItem => {
    const { label, kind, text = label, detail, doc, continues } = entry;
    return {
      label,
      kind: COMPLETION_KINDS[kind],
      detail,
      documentation: doc === undefined ? undefined : toMarkdown(doc),
      sortText: String(rank).padStart(3, '0'),
      textEdit: { range, newText: text },
      command: continues && client.isOwn ? SUGGEST_AGAIN : undefined,
    };
  });
  return { isIncomplete: completions.isPartial, items };
}
