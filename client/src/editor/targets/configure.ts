import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import { Range, Uri, workspace, WorkspaceEdit } from 'vscode';
import { CONFIGURATION_FILE, type LoadedConfiguration } from '#common/configuration';
import { writeNew } from '#common/files/atomic';
import { NOT_UTF8, UNDECODED } from '#common/source';

export interface ConfigurationEdit {
  readonly at: readonly string[];
  readonly value: unknown;
}

/** Changes `benchlens.json` through the editor, which keeps its comments, layout and encoding. */
export async function editConfiguration(
  { path }: LoadedConfiguration,
  home: string,
  changes: readonly ConfigurationEdit[],
): Promise<void> {
  const file = path ?? join(home, CONFIGURATION_FILE);
  if (!existsSync(file)) writeNew(file, '{}\n');
  const document = await workspace.openTextDocument(Uri.file(file));
  if (document.isDirty) throw new Error(`${file} has unsaved changes. Save it first.`);
  // Saving would write U+FFFD in the place of the bytes that did not decode.
  if (document.getText().includes(UNDECODED)) throw new Error(`${file} ${NOT_UTF8}`);

  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  const text = changes.reduce(
    (before, { at, value }) =>
      applyEdits(before, modify(before, [...at], value, { formattingOptions })),
    document.getText(),
  );
  if (text === document.getText()) return;
  const edit = new WorkspaceEdit();
  edit.replace(document.uri, new Range(0, 0, document.lineCount, 0), text);
  const isSaved = (await workspace.applyEdit(edit)) && (await document.save());
  if (!isSaved)
    throw new Error(`${file} could not be saved. See that it is writable and has room.`);
}
