import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Uri, window, type ExtensionContext } from 'vscode';
import { suffixedSize } from '../../../server/src/common/words';
import { summaryOf, TEMPLATES, type Template } from '../gallery/templates';
import { writeNew } from '../results/atomic';
import { currentFolder } from './places';

export interface Sample {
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
}

export async function pickSample(
  context: ExtensionContext,
  title: string,
): Promise<Sample | undefined> {
  const choices = TEMPLATES.map((template) => {
    const text = readFileSync(context.asAbsolutePath(join('samples', template.file)), 'utf8');
    const description = suffixedSize(template.bytes);
    return { label: template.file, description, detail: summaryOf(text), template, text };
  });
  return window.showQuickPick(choices, { title, matchOnDetail: true });
}

/** The workspace's folder, or without one, a folder of the extension's own. */
export function folderForProfiles(context: ExtensionContext): string {
  const folder = currentFolder() ?? join(context.globalStorageUri.fsPath, 'samples');
  mkdirSync(folder, { recursive: true });
  return folder;
}
