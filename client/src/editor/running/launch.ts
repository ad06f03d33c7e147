import { basename } from 'node:path';
import { workspace, ProgressLocation, window, type FileRenameEvent, type Progress } from 'vscode';
import { isLanguage } from '#common/languages';
import type { Plan } from '#common/plan';
import { hostsKey, hostsText } from '#report/text/hosts';
import type { RunRequest } from '#common/record';
import type { Stored } from '#results/store';
import { reloadActiveRun, noteRename, type ActiveRun } from '#run/lifecycle/active';
import { createJob, problemsOf } from '#run/job';
import { isResumable, pointsSoFar, requireSameSetting } from '#run/lifecycle/resume';
import { startRun, type Order, type StartCallbacks } from '#run/lifecycle/start';
import { createTarget } from '#run/targets';
import { requireTrust, showWarning, escapeMessage } from '../messages';
import type { EditorServices } from '../services';
import { diskPathOf, fileOf } from '../paths';
import type { OpenProfile } from '../profiles';
import { askForConsent } from './consent';
import { planOrAsk } from './variables';

interface RerunOptions {
  /** The run whose target and engine are used, in place of the attached ones. */
  readonly like?: Stored;
  /** The run that this one resumes. */
  readonly earlier?: Stored;
}

/** Runs the text as it is shown, and gives the record. Absent where the user backed out. */
export async function runProfile(
  { profiles, records, targets, runs, problems, pages }: EditorServices,
  profile: OpenProfile,
  request: RunRequest,
  { like, earlier }: RerunOptions = {},
): Promise<Stored | undefined> {
  requireTrust();
  const path = diskPathOf(profile.document.uri);
  if (path === undefined) throw new Error('Save the profile in a folder on a disk first.');
  problems.clear();
  const plan = await planOrAsk(profiles, profile);
  if (!plan) return undefined;
  requireShownText(plan);
  const store = records.storeFor(path);
  const job = createJob({ ...plan, file: path }, request, earlier && pointsSoFar(earlier, store));
  const address = await targets.addressFor(path, like?.target);
  if (earlier) requireSameSetting(earlier, plan, address);

  const order = async (): Promise<Order> => ({
    job,
    store,
    target: createTarget(address),
    probe: await targets.probe(address),
    engine: like?.engine,
    label: earlier?.label,
    resumes: earlier?.id,
  });
  let shown = '';
  const showHosts: StartCallbacks['showHosts'] = async (inspections) => {
    if (hostsKey(inspections) === shown) return;
    shown = hostsKey(inspections);
    await pages.show(`Hosts of ${basename(path)}`, path, () => hostsText(inspections));
  };
  const active = await trackRenames(start(basename(path), address.name, order, showHosts)).catch(
    (error: unknown) => {
      // The remedy may be to install something, which the next click must find.
      targets.forget(address);
      throw error;
    },
  );
  return active && runs.watch(active);
}

/** Runs the points that the profile's last run lacks, on the same target and engine. */
export async function resumeProfile(
  parts: EditorServices,
  profile: OpenProfile,
): Promise<Stored | undefined> {
  const path = diskPathOf(profile.document.uri);
  const latest = path === undefined ? undefined : parts.records.findLatest(path);
  if (!latest || !isResumable(latest)) {
    throw new Error('The last run of this profile did not stop early, so nothing is to resume.');
  }
  return runProfile(parts, profile, latest.request, { like: latest, earlier: latest });
}

/** The server sees only the documents of its own languages, and reads any other from the disk. */
function requireShownText({ sources }: Plan): void {
  const unseen = workspace.textDocuments.find(
    ({ uri, isDirty, languageId }) =>
      isDirty && !isLanguage(languageId) && sources.some(({ path }) => path === fileOf(uri)),
  );
  if (unseen) throw new Error(`The run reads ${unseen.fileName}, so save that first.`);
}

/** A run may wait long for its turn, and its profile get another name meanwhile. */
async function trackRenames(
  starting: Promise<ActiveRun | undefined>,
): Promise<ActiveRun | undefined> {
  const renames: FileRenameEvent['files'][number][] = [];
  const listener = workspace.onDidRenameFiles(({ files }) => renames.push(...files));
  const active = await starting.finally(() => listener.dispose());
  if (!active) return undefined;
  for (const { oldUri, newUri } of renames) noteRename(active.run.id, oldUri.fsPath, newUri.fsPath);
  return reloadActiveRun(active);
}

async function start(
  profile: string,
  target: string,
  order: () => Promise<Order>,
  showHosts: StartCallbacks['showHosts'],
): Promise<ActiveRun | undefined> {
  const wait = new DelayedProgress(profile, `checking ${target}`);
  try {
    const active = await startRun(await order(), {
      signal: wait.cancelled,
      ask: askForConsent,
      warn: showWarning,
      queued: (machine) => wait.report(`waiting for another run on ${machine} to end`),
      showHosts,
    });
    if (wait.cancelled.aborted) await createTarget(active.address).cancel(active.run);
    return active;
  } catch (error) {
    const wasDeclined = problemsOf(error).some(({ code }) => code === 'no-consent');
    if (error === wait.cancelled.reason || wasDeclined) return undefined;
    throw error;
  } finally {
    wait.end();
  }
}

const SHOW_AFTER_MS = 400;

/** A progress item with Cancel, which shows only if the wait is long enough to notice. */
export class DelayedProgress {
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
