import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { commands, Uri, window, type ExtensionContext } from 'vscode';
import { suffixedSize } from '#common/words';
import { readSummaryComment, TEMPLATES, type Template } from '#gallery/templates';
import { writeNew } from '#common/files/atomic';
import { currentFolder } from './places';

export interface SampleFile {
  readonly template: Template;
  readonly text: string;
}

/** Copies a sample to where it can run, and opens it. A file of that name is opened as it is. */
export async function openSample(context: ExtensionContext): Promise<void> {
  const sample = await pickSample(context, 'Open which sample?');
  if (!sample) return;
  const copy = join(folderForProfiles(context), sample.template.file);
  if (!existsSync(copy)) writeNew(copy, sample.text);
  await window.showTextDocument(Uri.file(copy));
  await noteProfileMade();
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

/** Ticks the walkthrough's first step, which a command that was left with Escape must not. */
export async function noteProfileMade(): Promise<void> {
  await commands.executeCommand('setContext', 'benchlens.hasMadeProfile', true);
}

export async function pickSample(
  context: ExtensionContext,
  title: string,
): Promise<SampleFile | undefined> {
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
