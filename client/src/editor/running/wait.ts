import { ProgressLocation, window, type Progress } from 'vscode';
import { asMessage } from '../messages';

const UNNOTICED_MS = 400;

/** A progress item with Cancel, which shows only if the wait is long enough to notice. */
export class Wait {
  readonly #cancelling = new AbortController();
  readonly cancelled = this.#cancelling.signal;
  readonly #timer: NodeJS.Timeout;
  #message: string;
  #shown: { progress: Progress<{ message: string }>; close: () => void } | undefined;

  constructor(title: string, message: string) {
    this.#message = message;
    this.#timer = setTimeout(() => this.#show(asMessage(title)), UNNOTICED_MS);
  }

  say(message: string): void {
    this.#message = message;
    this.#shown?.progress.report({ message: asMessage(message) });
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#shown?.close();
  }

  #show(title: string): void {
    const options = { location: ProgressLocation.Notification, title, cancellable: true };
    void window.withProgress(options, (progress, token) => {
      token.onCancellationRequested(() => this.#cancelling.abort());
      return new Promise<void>((close) => {
        this.#shown = { progress, close };
        this.say(this.#message);
      });
    });
  }
}
