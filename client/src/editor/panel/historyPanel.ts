import { Uri, type ExtensionContext, type WebviewPanel } from 'vscode';
import * as z from 'zod/mini';
import { explainError } from '#common/errors';
import { shortened } from '#common/words';
import { adapterFor } from '#languages';
import { buildHistoryView } from '#report/model/history';
import type { FromHistoryPage, ToPage } from '#report/model/messages';
import { findResumeChain } from '#results/compare/sides';
import { buildHistory } from '#results/history';
import type { StoredRecord } from '#results/store';
import { escapeLabel, showError } from '../messages';
import { requireDiskPath } from '../paths';
import type { OpenProfile } from '../profiles';
import type { Services } from '../services';
import { describeDeleted } from './subject';
import { createPagePanel, loadPage } from './webview';

const SUBJECT = z.object({
  /** Of the profile. */
  path: z.string(),
  name: z.string(),
  /** Absent for the whole profile. */
  rd: z.optional(z.string()),
  /** Of the planned points, which other profiles may have measured too. */
  fingerprints: z.array(z.string()),
  poolsHosts: z.boolean(),
  /** The results that have been shown, to tell when one is deleted. */
  ids: z.array(z.string()),
});

const SAVED = z.object({ generation: z.number(), subject: SUBJECT });

type Subject = z.infer<typeof SUBJECT>;

/** The one History page of a window. It gains each new result. */
export class HistoryPanel {
  readonly #assets: Uri;
  readonly #services: Pick<Services, 'records' | 'panel'>;
  #panel: WebviewPanel | undefined;
  #subject: Subject | undefined;
  #generation = 0;

  constructor(context: ExtensionContext, services: Pick<Services, 'records' | 'panel'>) {
    this.#assets = Uri.joinPath(context.extensionUri, 'dist');
    this.#services = services;
    context.subscriptions.push(services.records.onDidChange(() => this.#update()));
  }

  show({ document, plan }: OpenProfile, rd?: string): void {
    const path = requireDiskPath(document.uri);
    const name =
      rd === undefined
        ? this.#services.records.storeFor(path).profileName(path)
        : adapterFor(plan ?? {}).definitionTitle(rd);
    const planned = plan?.runs.filter(({ definition }) => definition === (rd ?? definition));
    const fingerprints = planned?.map(({ fingerprint }) => fingerprint) ?? [];
    const earlier = this.#subject?.path === path ? this.#subject : undefined;
    if (!earlier || earlier.rd !== rd) this.#generation++;
    const poolsHosts = earlier?.poolsHosts ?? false;
    this.#subject = { path, name, rd, fingerprints, poolsHosts, ids: [] };
    if (this.#panel) this.#panel.reveal();
    else this.#adopt(createPagePanel('benchlens.history', 'History', this.#assets));
    this.#update();
  }

  /** Takes over a panel that was open before the window was reloaded. */
  async restore(panel: WebviewPanel, state: unknown): Promise<void> {
    const saved = SAVED.safeParse(state).data;
    if (!saved || this.#panel) return void panel.dispose();
    this.#subject = saved.subject;
    this.#generation = saved.generation;
    this.#adopt(panel);
    // Until the store has been read, the history would seem to be empty.
    this.#services.records.storeFor(saved.subject.path);
    await this.#services.records.refresh();
    if (this.#panel === panel) loadPage(panel, this.#assets);
  }

  #adopt(panel: WebviewPanel): void {
    this.#panel = panel;
    panel.webview.onDidReceiveMessage((message: FromHistoryPage) => {
      if (message.type === 'openRun') return this.#openRun(message.id);
      if (message.type === 'pool' && this.#subject) this.#subject.poolsHosts = message.poolsHosts;
      this.#update();
    });
    panel.onDidChangeViewState(() => this.#update());
    panel.onDidDispose(() => (this.#panel = undefined));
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
      const { path, name, poolsHosts } = subject;
      const store = this.#services.records.storeFor(path);
      const all = this.#services.records.listInSameStore(path);
      const history = buildHistory(
        keepOwnPoints(all, subject, store.profileName(path)),
        poolsHosts,
      );
      const view = buildHistoryView(name, history, poolsHosts);
      const ids = view.series.flatMap(({ runs }) => runs.map(({ id }) => id));
      subject.ids = [...new Set([...subject.ids, ...ids])];
      panel.title = escapeLabel(`History: ${shortened(name, 32)}`);
      void panel.webview.postMessage({
        type: 'history',
        generation: this.#generation,
        subject,
        view,
        notice: describeDeleted(store, subject.ids),
      } satisfies ToPage);
    } catch (error) {
      showError(explainError(error));
    }
  }
}

function keepOwnPoints(
  records: readonly StoredRecord[],
  { rd, fingerprints }: Subject,
  profile: string,
): StoredRecord[] {
  const planned = new Set(fingerprints);
  return records.map((record) => ({
    ...record,
    points: record.points.filter(
      (point) =>
        planned.has(point.fingerprint) ||
        (record.profile === profile && point.rd === (rd ?? point.rd)),
    ),
  }));
}
