import { join } from 'node:path';
import { env, Uri, window, workspace } from 'vscode';
import { recordText } from '../report/recordText';
import { importPath, importSources, type Importing } from '../results/importers';
import { pastedSource } from '../results/importers/source';
import type { Stored } from '../results/store';
import type { Parts } from './parts';
import { diskPathOf, firstFolder } from './places';

/** Reads another tool's output into a record, and shows its figures. */
export async function importResults(parts: Parts): Promise<void> {
  const choices = [
    ...editorChoices(parts),
    { label: 'The Clipboard', read: () => fromClipboard(parts) },
    { label: 'Other Files…', read: () => fromFiles(parts) },
  ];
  const chosen = await window.showQuickPick(choices, { title: 'Import results from' });
  const imported = (await chosen?.read()) ?? [];
  const [first] = imported;
  if (!first) return;
  const text = imported.map((record) => recordText(record)).join('\n\n');
  await parts.pages.show(`Imported ${first.imported?.from ?? ''}`, first.id, () => text);
}

function editorChoices(parts: Parts): { label: string; read: () => Promise<Stored[]> }[] {
  if (!window.activeTextEditor) return [];
  const { document, selection } = window.activeTextEditor;
  const text = document.getText(selection.isEmpty ? undefined : selection);
  const read = (): Promise<Stored[]> => fromText(parts, text, diskPathOf(document.uri));
  return [{ label: selection.isEmpty ? 'This File' : 'The Selection', read }];
}

async function fromClipboard(parts: Parts): Promise<Stored[]> {
  const folder = firstFolder();
  return fromText(parts, await env.clipboard.readText(), folder && join(folder, 'clipboard'));
}

async function fromFiles(parts: Parts): Promise<Stored[]> {
  const imported: Stored[] = [];
  for (const { fsPath } of (await window.showOpenDialog({ canSelectMany: true })) ?? []) {
    imported.push(...(await importPath(fsPath, importingFor(parts, fsPath))));
  }
  return imported;
}

async function fromText(parts: Parts, text: string, path: string | undefined): Promise<Stored[]> {
  if (path === undefined) throw new Error('Open a folder first: the results are kept there.');
  return importSources(
    path,
    [await pastedSource(path, Buffer.from(text))],
    importingFor(parts, path),
  );
}

/** What comes from outside the workspace is kept inside it, and not in somebody else's folder. */
function importingFor({ records, profiles }: Parts, path: string): Importing {
  const folder = workspace.getWorkspaceFolder(Uri.file(path)) ? undefined : firstFolder();
  const store = records.storeFor(folder === undefined ? path : join(folder, 'import'));
  return { store, plan: (text) => profiles.planOfText(text) };
}
