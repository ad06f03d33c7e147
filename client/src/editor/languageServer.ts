import { EventEmitter, Uri, workspace, type Diagnostic, type TextDocument } from 'vscode';
import { LanguageClient, TransportKind } from 'vscode-languageclient/node';
import { PLAN_REQUEST, PLANS_CHANGED } from '../../../server/src/plan';
import type { Planning, PlanRequest } from '../../../server/src/plan';
import { LANGUAGE } from './recognition';

/** The language server's process. It starts with the first profile. */
export class LanguageServer {
  readonly #client: LanguageClient;
  readonly #plansChanged = new EventEmitter<void>();
  readonly onPlansChanged = this.#plansChanged.event;
  #started: Promise<void> | undefined;

  constructor(module: string) {
    this.#client = new LanguageClient(
      'benchlens',
      'BenchLens',
      { module, transport: TransportKind.stdio },
      {
        documentSelector: [{ language: LANGUAGE }],
        initializationOptions: () => ({
          ...workspace.getConfiguration('benchlens'),
          isOwnClient: true,
        }),
        synchronize: { configurationSection: 'benchlens' },
        diagnosticPullOptions: { onChange: true, onSave: true },
        middleware: {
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
