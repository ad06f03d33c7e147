import { constants, copyFileSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Uri, window, type ExtensionContext } from 'vscode';
import { errorCode } from '../../../server/src/common/errors';
import { firstFolder } from './places';

/** Copies a sample to where it can run, and opens it. A file of that name is opened as it is. */
export async function openSample(context: ExtensionContext): Promise<void> {
  const samples = context.asAbsolutePath('samples');
  const choices = readdirSync(samples)
    .filter((name) => /\.(vdb|inp)$/.test(name))
    .map((label) => ({ label, detail: summaryOf(join(samples, label)) }));
  const chosen = await window.showQuickPick(choices, { title: 'Open which sample?' });
  if (!chosen) return;

  const folder = firstFolder() ?? join(context.globalStorageUri.fsPath, 'samples');
  const copy = join(folder, chosen.label);
  mkdirSync(folder, { recursive: true });
  try {
    copyFileSync(join(samples, chosen.label), copy, constants.COPYFILE_EXCL);
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  }
  await window.showTextDocument(Uri.file(copy));
}

function summaryOf(path: string): string {
  return /^[#!] (.*)/m.exec(readFileSync(path, 'utf8'))?.[1] ?? '';
}
