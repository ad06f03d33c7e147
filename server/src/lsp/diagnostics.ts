import {
  DocumentDiagnosticReportKind,
  type Connection,
  type Diagnostic,
} from 'vscode-languageserver';
import type { Finding } from '#common/finding';
import { configurationFindings } from '#common/configuration';
import { listVisibleFindings } from '../languages/shared/suppression';
import type { Client } from './client';
import { toDiagnostic } from './convert';
import type { DocumentView, Workspace } from './workspace';

/** Answers a client that pulls diagnostics, and pushes them to one that does not. */
export class Diagnostics {
  readonly #connection: Connection;
  readonly #workspace: Workspace;
  readonly #client: Client;
  readonly #stale = new Set<string>();

  constructor(connection: Connection, workspace: Workspace, client: Client) {
    this.#connection = connection;
    this.#workspace = workspace;
    this.#client = client;
    connection.languages.diagnostics.on(async ({ textDocument }) => ({
      kind: DocumentDiagnosticReportKind.Full,
      items: await this.#check(textDocument.uri),
    }));
  }

  changed(uri: string): void {
    if (this.#client.pullsDiagnostics) return;
    // Queued edits are applied first, so the stale ones are never analysed.
    if (this.#stale.size === 0) setTimeout(() => void this.#push(), 1);
    this.#stale.add(uri);
  }

  async #push(): Promise<void> {
    const uris = [...this.#stale];
    this.#stale.clear();
    for (const uri of uris) {
      try {
        await this.#connection.sendDiagnostics({ uri, diagnostics: await this.#check(uri) });
      } catch (error) {
        this.#connection.console.error(`Checking ${uri} failed: ${String(error)}`);
      }
    }
  }

  async #check(uri: string): Promise<Diagnostic[]> {
    const view = await this.#workspace.view(uri);
    return view
      ? listFindings(view).map((finding) => toDiagnostic(finding, this.#workspace.paths))
      : [];
  }
}

export function listFindings({ analysis, path, disabled, configured }: DocumentView): Finding[] {
  return [
    ...configurationFindings(configured, path, disabled),
    ...listVisibleFindings(analysis, path, disabled),
  ];
}
