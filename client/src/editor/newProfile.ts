// The ways to a first profile: New Profile, Open Sample and the walkthrough.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { commands, Uri, window, InputBoxValidationSeverity } from 'vscode';
import type { ExtensionContext, InputBoxValidationMessage } from 'vscode';
import { errorCode, reasonAndRemedy } from '#common/errors';
import { writeNew, makeFolder } from '#common/files/atomic';
import { tryStat } from '#common/files/disk';
import { suffixedSize } from '#common/words';
import {
  isDevice,
  validatePlace,
  validateSize,
  fillTemplate,
  readSummaryComment,
  TEMPLATES,
} from '#gallery/templates';
import type { Template, TemplateOptions } from '#gallery/templates';
import { escapeMessage } from './messages';
import { currentFolder } from './paths';

/** Asks for a template, a place and a size, and opens a new file with the profile. */
export async function newProfile(context: ExtensionContext): Promise<void> {
  const sample = await pickSample(context, 'New Profile (1/3): which workload?');
  if (!sample) return;
  const { template, text } = sample;
  const folder = folderForProfiles(context);
  const answers = await askForData(template, folder, ['New Profile (2/3)', 'New Profile (3/3)']);
  if (answers) await saveAndShow(fillTemplate(template, text, answers), folder, template);
}

/** Asks for the place and the size of a new profile's data. `steps` begin the two titles. */
export async function askForData(
  template: Template,
  folder: string,
  steps: readonly [string, string],
): Promise<TemplateOptions | undefined> {
  const place = await window.showInputBox({
    title: `${steps[0]}: where should the test data go?`,
    prompt: `Enter a folder on the storage that you want to measure${template.takesDevice ? ', or a device such as /dev/nvme1n1' : ''}. A dot (.) means the profile's folder, or the working folder (workDir) on a remote target.`,
    value: '.',
    ignoreFocusOut: true,
    validateInput: (typed) => checkTypedPlace(typed.trim(), folder, template),
  });
  if (place === undefined) return undefined;
  if (isDevice(place.trim())) return { place: place.trim() };

  const size = await window.showInputBox({
    title: `${steps[1]}: how much data?`,
    prompt:
      'Enter the total size, such as 512m or 4g. To measure the storage and not its cache, use several times the size of the cache.',
    value: suffixedSize(template.bytes),
    ignoreFocusOut: true,
    validateInput: (typed) => escapeMessage(validateSize(typed, template) ?? ''),
  });
  if (size === undefined) return undefined;

  const goesOn = await offerFolder(resolve(folder, place.trim()));
  return goesOn ? { place: place.trim(), size } : undefined;
}

export function saveAndShow(text: string, folder: string, { file }: Template): Promise<void> {
  return showNewProfile(saveAsNew(text, folder, file));
}

/** Gives whether to go on. The folder may be meant for a target, and then it is not made here. */
async function offerFolder(path: string): Promise<boolean> {
  if (existsSync(path)) return true;
  const create = { label: 'Create the folder', detail: `${path} does not exist on this machine.` };
  const leave = {
    label: 'Do not create it',
    detail: 'The folder is on a remote target, or I will create it myself.',
  };
  const options = { title: 'New Profile: create its folder?', ignoreFocusOut: true };
  const chosen = await window.showQuickPick([create, leave], options);
  try {
    if (chosen === create) makeFolder(path);
  } catch (error) {
    throw new Error(`${path} cannot be created: ${reasonAndRemedy(error)}`, { cause: error });
  }
  return chosen !== undefined;
}

/** The place may be meant for another machine, so one that is not here is no error. */
function checkTypedPlace(
  place: string,
  base: string,
  template: Template,
): string | InputBoxValidationMessage | undefined {
  const problem = validatePlace(place, template);
  if (problem !== undefined) return problem;
  const stats = tryStat(resolve(base, place));
  if (isDevice(place)) {
    if (stats?.isDirectory())
      return 'This is a folder of devices. Enter the full path of one device.';
    const message =
      'The whole device will be used. A run that writes destroys its data, so BenchLens will ask you first.';
    return { message, severity: InputBoxValidationSeverity.Warning };
  }
  if (stats?.isDirectory()) return undefined;
  if (stats) return 'This is not a folder. Enter a folder for the scratch files.';
  const message =
    'This folder does not exist on this machine. You will be asked whether to create it.';
  return { message, severity: InputBoxValidationSeverity.Info };
}

/** Under the first free name: `oltp.vdb`, `oltp-2.vdb`, and so on. */
function saveAsNew(text: string, folder: string, file: string): string {
  const { name, ext } = parse(file);
  for (let number = 1; ; number++) {
    const path = join(folder, number === 1 ? file : `${name}-${number}${ext}`);
    try {
      writeNew(path, text);
      return path;
    } catch (error) {
      if (errorCode(error) === 'EEXIST') continue;
      throw new Error(`${path} cannot be written: ${reasonAndRemedy(error)}`, { cause: error });
    }
  }
}

/** Copies a sample to where it can run, and opens it. A file of that name is opened as it is. */
export async function openSample(context: ExtensionContext): Promise<void> {
  const sample = await pickSample(context, 'Open which sample?');
  if (!sample) return;
  const copy = join(folderForProfiles(context), sample.template.file);
  if (!existsSync(copy)) writeNew(copy, sample.text);
  await showNewProfile(copy);
}

export async function openWalkthrough({ extension }: ExtensionContext): Promise<void> {
  const open = (): Thenable<unknown> =>
    commands.executeCommand('workbench.action.openWalkthrough', `${extension.id}#gettingStarted`);
  const before = window.tabGroups.all.flatMap(({ tabs }) => tabs);
  // VS Code reads the walkthroughs of extensions only after the first call, which shows its own.
  await open();
  for (let tries = 0; tries < 20; tries++) {
    await setTimeout(100);
    const tab = window.tabGroups.activeTabGroup.activeTab;
    if (!tab || before.includes(tab) || tab.input !== undefined) continue;
    await setTimeout(200);
    if (tab.label.includes('BenchLens')) return;
    await window.tabGroups.close(tab);
    break;
  }
  await open();
}

/** Also ticks the walkthrough's first step, which a command that was left with Escape must not. */
async function showNewProfile(path: string): Promise<void> {
  await window.showTextDocument(Uri.file(path));
  await commands.executeCommand('setContext', 'benchlens.hasMadeProfile', true);
}

async function pickSample(
  context: ExtensionContext,
  title: string,
): Promise<{ template: Template; text: string } | undefined> {
  const choices = TEMPLATES.map((template) => {
    const text = readFileSync(context.asAbsolutePath(join('samples', template.file)), 'utf8');
    const description = suffixedSize(template.bytes);
    return { label: template.file, description, detail: readSummaryComment(text), template, text };
  });
  return window.showQuickPick(choices, { title, matchOnDetail: true });
}

/** The workspace's folder, or without one, a folder of the extension's own. */
export function folderForProfiles(context: ExtensionContext): string {
  const folder = currentFolder() ?? join(context.globalStorageUri.fsPath, 'samples');
  mkdirSync(folder, { recursive: true });
  return folder;
}
