import { EventEmitter, Hover, Uri, workspace } from 'vscode';
import type { Diagnostic, MarkdownString, Position, TextDocument } from 'vscode';
import { LanguageClient, TransportKind } from 'vscode-languageclient/node';
import { PLAN_REQUEST, PLANS_CHANGED } from '../../../server/src/plan';
import type { Plan, Planning, PlanRequest } from '../../../server/src/plan';
import { TEXT_PLAN_REQUEST } from '../../../server/src/plan/request';
import { LANGUAGES } from './recognition';

/** The language server's process. It starts with the first profile. */
export class LanguageServer {
  readonly #client: LanguageClient;
  readonly #plansChanged = new EventEmitter<void>();
  readonly onPlansChanged = this.#plansChanged.event;
  /** Goes above what the server says. A provider of its own could end up below, out of sight. */
  leadOfHover: (document: TextDocument, position: Position) => MarkdownString | undefined = () =>
    undefined;
  #started: Promise<void> | undefined;

  constructor(module: string) {
    this.#client = new LanguageClient(
      'benchlens',
      'BenchLens',
      { module, transport: TransportKind.stdio },
      {
        documentSelector: LANGUAGES.map((language) => ({ language })),
        initializationOptions: () => ({
          ...workspace.getConfiguration('benchlens'),
          isOwnClient: true,
        }),
        synchronize: { configurationSection: 'benchlens' },
        diagnosticPullOptions: { onChange: true, onSave: true },
        middleware: {
          provideHover: async (document, position, token, next) => {
            const own = await next(document, position, token);
            const lead = this.leadOfHover(document, position);
            return lead ? new Hover([lead, ...(own?.contents ?? [])], own?.range) : own;
          },
          provideDiagnostics: async (document, previous, token, next) => {
            const report = await next(document, previous, token);
            if (report && 'items' in report) report.items.forEach(linkToManual);
            return report;
          },
        },
      },
    );
    this.#client.onNotification(PLANS_CHANGED, () => this.#plansChanged.fire());
  }

  async plan(
    document: TextDocument,
    variables: PlanRequest['variables'],
  ): Promise<Planning | null> {
    await (this.#started ??= this.#client.start());
    const uri = this.#client.code2ProtocolConverter.asUri(document.uri);
    return this.#client.sendRequest<Planning | null>(PLAN_REQUEST, { uri, variables });
  }

  async planOfText(text: string): Promise<Plan | undefined> {
    await (this.#started ??= this.#client.start());
    return (await this.#client.sendRequest<Plan | null>(TEXT_PLAN_REQUEST, { text })) ?? undefined;
  }

  async stop(): Promise<void> {
    if (this.#client.isRunning()) await this.#client.stop();
  }
}

/** The manual comes with the extension, and this command shows it at the finding's entry. */
function linkToManual(diagnostic: Diagnostic): void {
  if (typeof diagnostic.code !== 'object') return;
  const { value } = diagnostic.code;
  const query = JSON.stringify([value]);
  const target = Uri.from({ scheme: 'command', path: 'benchlens.explainFinding', query });
  diagnostic.code = { value, target };
}
