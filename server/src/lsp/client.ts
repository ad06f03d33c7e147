import * as lsp from 'vscode-languageserver';
import { URI } from 'vscode-uri';
import { PLANS_CHANGED, VARIABLES_REQUEST, type GivenVariables } from '#common/plan/request';

/** The editor at the other end: what it can do, and how to make it ask again. */
export class Client {
  readonly #connection: lsp.Connection;
  #params: lsp.InitializeParams = { capabilities: {}, processId: null, rootUri: null };

  constructor(connection: lsp.Connection) {
    this.#connection = connection;
  }

  initialize(params: lsp.InitializeParams): void {
    this.#params = params;
  }

  /** It is BenchLens's extension for VS Code. */
  get isOwn(): boolean {
    return asRecord(this.#params.initializationOptions)['isOwnClient'] === true;
  }

  get pullsDiagnostics(): boolean {
    return this.#params.capabilities.textDocument?.diagnostic !== undefined;
  }

  get refreshesDiagnostics(): boolean {
    const { workspace } = this.#params.capabilities;
    return this.pullsDiagnostics && workspace?.diagnostics?.refreshSupport === true;
  }

  get answersForSettings(): boolean {
    return this.#params.capabilities.workspace?.configuration === true;
  }

  get expandsSnippets(): boolean {
    const { completion } = this.#params.capabilities.textDocument ?? {};
    return completion?.completionItem?.snippetSupport === true;
  }

  get resolvesEdits(): boolean {
    const support = this.#params.capabilities.textDocument?.codeAction?.resolveSupport;
    return support?.properties.includes('edit') ?? false;
  }

  /** The editor stores what the user types. A copy here could outlast a change, or be lost. */
  async askForVariables(uri: string): Promise<GivenVariables> {
    const { keepsVariables } = asRecord(this.#params.initializationOptions);
    // Where the editor fails to answer, each variable is reported as having no value.
    const answer =
      keepsVariables === true
        ? await this.#connection.sendRequest(VARIABLES_REQUEST, { uri }).catch(() => undefined)
        : undefined;
    return parseGivenVariables(answer);
  }

  /** The workspace's folders on a disk. They are asked for each time, since they can change. */
  async askForFolders(): Promise<string[]> {
    const { capabilities, workspaceFolders, rootUri } = this.#params;
    const current = capabilities.workspace?.workspaceFolders
      ? await this.#connection.workspace.getWorkspaceFolders()
      : undefined;
    const folders = current ?? workspaceFolders ?? (rootUri ? [{ uri: rootUri }] : []);
    const uris = folders.map(({ uri }) => URI.parse(uri));
    return uris.filter(({ scheme }) => scheme === 'file').map(({ fsPath }) => fsPath);
  }

  warn(message: string): void {
    const params = { type: lsp.MessageType.Warning, message };
    this.#connection
      .sendNotification(lsp.ShowMessageNotification.method, params)
      .catch(() => undefined);
  }

  /** Tells the editor to ask again about documents that were not edited. */
  refresh(): void {
    const { workspace = {} } = this.#params.capabilities;
    const { languages } = this.#connection;
    const sent: Promise<void>[] = [];
    if (this.refreshesDiagnostics) sent.push(languages.diagnostics.refresh());
    if (workspace.inlayHint?.refreshSupport) sent.push(languages.inlayHint.refresh());
    if (workspace.semanticTokens?.refreshSupport) sent.push(languages.semanticTokens.refresh());
    if (this.isOwn) sent.push(this.#connection.sendNotification(PLANS_CHANGED));
    // A client that is going away may refuse any of these, which harms nothing.
    void Promise.allSettled(sent);
  }
}

export function throwIfCancelled(token: lsp.CancellationToken): void {
  if (!token.isCancellationRequested) return;
  throw new lsp.ResponseError(lsp.LSPErrorCodes.RequestCancelled, 'Cancelled.');
}

/** What a client sends is unchecked, and anything of the wrong shape counts as not given. */
export function asRecord(value: unknown): Readonly<Record<string, unknown>> {
  return typeof value === 'object' ? { ...value } : {};
}

export function asStrings(value: unknown): string[] {
  return Array.isArray(value) ? value.map(String) : [];
}

function parseGivenVariables(answer: unknown): GivenVariables {
  const { variables, secretVariables } = asRecord(answer);
  // An empty value leaves the variable to the target's shell.
  const valid = Object.entries(asRecord(variables)).flatMap(([name, value]) =>
    name && value && typeof value === 'string' ? [[name, value] as const] : [],
  );
  return { variables: Object.fromEntries(valid), secretVariables: asStrings(secretVariables) };
}
