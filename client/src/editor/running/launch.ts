import { basename } from 'node:path';
import { workspace, ProgressLocation, window, type FileRenameEvent, type Progress } from 'vscode';
import { errorProblems } from '#common/errors';
import { isLanguage } from '#common/languages';
import type { Plan } from '#common/plan';
import type { RunRequest } from '#common/record';
import { listed } from '#common/words';
import { hostsKey, hostsText } from '#report/text/hosts';
import type { StoredRecord } from '#results/store';
import { createJob } from '#run/job';
import { reloadActiveRun, noteRename, type ActiveRun } from '#run/lifecycle/active';
import { pointsSoFar, requireSameConditions } from '#run/lifecycle/resume';
import type { StartCallbacks } from '#run/lifecycle/start';
import { cancelJob, startJob } from '#run/procedures';
import { createTarget, findTarget } from '#run/targets';
import type { TargetAddress } from '#run/targets/target';
import { requireTrust, showWarning, escapeMessage } from '../messages';
import { fileOf, requireDiskPath } from '../paths';
import type { OpenProfile } from '../profiles';
import type { Services } from '../services';
import { askForConsent } from './consent';
import { planOrAsk } from './variables';

interface RerunOptions {
  /** The run whose target and engine are used, in place of the attached ones. */
  readonly like?: StoredRecord;
  /** The run that this one resumes. */
  readonly earlier?: StoredRecord;
  /** The engine for this one run, in place of the target's own. */
  readonly engine?: string | undefined;
}

/** Runs the text as it is shown, and gives the record. Absent where the user backed out. */
export async function runProfile(
  services: Services,
  profile: OpenProfile,
  request: RunRequest,
  { like, earlier, engine = like?.engine }: RerunOptions = {},
): Promise<StoredRecord | undefined> {
  const { profiles, records, targets, problems } = services;
  requireTrust();
  const path = requireDiskPath(profile.document.uri);
  problems.clear();
  const plan = await planOrAsk(profiles, profile);
  if (!plan) return undefined;
  requireShownText(plan);
  const store = records.storeFor(path);
  const job = createJob({ ...plan, file: path }, request, earlier && pointsSoFar(earlier, store));
  const address = findTarget(await targets.readConfiguration(path), like?.target);
  if (earlier) requireSameConditions(earlier, plan, address);
  return startAndWatch(services, { path, addresses: [address] }, async (user) => {
    const [target, probe] = [createTarget(address), await targets.probe(address)];
    const rerun = { engine, label: earlier?.label, resumes: earlier?.id };
    return startJob({ job, store, target, probe, ...rerun }, user);
  });
}

/** Gives `launch` the editor's ways to ask and to show progress. Absent where the user backed out. */
export async function startAndWatch(
  { targets, runs, pages }: Services,
  { path, addresses }: { readonly path: string; readonly addresses: readonly TargetAddress[] },
  launch: (user: StartCallbacks) => Promise<ActiveRun>,
): Promise<StoredRecord | undefined> {
  let shown = '';
  const showHosts: StartCallbacks['showHosts'] = async (inspections) => {
    if (hostsKey(inspections) === shown) return;
    shown = hostsKey(inspections);
    await pages.show(`Hosts of ${basename(path)}`, path, () => hostsText(inspections));
  };
  const names = listed([...new Set(addresses.map(({ name }) => name))]);
  const wait = new DelayedProgress(basename(path), `checking ${names}`);
  const start = async (): Promise<ActiveRun> => {
    const active = await launch({
      signal: wait.cancelled,
      ask: askForConsent,
      warn: showWarning,
      queued: (machine) => wait.report(`waiting for another run on ${machine} to end`),
      showHosts,
    });
    if (wait.cancelled.aborted) await cancelJob(active);
    return active;
  };
  let active: ActiveRun;
  try {
    active = await trackRenames(start());
  } catch (error) {
    const wasDeclined = errorProblems(error).some(({ code }) => code === 'no-consent');
    if (error === wait.cancelled.reason || wasDeclined) return undefined;
    // The remedy may be to install something, which the next click must find.
    for (const address of addresses) targets.forget(address);
    throw error;
  } finally {
    wait.end();
  }
  return runs.watch(active);
}

/** The server sees only the documents of its own languages, and reads any other from the disk. */
export function requireShownText({ sources }: Plan): void {
  const unsaved = workspace.textDocuments.find(
    ({ uri, isDirty, languageId }) =>
      isDirty && !isLanguage(languageId) && sources.some(({ path }) => path === fileOf(uri)),
  );
  if (unsaved) throw new Error(`The run reads ${unsaved.fileName}, so save that first.`);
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
  readonly #cancelling = new AbortController();
  readonly cancelled = this.#cancelling.signal;
  readonly #timer: NodeJS.Timeout;
  #message: string;
  #shown: { progress: Progress<{ message: string }>; close: () => void } | undefined;

  constructor(title: string, message: string) {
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
