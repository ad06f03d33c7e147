import { basename, join } from 'node:path';
import { Uri, window, commands, env } from 'vscode';
import type { ExtensionContext, ViewColumn, WebviewPanel } from 'vscode';
import { explainError } from '#common/errors';
import { listed, shortened } from '#common/words';
import { MASKING_LIMITS, writeReport, type ReportRequest } from '#report/export';
import { buildReport, type ReportModel } from '#report/model';
import { readReportInput } from '#report/model/input';
import type { FromPage, ToPage } from '#report/model/messages';
import type { Side } from '#results/compare/comparison';
import type { Store } from '#results/store';
import { escapeLabel, showError, escapeMessage } from '../messages';
import type { Services } from '../services';
import { goToRd } from './goTo';
import { buildLiveView, resolveSides, recordsVersion, findRerun } from './subject';
import { describeDeleted, parseSavedSubject, toSavedSubject, type PanelSubject } from './subject';
import { createPagePanel, loadPage } from './webview';

/** A run can report many times in a second, and a chart need not follow each. */
const THROTTLE_MS = 200;

type PanelServices = Pick<Services, 'records' | 'runs' | 'profiles'>;

interface ShownSubject {
  readonly subject: PanelSubject;
  /** The page starts afresh when this changes. */
  readonly generation: number;
  readonly since: string;
  /** Of the profile that the newest of its records ran. */
  path?: string | undefined;
  /** What the page was last sent, and the state of the records at that time. */
  model?: ReportModel;
  state?: string;
  latencyLimitMs?: number | undefined;
}

const MASKING_CHOICES = [
  {
    label: 'Keep host names',
    detail: 'The report shows the real host names, addresses and serial numbers.',
    masksHosts: false,
  },
  {
    label: 'Mask host names',
    detail: 'Host names, addresses and serial numbers become host-1, serial-1 and so on.',
    masksHosts: true,
  },
];

/** The one panel of a window. It shows whatever was last asked for, and keeps that up to date. */
export class Panel {
  readonly #assets: Uri;
  readonly #services: PanelServices;
  #panel: WebviewPanel | undefined;
  #shown: ShownSubject | undefined;
  #isReady = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(context: ExtensionContext, services: PanelServices) {
    this.#assets = Uri.joinPath(context.extensionUri, 'dist');
    this.#services = services;
    const later = (): void => {
      if (this.#panel) this.#timer ??= setTimeout(() => this.#update(), THROTTLE_MS);
    };
    context.subscriptions.push(
      this,
      services.records.onDidChange(() => {
        // Any record may have gained or lost a label that is shown.
        delete this.#shown?.state;
        later();
      }),
      services.runs.onDidChange(later),
    );
  }

  /** A new panel opens in `column`, or else beside the active editor. */
  show(subject: PanelSubject, column?: ViewColumn): void {
    if (!this.#shown || subjectKey(this.#shown.subject) !== subjectKey(subject))
      this.#setSubject(subject);
    if (this.#panel) this.#panel.reveal();
    else this.#adopt(createPagePanel('benchlens.results', 'Results', this.#assets, column));
    this.#update();
  }

  /** Without a subject, it is what the panel shows. */
  async saveReport(subject = this.#shown?.subject): Promise<void> {
    if (!subject)
      throw new Error('There is nothing to save yet. Open the charts of a result first.');
    const shown = this.#shown;
    const isShown = shown && subjectKey(shown.subject) === subjectKey(subject);
    await askAndSave(subject.store, resolveSides(subject, this.#services.runs), {
      assets: this.#assets.fsPath,
      latencyLimitMs: isShown ? shown.latencyLimitMs : undefined,
    });
  }

  /** Takes over a panel that was open before the window was reloaded. */
  restore(panel: WebviewPanel, state: unknown): void {
    const saved = parseSavedSubject(state);
    if (!saved || this.#panel) return void panel.dispose();
    this.#shown = { ...saved, since: new Date().toISOString() };
    this.#adopt(panel);
    loadPage(panel, this.#assets);
  }

  /** The panel stays open, so that VS Code restores it with the window. */
  dispose(): void {
    clearTimeout(this.#timer);
  }

  #setSubject(subject: PanelSubject, latencyLimitMs?: number): void {
    const generation = (this.#shown?.generation ?? 0) + 1;
    this.#shown = { subject, generation, since: new Date().toISOString(), latencyLimitMs };
  }

  #adopt(panel: WebviewPanel): void {
    this.#panel = panel;
    panel.webview.onDidReceiveMessage((message: FromPage) =>
      this.#handleMessage(message).catch((error: unknown) => showError(explainError(error))),
    );
    panel.onDidChangeViewState(() => this.#update());
    panel.onDidDispose(() => {
      this.#panel = undefined;
      this.#shown = undefined;
      this.#isReady = false;
    });
  }

  async #handleMessage(message: FromPage): Promise<void> {
    const shown = this.#shown;
    if (!shown) return;
    switch (message.type) {
      case 'ready':
        // A panel that is moved to another window loads its page again.
        this.#isReady = true;
        delete shown.state;
        return this.#update();
      case 'limit':
        shown.latencyLimitMs = message.ms;
        return;
      case 'swap': {
        // The generation stays, and with it the selected point.
        const subject = { ...shown.subject, sides: shown.subject.sides.toReversed() };
        this.#shown = { ...shown, subject };
        delete this.#shown.state;
        return this.#update();
      }
      case 'save':
        return this.saveReport();
      case 'open': {
        const entry = shown.model?.entries.find(({ key }) => key === message.point);
        const place = { store: shown.subject.store, besides: this.#panel?.viewColumn };
        return entry && goToRd(entry.primary, this.#services.profiles, place);
      }
    }
  }

  #update(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const { runs } = this.#services;
    const rerun = this.#shown && findRerun(this.#shown.subject, runs, this.#shown);
    if (rerun) this.#setSubject(rerun, this.#shown?.latencyLimitMs);
    const [panel, shown] = [this.#panel, this.#shown];
    if (!panel?.visible || !shown || !this.#isReady) return;
    const send = (message: ToPage): void => void panel.webview.postMessage(message);
    const { subject, generation, latencyLimitMs } = shown;
    const state = recordsVersion(subject, runs);
    if (state !== shown.state) {
      shown.state = state;
      const saved = { generation, subject: toSavedSubject(subject) };
      try {
        const input = readReportInput(subject.store, resolveSides(subject, runs));
        const newest = input.sides[0]?.records[0];
        shown.path = newest && subject.store.profilePath(newest);
        shown.model = buildReport(input, { rd: subject.rd });
        panel.title = escapeLabel(`Results: ${shortened(shown.model.view.title, 32)}`);
        const ids = subject.sides.flatMap((side) => side.ids);
        const notice = describeDeleted(subject.store, ids);
        send({ type: 'view', ...saved, notice, view: { ...shown.model.view, latencyLimitMs } });
      } catch (error) {
        send({ type: 'error', ...saved, message: explainError(error) });
      }
    }
    send({ type: 'live', live: buildLiveView(subject, runs) });
  }
}

function subjectKey({ store, sides, rd, sweep }: PanelSubject): string {
  return JSON.stringify([store.root, sides, rd, sweep]);
}

async function askAndSave(
  store: Store,
  sides: readonly Side[],
  request: Pick<ReportRequest, 'assets' | 'latencyLimitMs'>,
): Promise<void> {
  const choice = await window.showQuickPick(MASKING_CHOICES, { title: 'Save Report' });
  if (!choice) return;
  // The default name holds no label or host, since the report may be masked.
  const name = `report-${new Date().toISOString().slice(0, 10)}.html`;
  const uri = await window.showSaveDialog({
    title: 'Save Report',
    defaultUri: Uri.file(join(store.root, name)),
    filters: {
      'HTML page, with a CSV file beside it': ['html'],
      'CSV file': ['csv'],
      Markdown: ['md'],
      'JUnit XML': ['xml'],
    },
  });
  if (!uri) return;
  if (uri.scheme !== 'file') {
    throw new Error(
      'A report can only be saved on the machine that has the results. Save it there, and then download it.',
    );
  }
  const { masksHosts } = choice;
  const { files, note } = await writeReport(store, sides, {
    ...request,
    masksHosts,
    out: uri.fsPath,
    // The dialog has asked about this file, and not about the CSV file beside it.
    mayReplace: true,
  });
  const sentences = [
    `Saved ${listed(files.map((file) => basename(file)))}.`,
    note,
    masksHosts && MASKING_LIMITS,
  ].filter(Boolean);
  // A browser cannot open a file of a remote machine.
  const action = env.remoteName ? 'Reveal' : 'Open';
  void window.showInformationMessage(escapeMessage(sentences.join(' ')), action).then((chosen) => {
    if (chosen === 'Open') return env.openExternal(uri);
    return chosen && commands.executeCommand('revealInExplorer', uri);
  });
}
