import { Disposable, Uri, ViewColumn, window } from 'vscode';
import type { ExtensionContext, WebviewPanel } from 'vscode';
import { explanationOf } from '#common/errors';
import { shortened } from '#common/words';
import { viewOf, type Viewed } from '#report/model';
import { materialOf } from '#report/model/material';
import type { FromPage, ToPage } from '#report/model/view';
import { asLabel, complain } from '../messages';
import type { Parts } from '../parts';
import { frameHtml } from './frame';
import { goToRd } from './goTo';
import { saveReport } from './saving';
import { liveOf, sidesOf, stateOf, successorOf, type Subject } from './subject';

export type { Subject };

/** A run can report many times in a second, and a chart need not follow each. */
const PAUSE_MS = 200;

interface Shown {
  readonly subject: Subject;
  /** The page starts afresh when this changes. */
  readonly showing: number;
  readonly since: string;
  /** Of the profile that the newest of its records ran. */
  path?: string | undefined;
  /** What the page was last sent, and the state of the records at that time. */
  viewed?: Viewed;
  state?: string;
  latencyLimitMs?: number | undefined;
}

/** The one panel of a window. It shows whatever was last asked for, and keeps that up to date. */
export class Panel implements Disposable {
  readonly #assets: Uri;
  readonly #parts: Pick<Parts, 'runs' | 'profiles'>;
  readonly #listeners: Disposable;
  #panel: WebviewPanel | undefined;
  #shown: Shown | undefined;
  #isReady = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(context: ExtensionContext, parts: Pick<Parts, 'records' | 'runs' | 'profiles'>) {
    this.#assets = Uri.joinPath(context.extensionUri, 'dist');
    this.#parts = parts;
    const later = (): void => {
      if (this.#panel) this.#timer ??= setTimeout(() => this.#update(), PAUSE_MS);
    };
    this.#listeners = Disposable.from(
      parts.records.onDidChange(later),
      parts.runs.onDidChange(later),
    );
  }

  show(subject: Subject): void {
    if (!this.#shown || nameOf(this.#shown.subject) !== nameOf(subject)) this.#turnTo(subject);
    if (this.#panel) this.#panel.reveal();
    else this.#panel = this.#opened();
    this.#update();
  }

  /** Without a subject, it is what the panel shows. */
  async saveReport(subject = this.#shown?.subject): Promise<void> {
    if (!subject) throw new Error('Show the charts of a result first.');
    const shown = this.#shown;
    const isShown = shown && nameOf(shown.subject) === nameOf(subject);
    await saveReport(subject.store, sidesOf(subject, this.#parts.runs), {
      assets: this.#assets.fsPath,
      latencyLimitMs: isShown ? shown.latencyLimitMs : undefined,
    });
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#listeners.dispose();
    this.#panel?.dispose();
  }

  #turnTo(subject: Subject, latencyLimitMs?: number): void {
    const showing = this.#shown?.showing ?? 0;
    const since = new Date().toISOString();
    this.#shown = { subject, showing: showing + 1, since, latencyLimitMs };
  }

  #opened(): WebviewPanel {
    const panel = window.createWebviewPanel('benchlens.results', 'Results', ViewColumn.Beside, {
      enableScripts: true,
      enableFindWidget: true,
      localResourceRoots: [this.#assets],
      // The selection, the sorting and the zoom live in the page.
      retainContextWhenHidden: true,
    });
    panel.webview.onDidReceiveMessage((message: FromPage) =>
      this.#heard(message).catch((error: unknown) => complain(explanationOf(error))),
    );
    panel.onDidChangeViewState(() => this.#update());
    panel.onDidDispose(() => {
      this.#panel = undefined;
      this.#shown = undefined;
      this.#isReady = false;
    });
    panel.webview.html = frameHtml((file) =>
      panel.webview.asWebviewUri(Uri.joinPath(this.#assets, file)).toString(),
    );
    return panel;
  }

  async #heard(message: FromPage): Promise<void> {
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
      case 'save':
        return this.saveReport();
      case 'open': {
        const entry = shown.viewed?.entries.find(({ key }) => key === message.point);
        const place = { store: shown.subject.store, besides: this.#panel?.viewColumn };
        return entry && goToRd(entry.lead, this.#parts.profiles, place);
      }
    }
  }

  #update(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const { runs } = this.#parts;
    const successor = this.#shown && successorOf(this.#shown.subject, runs, this.#shown);
    if (successor) this.#turnTo(successor, this.#shown?.latencyLimitMs);
    const [panel, shown] = [this.#panel, this.#shown];
    if (!panel?.visible || !shown || !this.#isReady) return;
    const send = (message: ToPage): void => void panel.webview.postMessage(message);
    const { subject, showing, latencyLimitMs } = shown;
    const state = stateOf(subject, runs);
    if (state !== shown.state) {
      shown.state = state;
      try {
        const material = materialOf(subject.store, sidesOf(subject, runs));
        const newest = material.sides[0]?.records[0];
        shown.path = newest && subject.store.pathOf(newest);
        shown.viewed = viewOf(material, { rd: subject.rd });
        panel.title = asLabel(`Results: ${shortened(shown.viewed.view.title, 32)}`);
        send({ type: 'view', showing, view: { ...shown.viewed.view, latencyLimitMs } });
      } catch (error) {
        send({ type: 'fault', message: explanationOf(error) });
      }
    }
    send({ type: 'live', live: liveOf(subject, runs) });
  }
}

function nameOf({ store, sides, rd }: Subject): string {
  return JSON.stringify([store.root, sides, rd]);
}
