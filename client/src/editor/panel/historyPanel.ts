import { Uri, type ExtensionContext, type WebviewPanel } from 'vscode';
import { explainError } from '#common/errors';
import { shortened } from '#common/words';
import { buildHistoryView } from '#report/model/history';
import type { FromHistoryPage, ToHistoryPage } from '#report/model/historyView';
import { findResumeChain } from '#results/compare/sides';
import { buildHistory } from '#results/history';
import type { StoredRecord } from '#results/store';
import { escapeLabel, showError } from '../messages';
import type { Services } from '../services';
import { createPagePanel } from './panel';

export interface HistorySubject {
  /** Of the profile. */
  readonly path: string;
  readonly name: string;
  /** The rd that a run's charts begin with. */
  readonly rd: string | undefined;
  /** Gives a record with only the points that belong to this history. */
  readonly narrow: (record: StoredRecord) => StoredRecord;
}

/** The one History page of a window. It gains each new result. */
export class HistoryPanel {
  readonly #assets: Uri;
  readonly #services: Pick<Services, 'records' | 'panel'>;
  #panel: WebviewPanel | undefined;
  #subject: HistorySubject | undefined;
  #poolsHosts = false;

  constructor(context: ExtensionContext, services: Pick<Services, 'records' | 'panel'>) {
    this.#assets = Uri.joinPath(context.extensionUri, 'dist');
    this.#services = services;
    context.subscriptions.push(
      this,
      services.records.onDidChange(() => this.#update()),
    );
  }

  show(subject: HistorySubject): void {
    if (subject.path !== this.#subject?.path) this.#poolsHosts = false;
    this.#subject = subject;
    if (this.#panel) this.#panel.reveal();
    else this.#panel = this.#createPanel();
    this.#update();
  }

  dispose(): void {
    this.#panel?.dispose();
  }

  #createPanel(): WebviewPanel {
    const panel = createPagePanel('benchlens.history', 'History', this.#assets);
    panel.webview.onDidReceiveMessage((message: FromHistoryPage) => {
      if (message.type === 'openRun') return this.#openRun(message.id);
      if (message.type === 'pool') this.#poolsHosts = message.poolsHosts;
      this.#update();
    });
    panel.onDidChangeViewState(() => this.#update());
    panel.onDidDispose(() => (this.#panel = undefined));
    return panel;
  }

  #openRun(id: string): void {
    if (!this.#subject) return;
    const { records, panel } = this.#services;
    const { path, rd } = this.#subject;
    const chain = findResumeChain({ id }, records.listInSameStore(path));
    const sides = [{ ids: chain.map((record) => record.id) }];
    panel.show({ store: records.storeFor(path), sides, rd }, this.#panel?.viewColumn);
  }

  #update(): void {
    const [panel, subject] = [this.#panel, this.#subject];
    if (!panel?.visible || !subject) return;
    try {
      const records = this.#services.records.listInSameStore(subject.path).map(subject.narrow);
      const history = buildHistory(records, this.#poolsHosts);
      const view = buildHistoryView(subject.name, history, this.#poolsHosts);
      panel.title = escapeLabel(`History: ${shortened(subject.name, 32)}`);
      void panel.webview.postMessage({ type: 'history', view } satisfies ToHistoryPage);
    } catch (error) {
      showError(explainError(error));
    }
  }
}
