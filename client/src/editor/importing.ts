import { join } from 'node:path';
import { env, window } from 'vscode';
import { recordText } from '../report/recordText';
import { importPath, importSource } from '../results/importers';
import type { Stored } from '../results/store';
import type { Parts } from './parts';
import { diskPathOf, firstFolder } from './places';

/** Reads another tool's output into a record, and shows its figures. */
export async function importResults({ records, pages }: Parts): Promise<void> {
  const editor = window.activeTextEditor;
  const ownPath = editor && diskPathOf(editor.document.uri);
  const fromText = async (text: string, path: string | undefined): Promise<Stored[]> => {
    if (path === undefined) throw new Error('Open a folder first: the results are kept there.');
    const source = { name: path, chunks: [Buffer.from(text)], time: new Date() };
    return [await importSource(source, records.storeFor(path))];
  };
  const fromEditor = (): Promise<Stored[]> =>
    fromText(
      editor?.document.getText(editor.selection.isEmpty ? undefined : editor.selection) ?? '',
      ownPath,
    );
  const fromClipboard = async (): Promise<Stored[]> => {
    const folder = firstFolder();
    return fromText(await env.clipboard.readText(), folder && join(folder, 'clipboard'));
  };
  const fromFiles = async (): Promise<Stored[]> => {
    const imported: Stored[] = [];
    for (const { fsPath } of (await window.showOpenDialog({ canSelectMany: true })) ?? []) {
      const store = records.storeFor(join(firstFolder() ?? join(fsPath, '..'), 'import'));
      imported.push(...(await importPath(fsPath, store)));
    }
    return imported;
  };

  const choices = [
    ...(editor
      ? [{ label: editor.selection.isEmpty ? 'This File' : 'The Selection', read: fromEditor }]
      : []),
    { label: 'The Clipboard', read: fromClipboard },
    { label: 'Other Files…', read: fromFiles },
  ];
  const chosen = await window.showQuickPick(choices, { title: 'Import results from' });
  const imported = (await chosen?.read()) ?? [];
  const [first] = imported;
  if (!first) return;
  const text = imported.map((record) => recordText(record)).join('\n\n');
  await pages.show(`Imported ${first.imported?.from ?? ''}`, first.id, () => text);
}
