import { EventEmitter, Hover, Uri, workspace } from 'vscode';
import type {
  Diagnostic,
  Disposable,
  MarkdownString,
  Position,
  TextDocument,
  WorkspaceEdit,
} from 'vscode';
import { CloseAction, LanguageClient, State, TransportKind } from 'vscode-languageclient/node';
import type { CloseHandlerResult, ErrorHandler } from 'vscode-languageclient/node';
import { isLanguage, LANGUAGE_IDS } from '#common/languages';
import { PLAN_REQUEST, PLANS_CHANGED, type Plan, type Planning } from '#common/plan';
import {
  TEXT_PLAN_REQUEST,
  VARIABLES_CHANGED,
  VARIABLES_REQUEST,
  type PlanRequest,
} from '#common/plan/request';
import type { GivenVariables } from '#common/plan/request';
import { showError } from './messages';

/** The language server's process. It starts with the first profile. */
export class LanguageServer {
  readonly #client: LanguageClient;
  readonly #plansChanged = new EventEmitter<void>();
  readonly onPlansChanged = this.#plansChanged.event;
  /** Goes above what the server says. A provider of its own could end up below, out of sight. */
  provideHoverHeader: (document: TextDocument, position: Position) => MarkdownString | undefined =
    () => undefined;
  readonly #linesWithFigures = new WeakMap<TextDocument, readonly number[]>();
  #started: Promise<void> | undefined;
  #errorHandler: ErrorHandler;
  #hasGivenUp = false;

  constructor(module: string) {
    this.#client = new LanguageClient(
      'benchlens',
      'BenchLens',
      { module, transport: TransportKind.stdio },
      {
        documentSelector: LANGUAGE_IDS.map((language) => ({ language })),
        initializationOptions: () => ({
          ...workspace.getConfiguration('benchlens'),
          isOwnClient: true,
          keepsVariables: true,
        }),
        synchronize: { configurationSection: 'benchlens' },
        diagnosticPullOptions: { onChange: true, onSave: true },
        errorHandler: {
          error: (...args) => this.#errorHandler.error(...args),
          closed: () => this.#closed(),
        },
        middleware: {
          provideHover: async (document, position, token, next) => {
            const own = await next(document, position, token);
            const header = this.provideHoverHeader(document, position);
            return header ? new Hover([header, ...(own?.contents ?? [])], own?.range) : own;
          },
          provideRenameEdits: async (document, position, name, token, next) => {
            const edit = await next(document, position, name, token);
            if (edit) requireSavedDocuments(edit);
            return edit;
          },
          provideDiagnostics: async (document, previous, token, next) => {
            const report = await next(document, previous, token);
            if (report && 'items' in report) report.items.forEach(linkToManual);
            return report;
          },
          provideInlayHints: async (document, range, token, next) => {
            const hints = await next(document, range, token);
            const lines = this.#linesWithFigures.get(document) ?? [];
            return hints?.filter(
              ({ position: { line, character } }) =>
                !lines.includes(line) || character < document.lineAt(line).text.trimEnd().length,
            );
          },
        },
      },
    );
    this.#client.onNotification(PLANS_CHANGED, () => this.#plansChanged.fire());
    this.#errorHandler = this.#client.createDefaultErrorHandler();
    // Requests to a server that crashed were not answered, so plans are asked for again.
    this.#client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) this.#plansChanged.fire();
    });
  }

  /** The server asks for the values of each profile that it reads, also after a restart. */
  provideVariables(load: (uri: string) => Promise<GivenVariables>): Disposable {
    return this.#client.onRequest(VARIABLES_REQUEST, ({ uri }: { uri: string }) =>
      load(Uri.parse(uri).toString()),
    );
  }

  async announceVariables(): Promise<void> {
    // A server that is not running, or that stops now, asks anew when it starts.
    if (!this.#client.isRunning()) return;
    await this.#client.sendNotification(VARIABLES_CHANGED).catch(() => undefined);
  }

  async plan(
    document: TextDocument,
    overrides?: PlanRequest['overrides'],
  ): Promise<Planning | null> {
    const uri = this.#client.code2ProtocolConverter.asUri(document.uri);
    return this.#request<Planning | null>(PLAN_REQUEST, { uri, overrides });
  }

  async planOfText(text: string): Promise<Plan | undefined> {
    return (await this.#request<Plan | null>(TEXT_PLAN_REQUEST, { text })) ?? undefined;
  }

  /** A hint at the end of a line would take the hover from the figures behind it. */
  hideHintsAtLineEnds(document: TextDocument, lines: readonly number[]): void {
    if (String(this.#linesWithFigures.get(document) ?? []) === String(lines)) return;
    this.#linesWithFigures.set(document, lines);
    const hints = this.#client.getFeature('textDocument/inlayHint').getProvider(document);
    hints?.onDidChangeInlayHints.fire();
  }

  /** After repeated crashes, the server is restarted only when the user asks for something. */
  restartIfStopped(): void {
    if (!this.#hasGivenUp) return;
    this.#hasGivenUp = false;
    this.#errorHandler = this.#client.createDefaultErrorHandler();
    this.#started = undefined;
    this.#plansChanged.fire();
  }

  async stop(): Promise<void> {
    if (this.#client.isRunning()) await this.#client.stop();
  }

  async #request<Answer>(method: string, params: object): Promise<Answer> {
    try {
      await (this.#started ??= this.#client.start());
      return await this.#client.sendRequest<Answer>(method, params);
    } catch (error) {
      if (this.#client.isRunning()) throw error;
      // The client's own restart takes the place of a start that failed.
      if (!this.#hasGivenUp) this.#started = undefined;
      throw new Error('The language server stopped before it answered. Try again.', {
        cause: error,
      });
    }
  }

  async #closed(): Promise<CloseHandlerResult> {
    const { action } = await this.#errorHandler.closed();
    if (action === CloseAction.DoNotRestart) {
      this.#hasGivenUp = true;
      showError(
        'The BenchLens language server keeps stopping, so profiles are not checked. Runs in progress are not affected.',
        {
          Restart: () => this.restartIfStopped(),
          'Show Output': () => this.#client.outputChannel.show(),
        },
      );
    }
    return { action, handled: true };
  }
}

/** The server reads a document of another language from the disk, so its edits fit only that text. */
function requireSavedDocuments(edit: WorkspaceEdit): void {
  const unseen = workspace.textDocuments.find(
    ({ uri, isDirty, languageId }) => isDirty && !isLanguage(languageId) && edit.has(uri),
  );
  if (!unseen) return;
  const name = workspace.asRelativePath(unseen.uri);
  throw new Error(`${name} has unsaved changes. Save it, then rename again.`);
}

/** The manual comes with the extension, and this command shows it at the finding's entry. */
function linkToManual(diagnostic: Diagnostic): void {
  if (typeof diagnostic.code !== 'object') return;
  const { value } = diagnostic.code;
  const query = JSON.stringify([value]);
  const target = Uri.from({ scheme: 'command', path: 'benchlens.explainFinding', query });
  diagnostic.code = { value, target };
}
