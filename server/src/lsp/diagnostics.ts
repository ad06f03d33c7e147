import {
  DocumentDiagnosticReportKind,
  type ClientCapabilities,
  type Connection,
  type Diagnostic,
} from 'vscode-languageserver';
import type { Finding } from '../common/finding';
import { spanInLine } from '../common/span';
import type { Configured } from '../files/configuration';
import { findingsIn } from '../vdbench';
import { toDiagnostic } from './convert';
import type { View, Workspace } from './workspace';

/** Answers a client that pulls diagnostics, and pushes them to one that does not. */
export class Diagnostics {
  readonly #connection: Connection;
  readonly #workspace: Workspace;
  readonly #stale = new Set<string>();
  #capabilities: ClientCapabilities = {};

  constructor(connection: Connection, workspace: Workspace) {
    this.#connection = connection;
    this.#workspace = workspace;
    connection.languages.diagnostics.on(async ({ textDocument }) => ({
      kind: DocumentDiagnosticReportKind.Full,
      items: await this.#of(textDocument.uri),
    }));
  }

  serve(capabilities: ClientCapabilities): void {
    this.#capabilities = capabilities;
  }

  changed(uri: string): void {
    if (this.#capabilities.textDocument?.diagnostic) return;
    // Edits that are already waiting get in first, and the stale ones are never analysed.
    if (this.#stale.size === 0) setTimeout(() => void this.#push(), 1);
    this.#stale.add(uri);
  }

  allChanged(): void {
    for (const { uri } of this.#workspace.profiles()) this.changed(uri);
    const { textDocument, workspace } = this.#capabilities;
    if (textDocument?.diagnostic && workspace?.diagnostics?.refreshSupport) {
      this.#connection.languages.diagnostics.refresh().catch(() => undefined);
    }
  }

  async #push(): Promise<void> {
    const uris = [...this.#stale];
    this.#stale.clear();
    for (const uri of uris) {
      try {
        await this.#connection.sendDiagnostics({ uri, diagnostics: await this.#of(uri) });
      } catch (error) {
        this.#connection.console.error(`Checking ${uri} failed: ${String(error)}`);
      }
    }
  }

  async #of(uri: string): Promise<Diagnostic[]> {
    const view = await this.#workspace.view(uri);
    return view
      ? findingsOf(view).map((finding) => toDiagnostic(finding, this.#workspace.paths))
      : [];
  }
}

export function findingsOf({ analysis, path, disabled, configured }: View): Finding[] {
  return [...configurationFindings(configured, path), ...findingsIn(analysis, path, disabled)];
}

/** A damaged `benchlens.json` shows at the top of each profile that it applies to. */
export function configurationFindings({ problem }: Configured, path: string): Finding[] {
  if (problem === undefined) return [];
  const span = spanInLine(path, 1, 1, 1);
  return [{ code: 'bad-configuration', severity: 'error', message: problem, span, fixes: [] }];
}
