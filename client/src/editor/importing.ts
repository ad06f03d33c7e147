import { join } from 'node:path';
import { env, Uri, window, workspace } from 'vscode';
import { recordText } from '../report/recordText';
import { importPath, importSource } from '../results/importers';
import type { Store, Stored } from '../results/store';
import type { Parts } from './parts';
import { diskPathOf, firstFolder } from './places';
import type { Records } from './records';

/** Reads another tool's output into a record, and shows its figures. */
export async function importResults({ records, pages }: Parts): Promise<void> {
  const choices = [
    ...editorChoices(records),
    { label: 'The Clipboard', read: () => fromClipboard(records) },
    { label: 'Other Files…', read: () => fromFiles(records) },
  ];
  const chosen = await window.showQuickPick(choices, { title: 'Import results from' });
  const imported = (await chosen?.read()) ?? [];
  const [first] = imported;
  if (!first) return;
  const text = imported.map((record) => recordText(record)).join('\n\n');
  await pages.show(`Imported ${first.imported?.from ?? ''}`, first.id, () => text);
}

function editorChoices(records: Records): { label: string; read: () => Promise<Stored[]> }[] {
  if (!window.activeTextEditor) return [];
  const { document, selection } = window.activeTextEditor;
  const text = document.getText(selection.isEmpty ? undefined : selection);
  const read = (): Promise<Stored[]> => fromText(records, text, diskPathOf(document.uri));
  return [{ label: selection.isEmpty ? 'This File' : 'The Selection', read }];
}

async function fromClipboard(records: Records): Promise<Stored[]> {
  const folder = firstFolder();
  return fromText(records, await env.clipboard.readText(), folder && join(folder, 'clipboard'));
}

async function fromFiles(records: Records): Promise<Stored[]> {
  const imported: Stored[] = [];
  for (const { fsPath } of (await window.showOpenDialog({ canSelectMany: true })) ?? []) {
    imported.push(...(await importPath(fsPath, storeFor(records, fsPath))));
  }
  return imported;
}

async function fromText(
  records: Records,
  text: string,
  path: string | undefined,
): Promise<Stored[]> {
  if (path === undefined) throw new Error('Open a folder first: the results are kept there.');
  const source = { name: path, chunks: [Buffer.from(text)], time: new Date() };
  return [await importSource(source, storeFor(records, path))];
}

/** What comes from outside the workspace is kept inside it, and not in somebody else's folder. */
function storeFor(records: Records, path: string): Store {
  const folder = workspace.getWorkspaceFolder(Uri.file(path)) ? undefined : firstFolder();
  return records.storeFor(folder === undefined ? path : join(folder, 'import'));
}
