import { basename, join } from 'node:path';
import { commands, EventEmitter, ProgressLocation, Uri, window, workspace } from 'vscode';
import type { Disposable, FileRenameEvent } from 'vscode';
import { explainError, describeError } from '#common/errors';
import type { Point } from '#common/record';
import { wallClockSeconds } from '#report/text/plan';
import { updateText } from '#report/text/progress';
import { secondsLeft } from '#report/text/record';
import { Store, type StoredRecord } from '#results/store';
import type { LivePoint } from '#run/collector';
import { activeRuns, attachableRuns, currentProfilePath, noteRename } from '#run/lifecycle/active';
import type { ActiveRun } from '#run/lifecycle/active';
import { SaveError, type RunUpdate } from '#run/lifecycle/follow';
import { isWorthResuming } from '#run/lifecycle/resume';
import { abandonJob, cancelJob, followJob } from '#run/procedures';
import { escapeLabel, escapeMessage, showError, showInfo } from '../messages';
import { diskPathOf, findCurrentSpan } from '../paths';
import type { Records } from '../records';
import type { RunProblems } from './problems';

const POLL_MS = 1000;

interface FollowedRun {
  /** In a procedure, the record of the present step, with that step's set-up. */
  active: ActiveRun;
  finished: readonly Point[];
  live: LivePoint | undefined;
}

/** The runs that this window follows: its own, and any other of a profile that it has. */
export class Runs implements Disposable {
  readonly #records: Records;
  readonly #problems: RunProblems;
  readonly #followed = new Map<string, FollowedRun>();
  readonly #results = new Map<string, Promise<StoredRecord | undefined>>();
  /** Runs that could not be followed, so that the same error is not shown each second. */
  readonly #failed = new Set<string>();
  readonly #closing = new AbortController();
  readonly #changed = new EventEmitter<void>();
  readonly #poll = setInterval(() => this.#attachToOthers(), POLL_MS);
  readonly #renames = workspace.onDidRenameFiles((event) => this.#renamed(event));
  readonly #ended = new EventEmitter<{ record: StoredRecord; storeRoot: string }>();
  readonly onDidChange = this.#changed.event;
  readonly onDidEnd = this.#ended.event;

  constructor(records: Records, problems: RunProblems) {
    this.#records = records;
    this.#problems = problems;
    this.#attachToOthers();
  }

  of(path: string | undefined): FollowedRun[] {
    return [...this.#followed.values()].filter(({ active }) => currentProfilePath(active) === path);
  }

  get(id: string): FollowedRun | undefined {
    return [...this.#followed.values()].find(({ active }) => active.run.id === id);
  }

  watch(active: ActiveRun): Promise<StoredRecord | undefined> {
    const result = this.#results.get(active.run.id) ?? this.#follow(active);
    this.#results.set(active.run.id, result);
    return result;
  }

  async cancel(id: string | undefined): Promise<void> {
    // Any side's record stands for its comparison.
    const wanted = id && (activeRuns.get(id)?.procedure?.id ?? id);
    const choices = [...this.#followed.values()]
      .filter(
        ({ active }) => wanted === undefined || (active.procedure ?? active.run).id === wanted,
      )
      .map(({ active }) => ({
        label: escapeLabel(`${active.record.profile} on ${active.record.target}`),
        active,
      }));
    if (choices.length === 0) return showInfo('No run is going.');
    const chosen =
      choices.length === 1
        ? choices[0]
        : await window.showQuickPick(choices, { title: 'Cancel which run?' });
    if (!chosen) return;
    const { active } = chosen;
    try {
      await cancelJob(active);
    } catch (error) {
      showError(`The run could not be cancelled, and may go on. ${describeError(error)}`, {
        'Try Again': () => this.cancel(active.run.id),
        'Give the Run Up': () => abandonJob(active),
      });
    }
  }

  dispose(): void {
    clearInterval(this.#poll);
    this.#renames.dispose();
    this.#closing.abort();
  }

  #renamed({ files }: FileRenameEvent): void {
    for (const { oldUri, newUri } of files) {
      for (const [id, followed] of this.#followed) {
        followed.active = noteRename(id, oldUri.fsPath, newUri.fsPath) ?? followed.active;
      }
    }
    this.#changed.fire();
  }

  #attachToOthers(): void {
    if (!workspace.isTrusted) return;
    for (const active of attachableRuns([...this.#results.keys(), ...this.#failed])) {
      if (isInThisWindow(currentProfilePath(active))) void this.watch(active);
    }
  }

  async #follow(active: ActiveRun): Promise<StoredRecord | undefined> {
    const { id } = active.run;
    const followed: FollowedRun = { active, finished: [], live: undefined };
    this.#followed.set(id, followed);
    this.#noteChange();
    try {
      const record = await this.#followWithProgress(followed);
      if (record) this.#showFailure(record, followed.active);
      if (record) this.#ended.fire({ record, storeRoot: followed.active.storeRoot });
      return record;
    } catch (error) {
      if (this.#closing.signal.aborted) return undefined;
      this.#failed.add(id);
      const lead = error instanceof SaveError ? '' : 'The run goes on, but cannot be followed. ';
      showError(lead + explainError(error), { 'Try Again': () => this.#failed.delete(id) });
      return undefined;
    } finally {
      // The live figures stay until the record can take their place.
      await this.#records.refresh();
      this.#followed.delete(id);
      this.#results.delete(id);
      this.#noteChange();
    }
  }

  async #followWithProgress(followed: FollowedRun): Promise<StoredRecord | undefined> {
    const { setup, run, record } = followed.active;
    const title = escapeMessage(basename(record.profile));
    const options = { location: ProgressLocation.Notification, title, cancellable: true };
    return window.withProgress(options, (progress, token) => {
      token.onCancellationRequested(() => void this.cancel(run.id));
      const total = wallClockSeconds(setup.job.runs) || 1;
      let shownPct = 0;
      const onUpdate = (update: RunUpdate): void => {
        const { finished, live, outage, step } = update;
        if (step) followed.active = step.active;
        followed.finished = finished;
        followed.live = outage === undefined ? live : undefined;
        this.#changed.fire();
        if (outage !== undefined) {
          progress.report({
            message: escapeMessage(
              `The connection was lost. The run continues; reconnecting… ${outage.message}`,
            ),
          });
        } else if (live || step) {
          const share = step?.share ?? (live ? 1 - secondsLeft(live) / total : 0);
          const pct = Math.max(shownPct, 100 * share);
          const message = escapeMessage(updateText(followed.active, update) ?? '');
          progress.report({ message, increment: pct - shownPct });
          shownPct = pct;
        }
      };
      return followJob(followed.active, this.#closing.signal, onUpdate);
    });
  }

  #showFailure(record: StoredRecord, active: ActiveRun): void {
    if (record.status !== 'failed' && record.status !== 'interrupted') return;
    const profile = Uri.file(currentProfilePath(active));
    const log = Uri.file(join(new Store(active.storeRoot).folderOf(record.id), 'engine.log'));
    const { sources } = active.setup.job.plan;
    const problems = record.problems.map((problem) => ({
      ...problem,
      span: problem.span && findCurrentSpan(problem.span, sources),
    }));
    const resume = (): unknown => commands.executeCommand('benchlens.resume', profile);
    this.#problems.show(record.status === 'failed' ? 'The run failed.' : '', problems, {
      ...(isWorthResuming(record) ? { Resume: resume } : {}),
      'Show Log': () => window.showTextDocument(log),
    });
  }

  #noteChange(): void {
    void commands.executeCommand('setContext', 'benchlens.isRunning', this.#followed.size > 0);
    this.#changed.fire();
  }
}

function isInThisWindow(path: string): boolean {
  const isOpen = workspace.textDocuments.some(({ uri }) => diskPathOf(uri) === path);
  return isOpen || workspace.getWorkspaceFolder(Uri.file(path)) !== undefined;
}
