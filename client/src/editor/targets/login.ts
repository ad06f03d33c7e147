// The editor's prompts for ssh and sudo, and the way to log in after one was declined or a reload.
import { CancellationTokenSource, commands, env, window } from 'vscode';
import { describeError } from '#common/errors';
import { listLaunchedRuns } from '#run/lifecycle/active';
import { onLoginNeeded } from '#run/targets/login';
import type { LoginPrompt, Prompter } from '#run/targets/prompts';
import { runScript } from '#run/targets/transport';
import { connectionTo } from '#common/targets';
import { askInDialog, escapeMessage, showInfo } from '../messages';
import type { Services } from '../services';
import { findAttachedTarget } from './attach';

const LOG_IN = 'Log In';
const TIMEOUT_MS = 30_000;
const CONFIRMATION_MS = 5000;

export const editorPrompter: Prompter = {
  ask: (prompt, signal) => (prompt.kind === 'secret' ? askSecret(prompt, signal) : confirm(prompt)),
  tell: showInfo,
};

export const LOG_IN_REMEDY = {
  [LOG_IN]: (): unknown => commands.executeCommand('benchlens.logIn'),
};

/** Logs in to the machines of the runs that are going or queued, and to the attached target. */
export async function logIn(services: Services): Promise<void> {
  const attached = await findAttachedTarget(services).catch(() => undefined);
  const runs = listLaunchedRuns();
  // A run is closed as soon as its target answers, and its hosts must be reachable by then.
  const hosts = runs.flatMap(({ parts = [] }) => parts.filter(({ address }) => address.via));
  const queued = services.queue.all.flatMap(({ submission }) => submission.sides);
  const all = [...hosts, ...runs, ...queued].map(({ address }) => address).concat(attached ?? []);
  const failures = new Set<string>();
  for (const address of new Map(all.map((one) => [JSON.stringify(one), one])).values()) {
    const { isLocal, usesSudo } = connectionTo(address);
    if (isLocal && !usesSudo) continue;
    await runScript(address, '', { timeoutMs: TIMEOUT_MS })
      .next()
      .catch((error: unknown) => failures.add(describeError(error)));
    services.targets.forget(address);
  }
  if (failures.size > 0) throw new Error([...failures].join(' '));
  window.setStatusBarMessage('$(check) Logged in', CONFIRMATION_MS);
}

/** Work in the background never opens a prompt, which would catch what the user is typing elsewhere. */
export function offerLogins(): { dispose(): void } {
  return onLoginNeeded((address) => {
    const { name } = address.via ?? address;
    // Without a run, the status bar is enough.
    if (!listLaunchedRuns().some((run) => run.address.name === name)) return;
    const message = `The run on ${name} continues. Log in to follow it and to fetch its result.`;
    void window
      .showInformationMessage(escapeMessage(message), LOG_IN)
      .then((chosen) => chosen && LOG_IN_REMEDY[LOG_IN]());
  });
}

async function askSecret(
  { title, text }: LoginPrompt,
  signal: AbortSignal,
): Promise<string | undefined> {
  const cancelling = new CancellationTokenSource();
  const cancel = (): void => cancelling.cancel();
  signal.addEventListener('abort', cancel);
  const prompt = escapeMessage(text.trim().replace(/\s+/g, ' '));
  try {
    const options = { title, prompt, password: true, ignoreFocusOut: true };
    return await window.showInputBox(options, cancelling.token);
  } finally {
    signal.removeEventListener('abort', cancel);
    cancelling.dispose();
  }
}

/** The text usually has a host key's fingerprint, to check or to send to an administrator. */
async function confirm(prompt: LoginPrompt): Promise<string | undefined> {
  const buttons = { harmless: 'Copy Text', consenting: ['Connect'], declining: 'Do Not Connect' };
  const chosen = await askInDialog(prompt.title, prompt.text, buttons);
  if (chosen !== buttons.harmless) return chosen && 'yes';
  await env.clipboard.writeText(prompt.text);
  return confirm(prompt);
}
