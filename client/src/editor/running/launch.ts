import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ProgressLocation, Uri, window, workspace } from 'vscode';
import type { FileRenameEvent, Progress } from 'vscode';
import { describeError, errorProblems } from '#common/errors';
import { isLanguage } from '#common/languages';
import { listEnvironmentVariables, type Plan } from '#common/plan';
import type { RunRequest } from '#common/record';
import { listed } from '#common/words';
import { hostsKey, hostsText } from '#report/text/hosts';
import type { StoredRecord } from '#results/store';
import { createJob } from '#run/job';
import { reloadActiveRun, noteRename, type ActiveRun } from '#run/lifecycle/active';
import { waitingText } from '#run/lifecycle/waiting';
import { pointsSoFar, requireSameConditions } from '#run/lifecycle/resume';
import type { StartCallbacks } from '#run/lifecycle/start';
import { cancelJob, startJob } from '#run/procedures';
import { startTurns } from '#run/procedures/turns';
import type { Submission } from '#run/queued';
import { createTarget, findTarget } from '#run/targets';
import { currentPrompts, isInCommand, needsLogin } from '#run/targets/prompts';
import type { Probe, TargetAddress } from '#run/targets/target';
import { requireTrust, showWarning, escapeMessage } from '../messages';
import { fileOf, requireDiskPath } from '../paths';
import type { OpenProfile } from '../profiles';
import type { Services } from '../services';
import { isConnectionError } from '../targets/targetMonitor';
import { askForConsent } from './consent';
import type { PendingRun } from './queue';
import { askForEnvironmentVariables, planOrAsk } from './variables';

/** How long a queued run waits before it tries its target again. */
const RECONNECT_MS = 10_000;

/** VS Code pops up only three notifications in 800 ms, and the run's progress must be one of them. */
const NOTE_DELAY_MS = 1000;

interface RerunOptions {
  /** The run whose target and engine are used, in place of the attached ones. */
  readonly like?: StoredRecord;
  /** The run that this one resumes. */
  readonly earlier?: StoredRecord;
  /** The engine for this one run, in place of the target's own. */
  readonly engine?: string | undefined;
}

/** Runs the text as it is shown, and gives the record. Absent where the user backed out. */
export function runProfile(
  services: Services,
  profile: OpenProfile,
  request: RunRequest,
  { like, earlier, engine = like?.engine }: RerunOptions = {},
): Promise<StoredRecord | undefined> {
  const { profiles, targets, problems } = services;
  requireTrust();
  const { uri } = profile.document;
  const path = requireDiskPath(uri);
  const run = async (): Promise<StoredRecord | undefined> => {
    problems.clear();
    const plan = await planOrAsk(profiles, profile);
    if (!plan) return undefined;
    requireShownText(plan);
    const address = findTarget(await targets.readConfiguration(path), like?.target);
    const sides = [{ name: '', variables: {}, setup: [], plan, address }];
    const submission = { uri: uri.toString(), path, request, sides, engine, resumes: earlier?.id };
    try {
      return await submit(services, submission);
    } catch (error) {
      const lacksValue = errorProblems(error).some(({ code }) => code === 'undefined-variable');
      if (!lacksValue || listEnvironmentVariables(plan).length === 0) throw error;
      return (await askForEnvironmentVariables(profiles, profile)) ? run() : undefined;
    }
  };
  const target = like?.target ?? targets.attachedTo(path)?.address?.name;
  return runOnce(services, profile, { asked: [request, engine, target], earlier }, run);
}

/** Keeps a double click from starting two runs. `asked` tells this run from others of the same text. */
export function runOnce(
  { queue, runs }: Services,
  { document }: OpenProfile,
  { asked, earlier }: { readonly asked: unknown; readonly earlier: StoredRecord | undefined },
  run: () => Promise<StoredRecord | undefined>,
): Promise<StoredRecord | undefined> {
  const path = requireDiskPath(document.uri);
  const key = earlier?.id ?? JSON.stringify([path, document.version, asked]);
  const isUnderWay = (): boolean => runs.of(path).length + queue.of(path).length > 0;
  return queue.once({ key, path, isUnderWay, isResume: earlier !== undefined }, run);
}

/**
 * Starts a run with the editor's ways to ask and to show progress, and follows it. `kept` is given for
 * one that was in the queue before a reload. Absent where the user backed out.
 */
export async function submit(
  services: Services,
  submission: Submission,
  kept?: Pick<PendingRun, 'id' | 'lease'>,
): Promise<StoredRecord | undefined> {
  const { targets, runs, queue } = services;
  const addresses = submission.sides.map(({ address }) => address);
  const names = listed([...new Set(addresses.map(({ name }) => name))]);
  const pending = queue.add(submission, kept);
  const { signal } = pending.cancelling;
  const wait = new DelayedProgress(
    basename(submission.path),
    `checking ${names}`,
    pending.cancelling,
  );
  const user = createCallbacks(services, pending, wait);
  const start = async (): Promise<ActiveRun> => {
    for (;;) {
      try {
        const active = await launch(services, submission, user);
        if (signal.aborted) await cancelJob(active);
        return active;
      } catch (error) {
        // Nobody has just clicked, so the run stays in the queue until its target is back.
        if (isInCommand() || !pending.lease || !isConnectionError(error)) throw error;
        wait.report(
          needsLogin(error)
            ? `queued until you log in to ${names}`
            : `queued until ${names} can be reached. ${describeError(error)}`,
        );
      }
      await sleep(RECONNECT_MS, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  };
  let active: ActiveRun;
  try {
    active = await trackRenames(start());
  } catch (error) {
    const wasDeclined = errorProblems(error).some(({ code }) => code === 'no-consent');
    const isClosing = queue.isFromClosing(error);
    // Without its lease, the run stays in the state folder for the next editor.
    if (isClosing) pending.lease = undefined;
    if (error === signal.reason || wasDeclined || isClosing) return undefined;
    // The remedy may be to install something, which the next click must find.
    if (!isConnectionError(error)) for (const address of addresses) targets.forget(address);
    else if (addresses[0] && addresses.length === 1) void targets.update(addresses[0], 'urgent');
    throw error;
  } finally {
    wait.end();
    queue.remove(pending);
  }
  return runs.watch(active);
}

async function launch(
  { records, targets }: Services,
  { path, request, sides: given, rounds, engine, resumes }: Submission,
  user: StartCallbacks,
): Promise<ActiveRun> {
  const store = records.storeFor(path);
  const earlier = resumes === undefined ? undefined : store.get(resumes);
  if (resumes !== undefined && !earlier)
    throw new Error(`The run ${resumes} cannot be resumed, since its result has been deleted.`);
  const sides = given.map((side) => ({ ...side, plan: { ...side.plan, file: path } }));
  const probe = (address: TargetAddress): Promise<Probe> => targets.probe(address);
  const [only] = sides;
  if (rounds !== undefined || !only)
    return startTurns({ sides, request, rounds, earlier, store, probe }, user);

  const { plan, address } = only;
  const job = createJob(plan, request, earlier && pointsSoFar(earlier, store));
  if (earlier) requireSameConditions(earlier, plan, address);
  const [target, probed] = [createTarget(address), await probe(address)];
  return startJob(
    { job, store, target, probe: probed, engine, label: earlier?.label, resumes },
    user,
  );
}

function createCallbacks(
  { pages, queue }: Services,
  pending: PendingRun,
  wait: DelayedProgress,
): StartCallbacks {
  const { path } = pending.submission;
  const origin = pending.lease
    ? [
        `This question is for the queued run of ${basename(path)}. After a reload, BenchLens must ask for your consent again.`,
      ]
    : [];
  let shown = '';
  return {
    signal: pending.cancelling.signal,
    ask: (question) =>
      askForConsent(
        { ...question, details: [...question.details, ...origin] },
        Uri.parse(pending.submission.uri),
      ),
    warn: (message) => void setTimeout(() => showWarning(message), NOTE_DELAY_MS),
    queued(machine, { outage, other } = {}) {
      // The click may be hours old, and a prompt would catch what the user is typing elsewhere.
      if (outage) currentPrompts()?.end();
      queue.noteQueued(pending);
      wait.report(
        outage
          ? `Connection to ${machine} lost. The run stays in the queue; reconnecting…`
          : waitingText(machine, other),
      );
    },
    launching: () => queue.unkeep(pending),
    async showHosts(inspections) {
      if (hostsKey(inspections) === shown) return;
      shown = hostsKey(inspections);
      await pages.show(`Hosts of ${basename(path)}`, path, () => hostsText(inspections));
    },
  };
}

/** The server sees only the documents of its own languages, and reads any other from the disk. */
export function requireShownText({ sources }: Plan): void {
  const unsaved = workspace.textDocuments.find(
    ({ uri, isDirty, languageId }) =>
      isDirty && !isLanguage(languageId) && sources.some(({ path }) => path === fileOf(uri)),
  );
  if (unsaved)
    throw new Error(
      `${unsaved.fileName} has unsaved changes, and the run reads it. Save it first.`,
    );
}

/** A run may wait long in the queue, and its profile may be renamed meanwhile. */
async function trackRenames(starting: Promise<ActiveRun>): Promise<ActiveRun> {
  const renames: FileRenameEvent['files'][number][] = [];
  const listener = workspace.onDidRenameFiles(({ files }) => renames.push(...files));
  const active = await starting.finally(() => listener.dispose());
  for (const { oldUri, newUri } of renames) noteRename(active.run.id, oldUri.fsPath, newUri.fsPath);
  return reloadActiveRun(active);
}

const SHOW_AFTER_MS = 400;

/** A progress item with Cancel, which shows only if the wait is long enough to notice. */
class DelayedProgress {
  readonly #cancelling: AbortController;
  readonly #timer: NodeJS.Timeout;
  #message: string;
  #shown: { progress: Progress<{ message: string }>; close: () => void } | undefined;

  constructor(title: string, message: string, cancelling: AbortController) {
    this.#cancelling = cancelling;
    this.#message = message;
    this.#timer = setTimeout(() => this.#show(escapeMessage(title)), SHOW_AFTER_MS);
  }

  report(message: string): void {
    this.#message = message;
    this.#shown?.progress.report({ message: escapeMessage(message) });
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
        this.report(this.#message);
      });
    });
  }
}
