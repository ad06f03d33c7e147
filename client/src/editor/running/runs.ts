import { existsSync } from 'node:fs';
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
import { needsLogin, withoutPrompts } from '#run/targets/prompts';
import { escapeMessage, showError, showInfo } from '../messages';
import { findCurrentSpan, isInThisWindow } from '../paths';
import type { Records } from '../records';
import type { Targets } from '../targets/targets';
import type { RunProblems } from './problems';

const POLL_MS = 1000;

/** A cancelled run usually closes well within this time. */
const CLOSING_MS = 15_000;

interface FollowedRun {
  /** In a procedure, the record of the present step, with that step's set-up. */
  active: ActiveRun;
  finished: readonly Point[];
  live: LivePoint | undefined;
  outage?: RunUpdate['outage'];
  wait?: RunUpdate['wait'];
  isCancelling?: boolean;
}

/** The runs that this window follows: its own, and any other of a profile that it has. */
export class Runs implements Disposable {
  readonly #records: Records;
  readonly #problems: RunProblems;
  readonly #targets: Targets;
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

  constructor(records: Records, problems: RunProblems, targets: Targets) {
    this.#targets = targets;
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
    const result = this.#results.get(active.run.id) ?? withoutPrompts(() => this.#follow(active));
    this.#results.set(active.run.id, result);
    return result;
  }

  get all(): FollowedRun[] {
    return [...this.#followed.values()];
  }

  /** `id` is that of a followed run, or of any side of a followed comparison. */
  async cancel(id: string): Promise<void> {
    const wanted = activeRuns.get(id)?.procedure?.id ?? id;
    const followed = this.#followed.get(wanted);
    if (!followed) return showInfo('That run has already ended.');
    const setCancelling = (isCancelling: boolean): void => {
      followed.isCancelling = isCancelling;
      this.#changed.fire();
    };
    const offerToGiveUp = (message: string): void => {
      if (this.#followed.get(wanted) !== followed) return;
      setCancelling(false);
      showError(message, {
        'Try Again': () => commands.executeCommand('benchlens.cancel', wanted),
        'Stop Following the Run': () => withoutPrompts(() => abandonJob(followed.active)),
      });
    };
    setCancelling(true);
    try {
      await cancelJob(followed.active);
    } catch (error) {
      const lead = 'The run could not be cancelled, and may still be running.';
      return offerToGiveUp(`${lead} ${describeError(error)}`);
    }
    const message = `The run on ${followed.active.address.name} was told to stop, but has not ended yet.`;
    setTimeout(() => offerToGiveUp(message), CLOSING_MS).unref();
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
    this.#changed.fire();
    try {
      const record = await this.#followWithProgress(followed);
      if (record) this.#showFailure(record, followed.active);
      void this.#targets.update(followed.active.address, 'routine');
      if (record) this.#ended.fire({ record, storeRoot: followed.active.storeRoot });
      return record;
    } catch (error) {
      if (this.#closing.signal.aborted) return undefined;
      this.#failed.add(id);
      const lead =
        error instanceof SaveError
          ? ''
          : 'The run continues, but BenchLens cannot show its progress. ';
      showError(lead + explainError(error), { 'Try Again': () => this.#failed.delete(id) });
      return undefined;
    } finally {
      // The live figures stay until the record can take their place.
      await this.#records.refresh();
      this.#followed.delete(id);
      this.#results.delete(id);
      this.#changed.fire();
    }
  }

  async #followWithProgress(followed: FollowedRun): Promise<StoredRecord | undefined> {
    const { setup, run, record } = followed.active;
    const title = escapeMessage(basename(record.profile));
    const options = { location: ProgressLocation.Notification, title, cancellable: true };
    return window.withProgress(options, (progress, token) => {
      // As a command, it may ask for a login.
      token.onCancellationRequested(() => commands.executeCommand('benchlens.cancel', run.id));
      const total = wallClockSeconds(setup.job.runs) || 1;
      let shownPct = 0;
      const onUpdate = (update: RunUpdate): void => {
        const { finished, live, outage, step, wait } = update;
        const hadOutage = followed.outage !== undefined;
        if (outage || hadOutage) this.#targets.noteContact(followed.active.address, outage);
        followed.outage = outage;
        followed.wait = wait;
        followed.active = step?.active ?? update.active ?? followed.active;
        followed.finished = finished;
        followed.live = outage === undefined ? live : undefined;
        this.#changed.fire();
        if (outage) {
          // The cause is long, so only the status bar's tooltip has it.
          const { name } = followed.active.address;
          const message = needsLogin(outage)
            ? `The run continues. Log in to ${name} to follow it.`
            : `Connection to ${name} lost. The run continues; reconnecting…`;
          progress.report({ message: escapeMessage(message) });
        } else if (live || step || wait !== undefined || hadOutage) {
          const share = step?.share ?? (live ? 1 - secondsLeft(live) / total : 0);
          const pct = Math.max(shownPct, 100 * share);
          const message = escapeMessage(updateText(followed.active, update) ?? 'starting');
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
    const folder = new Store(active.storeRoot).folderOf(record.id);
    // A batch job may end before it has started an engine.
    const log = ['engine.log', 'out/slurm.out'].map((name) => join(folder, name)).find(existsSync);
    const { sources } = active.setup.job.plan;
    const problems = record.problems.map((problem) => ({
      ...problem,
      span: problem.span && findCurrentSpan(problem.span, sources),
    }));
    const resume = (): unknown => commands.executeCommand('benchlens.resume', profile, record.id);
    this.#problems.show(record.status === 'failed' ? 'The run failed.' : '', problems, {
      ...(isWorthResuming(record) ? { Resume: resume } : {}),
      ...(log === undefined ? {} : { 'Show Log': () => window.showTextDocument(Uri.file(log)) }),
    });
  }
}
