// Which run a Cancel means, and where the editor shows that button.
import { basename } from 'node:path';
import { commands, Disposable, Uri, window, workspace } from 'vscode';
import { currentProfilePath } from '#run/lifecycle/active';
import { escapeLabel, showInfo } from '../messages';
import { diskPathOf } from '../paths';
import type { Services } from '../services';

/** The title bar's Cancel takes the place of Run, and so would get the second half of a double click. */
const DOUBLE_CLICK_MS = 1000;

interface Cancellable {
  readonly path: string;
  readonly description: string;
  readonly cancel: () => unknown;
}

/**
 * `subject` is a run's id, or a profile's URI. Without one it is the active profile. A run is cancelled
 * without a question only if it is that profile's one run.
 */
export async function cancelRun(services: Services, subject: unknown): Promise<unknown> {
  const all = listCancellable(services);
  if (typeof subject === 'string') {
    const queued = services.queue.all.find(({ id }) => id === subject);
    return queued ? queued.cancelling.abort() : services.runs.cancel(subject);
  }
  if (subject instanceof Uri && Date.now() - services.queue.lastClickAt < DOUBLE_CLICK_MS)
    return undefined;
  if (all.length === 0) return showInfo('No run is in progress.');
  const uri = subject instanceof Uri ? subject : window.activeTextEditor?.document.uri;
  const own = all.filter(({ path }) => uri && path === diskPathOf(uri));
  if (own.length === 1) return own[0]?.cancel();
  const choices = [...new Set([...own, ...all])].map(({ path, description, cancel }) => ({
    label: escapeLabel(basename(path)),
    description: escapeLabel(description),
    cancel,
  }));
  return (await window.showQuickPick(choices, { title: 'Cancel which run?' }))?.cancel();
}

/** Keeps the context keys of the title bar and the Command Palette up to date. */
export function showCancelButtons(services: Services): Disposable {
  let shown = '';
  const update = (): void => {
    const paths = new Set(listCancellable(services).map(({ path }) => path));
    const uris = workspace.textDocuments
      .map(({ uri }) => uri)
      .filter((uri) => paths.has(diskPathOf(uri) ?? ''));
    const wanted = JSON.stringify([paths.size, uris.map(String)]);
    if (wanted === shown) return;
    shown = wanted;
    void commands.executeCommand('setContext', 'benchlens.isRunning', paths.size > 0);
    void commands.executeCommand('setContext', 'benchlens.runningProfiles', uris);
  };
  update();
  return Disposable.from(
    services.runs.onDidChange(update),
    services.queue.onDidChange(update),
    workspace.onDidOpenTextDocument(update),
  );
}

function listCancellable({ runs, queue }: Services): Cancellable[] {
  const running = runs.all.map(({ active }) => {
    const { id } = active.procedure ?? active.run;
    const description = `running on ${active.address.name}`;
    return { path: currentProfilePath(active), description, cancel: () => runs.cancel(id) };
  });
  const queued = queue.all.map(({ submission: { path, sides }, cancelling }) => {
    const description = `queued on ${sides[0]?.address.name}`;
    return { path, description, cancel: () => cancelling.abort() };
  });
  return [...running, ...queued];
}
