import { EventEmitter, languages, Uri, ViewColumn, window, workspace } from 'vscode';
import type { Disposable } from 'vscode';

const SCHEME = 'benchlens';

/** Read-only pages of text beside the profile: a plan, or what a target has. */
export class TextPages implements Disposable {
  readonly #texts = new Map<string, () => string>();
  readonly #changed = new EventEmitter<Uri>();
  readonly #registration = workspace.registerTextDocumentContentProvider(SCHEME, {
    onDidChange: this.#changed.event,
    provideTextDocumentContent: (uri) =>
      this.#texts.get(uri.toString())?.() ?? 'This page is from before a reload. Ask for it again.',
  });

  /** `subject` tells apart two pages of one title. */
  async show(
    title: string,
    subject: string,
    text: () => string,
    language = 'plaintext',
  ): Promise<void> {
    const uri = Uri.from({ scheme: SCHEME, path: `/${title}.txt`, query: subject });
    this.#texts.set(uri.toString(), text);
    this.#changed.fire(uri);
    await languages.setTextDocumentLanguage(await workspace.openTextDocument(uri), language);
    await window.showTextDocument(uri, { viewColumn: ViewColumn.Beside, preserveFocus: true });
  }

  refresh(): void {
    for (const { uri } of workspace.textDocuments) {
      if (uri.scheme === SCHEME) this.#changed.fire(uri);
    }
  }

  dispose(): void {
    this.#registration.dispose();
  }
}
