// New Profile from Observed Load: watches a device, or reads iostat's output, and imitates that.
import { join } from 'node:path';
import { env, ProgressLocation, window } from 'vscode';
import type { ExtensionContext, QuickPickItem } from 'vscode';
import { describeError } from '#common/errors';
import type { ObservedLoad } from '#common/observedLoad';
import { durationText } from '#common/words';
import { parseIostat } from '#formats/iostat';
import { describeLoad, OBSERVED_SECONDS, OBSERVED_TEMPLATE } from '#gallery/observed';
import { requireLoad, writeObservedProfile } from '#gallery/observed';
import { observeDevice, surveyDevices } from '#run/observe';
import { findTarget, listTargets } from '#run/targets';
import { escapeLabel, escapeMessage } from './messages';
import { askForData, folderForProfiles, saveAndShow } from './newProfile';
import type { Services } from './services';

interface LoadSource extends QuickPickItem {
  readonly read: () => Promise<ObservedLoad | undefined>;
}

const TITLE = 'New Profile from Observed Load';

export async function newObservedProfile(
  services: Services,
  context: ExtensionContext,
): Promise<void> {
  const folder = folderForProfiles(context);
  const editor = window.activeTextEditor;
  const selection = editor?.document.getText(editor.selection) ?? '';
  const fromSelection = {
    label: 'Read the selection',
    detail: 'Use this if the selected text is the output of iostat -x.',
    read: () => pickFromIostat(selection),
  };
  const sources: LoadSource[] = [
    ...(selection.trim() === '' ? [] : [fromSelection]),
    {
      label: 'Watch a device',
      detail: "Reads the kernel's counters on a Linux target. The device is not opened.",
      read: () => watchDevice(services, folder),
    },
    {
      label: 'Read the clipboard',
      detail: 'Copy the output of iostat -x 5 7 first.',
      read: async () => pickFromIostat(await env.clipboard.readText()),
    },
  ];
  const source = await window.showQuickPick(sources, { title: TITLE, ignoreFocusOut: true });
  const load = await source?.read().catch((error: unknown) => {
    // A target's failure is no refused run, and so is shown as a plain error.
    throw new Error(describeError(error), { cause: error });
  });
  if (!load) return;
  requireLoad(load);
  const answers = await askForData(OBSERVED_TEMPLATE, folder, [TITLE, TITLE]);
  if (answers) await saveAndShow(writeObservedProfile(load, answers), folder, OBSERVED_TEMPLATE);
}

async function pickFromIostat(text: string): Promise<ObservedLoad | undefined> {
  const loads = parseIostat(text);
  return loads.length === 1 ? loads[0] : pickDevice(loads);
}

async function pickDevice(loads: readonly ObservedLoad[]): Promise<ObservedLoad | undefined> {
  const choices = loads.map((load) => ({
    label: escapeLabel(load.device),
    description: describeLoad(load),
    load,
  }));
  const options = { title: `${TITLE}: which device?`, ignoreFocusOut: true };
  return (await window.showQuickPick(choices, options))?.load;
}

async function watchDevice(
  { targets }: Services,
  folder: string,
): Promise<ObservedLoad | undefined> {
  const configured = await targets.readConfiguration(join(folder, 'profile'));
  const names = new Set([findTarget(configured).name, ...listTargets(configured).keys()]);
  const choices = [...names].map((name) => ({ label: escapeLabel(name), name }));
  const options = { title: `${TITLE}: on which target?`, ignoreFocusOut: true };
  const target = choices.length === 1 ? choices[0] : await window.showQuickPick(choices, options);
  if (!target) return undefined;
  const address = findTarget(configured, target.name);

  const location = ProgressLocation.Notification;
  const looking = { location, title: escapeMessage(`Reading the devices of ${target.name}`) };
  const loads = await window.withProgress(looking, () => surveyDevices(address));
  if (loads.length === 0)
    throw new Error(`${target.name} has no block devices to watch. Choose another target.`);
  const device = (await pickDevice(loads))?.device;
  if (device === undefined) return undefined;
  const seconds = await askForSeconds();
  if (seconds === undefined) return undefined;

  const title = escapeMessage(`Observing ${device} on ${target.name}`);
  return window.withProgress({ location, title, cancellable: true }, async (progress, token) => {
    const cancel = new AbortController();
    token.onCancellationRequested(() => cancel.abort());
    const onProgress = (passed: number): void =>
      progress.report({
        message: `${durationText(Math.max(0, seconds - passed))} left`,
        increment: passed > 0 ? 100 / seconds : 0,
      });
    try {
      return await observeDevice(address, device, { seconds, signal: cancel.signal, onProgress });
    } catch (error) {
      if (cancel.signal.aborted) return undefined;
      throw error;
    }
  });
}

async function askForSeconds(): Promise<number | undefined> {
  const { usual, most } = OBSERVED_SECONDS;
  const typed = await window.showInputBox({
    title: `${TITLE}: for how many seconds?`,
    prompt: 'Keep the application at its usual work for the whole of this time.',
    value: String(usual),
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^\s*\d+\s*$/.test(text) && Number(text) >= 1 && Number(text) <= most
        ? undefined
        : `Enter a whole number from 1 to ${most}.`,
  });
  return typed === undefined ? undefined : Number(typed);
}
