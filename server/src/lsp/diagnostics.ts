import * as lsp from 'vscode-languageserver';
import type { Finding } from '#common/finding';
import { configurationFindings } from '#common/configuration';
import { adviseForEditor } from '#common/variableAdvice';
import { listVisibleFindings } from '../languages/shared/suppression';
import type { Client } from './client';
import { toDiagnostic } from './convert';
import type { DocumentView, Workspace } from './workspace';

/**
 * Answers a client that pulls diagnostics. To one that does not, they are pushed for each document
 * that is given to the returned function.
 */
export function serveDiagnostics(
  connection: lsp.Connection,
  workspace: Workspace,
  client: Client,
): (uri: string) => void {
  const stale = new Set<string>();

  async function check(uri: string): Promise<lsp.Diagnostic[]> {
    const view = await workspace.view(uri);
    return view ? listFindings(view, client).map(toDiagnostic) : [];
  }

  async function push(): Promise<void> {
    const uris = [...stale];
    stale.clear();
    for (const uri of uris) {
      try {
        await connection.sendDiagnostics({ uri, diagnostics: await check(uri) });
      } catch (error) {
        connection.console.error(`Checking ${uri} failed: ${String(error)}`);
      }
    }
  }

  connection.languages.diagnostics.on(async ({ textDocument }) => ({
    kind: lsp.DocumentDiagnosticReportKind.Full,
    items: await check(textDocument.uri),
  }));

  return (uri) => {
    if (client.pullsDiagnostics) return;
    // Queued edits are applied first, so the stale ones are never analysed.
    if (stale.size === 0) setTimeout(() => void push(), 1);
    stale.add(uri);
  };
}

export function listFindings(
  { analysis, path, disabled, configured }: DocumentView,
  client: Client,
): Finding[] {
  const hasQuickFix = client.isOwn;
  return [
    ...configurationFindings(configured, path, disabled),
    ...listVisibleFindings(analysis, path, disabled).map((finding) => ({
      ...finding,
      message: adviseForEditor(finding.message, { hasQuickFix }),
    })),
  ];
}
