// Shows a run's progress on standard error: as a bar on a terminal, and line by line anywhere else.
import { describeProgress, progressBarText, updateText } from '#report/text/progress';
import type { Progress } from '#report/text/progress';
import type { ActiveRun } from '#run/lifecycle/active';
import type { RunUpdate } from '#run/lifecycle/follow';
import { log } from './command';
import { canShowStatus, showStatus, statusWidth } from './statusLines';

const REDRAW_MS = 1000;

export class ProgressDisplay {
  readonly #active: ActiveRun;
  /** Present while there is a bar. */
  #timer: NodeJS.Timeout | undefined;
  #current: { readonly progress: Progress; readonly at: number } | undefined;
  #logged = '';

  constructor(active: ActiveRun) {
    this.#active = active;
    if (canShowStatus()) this.#timer = setInterval(() => this.#draw(), REDRAW_MS).unref();
  }

  show(update: RunUpdate): void {
    const { outage, wait } = update;
    // The reason for a wait is too long for a bar, and nobody knows how long the wait will be.
    if (outage || wait !== undefined || !canShowStatus()) {
      this.#current = undefined;
      this.#draw();
      return this.#logLine(update);
    }
    this.#logged = '';
    const before = this.#current;
    const progress = describeProgress(this.#active, update, before?.progress);
    const isSameTime = before && before.progress.left?.seconds === progress.left?.seconds;
    this.#current = { progress, at: isSameTime ? before.at : performance.now() };
    this.#draw();
  }

  /** Removes the bar for good. */
  close(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    showStatus([]);
  }

  #logLine(update: RunUpdate): void {
    const { outage, wait, live, step } = update;
    const text = outage
      ? `The connection was lost. The run continues; reconnecting. ${outage.message}`
      : updateText(this.#active, update);
    // Between the points of a step, the text is only the step's title again.
    const isOnlyTitle = step !== undefined && !outage && wait === undefined && !live;
    if (text === undefined || text === this.#logged) return;
    if (isOnlyTitle && this.#logged.startsWith(`${text}: `)) return;
    log(text);
    this.#logged = text;
  }

  #draw(): void {
    if (!this.#timer) return;
    if (!this.#current) return showStatus([]);
    const { progress, at } = this.#current;
    const ageSeconds = (performance.now() - at) / 1000;
    showStatus([progress.text, progressBarText(progress, ageSeconds, statusWidth())]);
  }
}
