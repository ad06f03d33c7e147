import { EventEmitter, languages, Uri, ViewColumn, window, workspace } from 'vscode';
import type { Disposable } from 'vscode';

const SCHEME = 'benchlens';

/** Its settings wrap the lines, since a page has half a window. */
const LANGUAGE = 'benchlens-plan';

/** Read-only pages of text beside the profile: a plan, or what a target has. */
export class TextPages implements Disposable {
  readonly #texts = new Map<string, () => string>();
  readonly #changed = new EventEmitter<Uri>();
  readonly #registration = workspace.registerTextDocumentContentProvider(SCHEME, {
    onDidChange: this.#changed.event,
    provideTextDocumentContent: (uri) =>
      this.#texts.get(uri.toString())?.() ??
      'This page was cleared when the window was reloaded. Use its command again to show it.',
  });

  /** `subject` tells apart two pages of one title. */
  async show(title: string, subject: string, text: () => string): Promise<void> {
    const uri = Uri.from({ scheme: SCHEME, path: `/${title}.txt`, query: subject });
    this.#texts.set(uri.toString(), text);
    this.#changed.fire(uri);
    await languages.setTextDocumentLanguage(await workspace.openTextDocument(uri), LANGUAGE);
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
