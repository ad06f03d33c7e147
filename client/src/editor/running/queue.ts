import { basename, join, sep } from 'node:path';
import { EventEmitter, Uri, window, workspace } from 'vscode';
import type { Disposable, FileRenameEvent } from 'vscode';
import { explainError } from '#common/errors';
import { Store } from '#results/store';
import type { Lease } from '#run/procedures/lease';
import { createQueueLease, deleteQueuedRun, storeQueuedRun, type Submission } from '#run/queued';
import { escapeMessage, showInfo, showWarning } from '../messages';

const DOUBLE_CLICK_MS = 1500;
const POLL_MS = 1000;

/** A run from the click until its launch. */
export interface PendingRun {
  readonly id: string;
  submission: Submission;
  readonly cancelling: AbortController;
  /** Present while it is kept in the state folder. */
  lease?: Lease | undefined;
  isQueued: boolean;
}

interface Click {
  /** Equal for two clicks that ask for the same thing. */
  readonly key: string;
  readonly path: string;
  /** Whether the run of an earlier click may have got past its questions. */
  readonly isUnderWay: () => boolean;
  readonly isResume: boolean;
}

/** The runs of this window that have not been launched yet. */
export class Queue implements Disposable {
  readonly #pending = new Set<PendingRun>();
  readonly #clickedAt = new Map<string, number>();
  readonly #changed = new EventEmitter<void>();
  readonly #poll = setInterval(() => this.#dropTakenOver(), POLL_MS);
  readonly #renames = workspace.onDidRenameFiles((event) => this.#renamed(event));
  #isClosing = false;
  readonly onDidChange = this.#changed.event;
  lastClickAt = 0;

  get all(): PendingRun[] {
    return [...this.#pending].filter(({ isQueued }) => isQueued);
  }

  of(path: string | undefined): PendingRun[] {
    return this.all.filter(({ submission }) => submission.path === path);
  }

  /** A second click for the same run does nothing at first, and later asks. `run` lasts to the run's end. */
  async once<T>(click: Click, run: () => Promise<T>): Promise<T | undefined> {
    const { key } = click;
    const [earlier, now] = [this.#clickedAt.get(key), Date.now()];
    if (earlier !== undefined) {
      const isMeant = now - earlier >= DOUBLE_CLICK_MS && click.isUnderWay();
      if (!isMeant || !(await confirmRepeat(click))) return undefined;
    }
    this.#clickedAt.set(key, now);
    this.lastClickAt = now;
    try {
      return await run();
    } finally {
      if (this.#clickedAt.get(key) === now) this.#clickedAt.delete(key);
    }
  }

  /** `kept` is given for a run that was in the queue before a reload. */
  add(submission: Submission, kept?: Pick<PendingRun, 'id' | 'lease'>): PendingRun {
    const { id = Store.newId(new Date()), lease } = kept ?? {};
    const pending = { id, submission, lease, cancelling: new AbortController(), isQueued: !!kept };
    this.#pending.add(pending);
    this.#changed.fire();
    return pending;
  }

  noteQueued(pending: PendingRun): void {
    if (pending.isQueued && pending.lease) return;
    pending.isQueued = true;
    this.#keep(pending, createQueueLease(pending.id));
    this.#changed.fire();
  }

  /** Whether an error comes from the window closing, which rejects each open question and request. */
  isFromClosing(error: unknown): boolean {
    return this.#isClosing || (error instanceof Error && error.name === 'Canceled');
  }

  /** Removes it from the state folder, unless the next editor is to queue it again. */
  unkeep(pending: PendingRun): void {
    if (this.#isClosing) return;
    if (pending.lease?.isHeld) deleteQueuedRun(pending.id);
    pending.lease?.release();
    pending.lease = undefined;
  }

  remove(pending: PendingRun): void {
    this.#pending.delete(pending);
    this.#changed.fire();
    this.unkeep(pending);
  }

  dispose(): void {
    this.#isClosing = true;
    clearInterval(this.#poll);
    this.#renames.dispose();
    // This process may take a while to end, and the next editor need not wait for that.
    for (const { cancelling, lease } of this.#pending) {
      if (lease) cancelling.abort();
      lease?.release();
    }
  }

  #keep(pending: PendingRun, lease: Lease): void {
    try {
      storeQueuedRun(pending.id, pending.submission, lease);
      pending.lease = lease;
    } catch (error) {
      lease.release();
      showWarning(
        `The run is queued, but it will be lost if you reload the window. ${explainError(error)}`,
      );
    }
  }

  /** Another window takes a run over if this one was suspended for long. */
  #dropTakenOver(): void {
    for (const { lease, cancelling, submission } of this.#pending) {
      if (!lease || lease.isHeld || cancelling.signal.aborted) continue;
      cancelling.abort();
      showInfo(
        `The queued run of ${basename(submission.path)} is no longer in this window's queue. Another window may have taken it over.`,
      );
    }
  }

  #renamed({ files }: FileRenameEvent): void {
    for (const { oldUri, newUri } of files) {
      for (const pending of this.#pending) {
        const [from, old] = [oldUri.fsPath, pending.submission.path];
        if (old !== from && !old.startsWith(from + sep)) continue;
        const path = join(newUri.fsPath, old.slice(from.length));
        pending.submission = { ...pending.submission, path, uri: Uri.file(path).toString() };
        if (pending.lease) this.#keep(pending, pending.lease);
      }
    }
    this.#changed.fire();
  }
}

async function confirmRepeat({ path, isResume }: Click): Promise<boolean> {
  const name = basename(path);
  if (isResume) {
    showInfo(`The run of ${name} is already being resumed.`);
    return false;
  }
  // A notification takes no focus, so the Enter of Run's own shortcut cannot answer it.
  const message = `This run of ${name} has already been started. If you run it again, the second run waits until the first has ended.`;
  const chosen = await window.showWarningMessage(escapeMessage(message), 'Run Again', 'Do Not Run');
  return chosen === 'Run Again';
}
