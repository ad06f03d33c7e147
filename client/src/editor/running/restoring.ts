// What an editor finds in the state folder: runs that were queued before a reload, and damaged entries.
import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { Disposable, Uri, window, workspace } from 'vscode';
import { errorProblems, explainError } from '#common/errors';
import type { Plan } from '#common/plan';
import { activeRuns, explainDamagedEntry } from '#run/lifecycle/active';
import type { Lease } from '#run/procedures/lease';
import type { PlannedSide } from '#run/procedures/turns';
import { createQueueLease, deleteQueuedRun, findChange, queuedRuns } from '#run/queued';
import type { QueuedRun, QueuedSide, Submission } from '#run/queued';
import { findTarget } from '#run/targets';
import { withoutPrompts, withPrompts } from '#run/targets/prompts';
import { showError, showInfo, showWarning } from '../messages';
import { isInThisWindow } from '../paths';
import type { Services } from '../services';
import { editorPrompter } from '../targets/login';
import { submit } from './launch';

const POLL_MS = 2000;

/** After a longer time without an editor, nobody expects the run to start by itself. */
const RELOAD_MS = 10 * 60_000;

/** Takes over each queued run of this window's profiles whose editor has gone. */
export function restoreQueuedRuns(services: Services): Disposable {
  // An entry can be large, so it is read once, and again only when it is taken over.
  const paths = new Map<string, string>();
  const look = (): void => {
    if (!workspace.isTrusted) return;
    const known = [...paths.keys(), ...services.queue.all.map(({ id }) => id)];
    for (const { id, path } of queuedRuns.all(known)) paths.set(id, path);
    for (const [id, path] of [...paths].toSorted(([a], [b]) => a.localeCompare(b))) {
      if (!queuedRuns.has(id)) paths.delete(id);
      else if (isInThisWindow(path)) takeOver(services, id);
    }
  };
  const poll = withoutPrompts(() => setInterval(look, POLL_MS));
  reportDamagedEntries();
  return new Disposable(() => clearInterval(poll));
}

function takeOver(services: Services, id: string): void {
  const lease = createQueueLease(id);
  const isRecent = Date.now() - lease.renewedAt < RELOAD_MS;
  const queued = lease.take() ? queuedRuns.get(id) : undefined;
  if (!queued) return lease.release();
  restore(services, queued, lease, isRecent).catch((error: unknown) => {
    if (services.queue.isFromClosing(error)) return;
    lease.release();
    deleteQueuedRun(id);
    showFailure(services, queued, error);
  });
}

async function restore(
  services: Services,
  queued: QueuedRun,
  lease: Lease,
  isRecent: boolean,
): Promise<void> {
  const { id, path, sides: kept } = queued;
  if (!kept)
    throw new Error(
      'A side of the comparison contains a secret, and BenchLens does not store secrets. Start the comparison again.',
    );
  const configured = await services.targets.readConfiguration(path);
  const sides: PlannedSide[] = [];
  let change: string | undefined;
  for (const side of kept) {
    const plan = side.plan ?? (await planAgain(services, queued, side));
    const address = findTarget(configured, side.target);
    change ??= findChange(side, plan, address);
    sides.push({ name: side.name, variables: side.variables, setup: side.setup, plan, address });
  }
  const submission: Submission = { ...queued, sides };
  const start = (entry?: { id: string; lease: Lease }): Promise<unknown> =>
    submit(services, submission, entry).catch((error: unknown) =>
      showFailure(services, queued, error),
    );
  if (isRecent && change === undefined) {
    showInfo(`The queued run of ${basename(path)} is back in the queue.`);
    return void start({ id, lease });
  }
  lease.release();
  deleteQueuedRun(id);
  const reason = change === undefined ? 'the editor was closed' : `${change} has changed`;
  showWarning(`The queued run of ${basename(path)} was not started, because ${reason}.`, {
    'Run It Now': () => withPrompts(editorPrompter, start),
  });
}

/** The secrets come from where a click would take them. */
async function planAgain(
  { profiles }: Services,
  { uri }: QueuedRun,
  { variables }: QueuedSide,
): Promise<Plan> {
  const document = await workspace.openTextDocument(Uri.parse(uri));
  const { plan } = await profiles.plan(document, variables);
  if (!plan)
    throw new Error(
      'The profile now has an error, or a variable has no value. Open the profile and run it again.',
    );
  return plan;
}

function showFailure({ problems }: Services, { path, uri }: QueuedRun, error: unknown): void {
  const lead = `The queued run of ${basename(path)} was not started.`;
  const found = errorProblems(error);
  if (found.length > 0) return problems.show(lead, found);
  showError(`${lead} ${explainError(error)}`, {
    'Open Profile': () => window.showTextDocument(Uri.parse(uri)),
  });
}

function reportDamagedEntries(): void {
  const report = (path: string, message: string): void =>
    showWarning(message, { 'Delete the File': () => rmSync(path, { force: true }) });
  for (const path of activeRuns.listDamaged()) report(path, explainDamagedEntry(path));
  for (const path of queuedRuns.listDamaged())
    report(
      path,
      `The state file ${path} is damaged, so a queued run was lost. Start that run again.`,
    );
}
