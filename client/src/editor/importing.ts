import { join } from 'node:path';
import { env, ProgressLocation, Uri, window, workspace } from 'vscode';
import { isLanguage } from '#common/languages';
import { selectSides } from '#results/compare/sides';
import { importPaths, importSource, type ImportOptions } from '#results/import';
import { pastedSource } from '#results/import/source';
import type { Store } from '#results/store';
import { showError, showWarning } from './messages';
import { toSubjectSide } from './panel/subject';
import { diskPathOf, currentFolder } from './paths';
import type { Services } from './services';

/** Files and folders, or a text with the path that it goes by. */
interface Origin {
  readonly paths: readonly string[];
  readonly text?: string;
}

interface OriginChoice {
  readonly label: string;
  readonly origin: () => Origin | Promise<Origin>;
}

/**
 * Reads another tool's output into records, and shows them. The explorer's menu passes what was
 * clicked, and then all that is selected.
 */
export async function importResults(
  services: Services,
  uri?: unknown,
  all?: unknown,
): Promise<void> {
  const uris = (Array.isArray(all) ? all : [uri]).filter((entry) => entry instanceof Uri);
  const origin = uris.length > 0 ? originAt(uris) : await askForOrigin();
  const [path] = origin?.paths ?? [];
  if (!origin || path === undefined) return;
  const answer = await window.showInputBox({
    title: 'Label for the imported results',
    prompt:
      'A label names the system that was measured, for comparisons. Leave it empty for no label.',
    placeHolder: 'For example: RAID 0',
    ignoreFocusOut: true,
  });
  if (answer === undefined) return;

  const label = answer.trim() || undefined;
  const store = storeFor(services, path);
  const skipped: string[] = [];
  const importing: ImportOptions = {
    store,
    label,
    plan: (text) => services.server.planOfText(text),
    onSkipped: (message) => skipped.push(message),
    onRelabelled: showWarning,
  };
  const { records, failure } = await window.withProgress(
    { location: ProgressLocation.Window, title: 'Importing results' },
    () =>
      origin.text === undefined
        ? importPaths(origin.paths, importing)
        : importSource(pastedSource(path, Buffer.from(origin.text)), importing),
  );
  if (failure) showError(failure.message);
  const others = skipped.length > 1 ? ` (This is the first of ${skipped.length} reasons.)` : '';
  if (skipped.length > 0) showWarning(`Not everything was imported. ${skipped[0]}${others}`);
  if (records.length === 0) return;
  await services.records.refresh();
  const sides = selectSides(records, store.list().records).map(toSubjectSide);
  services.panel.show({ store, sides });
}

async function askForOrigin(): Promise<Origin | undefined> {
  // Windows and Linux have no dialog that offers both files and folders.
  const choices: OriginChoice[] = [
    ...editorChoices(),
    { label: 'The Clipboard', origin: readClipboard },
    { label: 'Other Files…', origin: () => askForPaths('files') },
    { label: 'A Folder…', origin: () => askForPaths('folders') },
  ];
  return (await window.showQuickPick(choices, { title: 'Import results from' }))?.origin();
}

function editorChoices(): OriginChoice[] {
  if (!window.activeTextEditor) return [];
  const { document, selection } = window.activeTextEditor;
  // A profile or an input holds no results, though a selection in it may be pasted output.
  if (selection.isEmpty && isLanguage(document.languageId)) return [];
  const asText = (): Origin =>
    pasted(document.getText(selection.isEmpty ? undefined : selection), diskPathOf(document.uri));
  if (!selection.isEmpty) return [{ label: 'The Selection', origin: asText }];
  const isOnDisk = document.uri.scheme === 'file' && !document.isDirty;
  return [{ label: 'This File', origin: isOnDisk ? () => originAt([document.uri]) : asText }];
}

async function readClipboard(): Promise<Origin> {
  return pasted(await env.clipboard.readText(), inWorkspace('clipboard'));
}

async function askForPaths(what: 'files' | 'folders'): Promise<Origin> {
  const uris = await window.showOpenDialog({
    openLabel: 'Import',
    canSelectMany: true,
    canSelectFiles: what === 'files',
    canSelectFolders: what === 'folders',
  });
  return originAt(uris ?? []);
}

function originAt(uris: readonly Uri[]): Origin {
  return { paths: uris.map(({ fsPath }) => fsPath) };
}

function pasted(text: string, path = inWorkspace('pasted text')): Origin {
  return { paths: [path], text };
}

function inWorkspace(name: string): string {
  const folder = currentFolder();
  if (folder === undefined)
    throw new Error('Open a folder first. The imported results will be stored in it.');
  return join(folder, name);
}

/** What comes from outside the workspace is kept inside it, and not in somebody else's folder. */
function storeFor({ records }: Services, path: string): Store {
  const own = workspace.getWorkspaceFolder(Uri.file(path))?.uri.fsPath;
  // A store is looked for above a path, and that of the workspace's own folder lies inside it.
  if (own !== undefined) return records.storeFor(own === path ? join(own, 'import') : path);
  const folder = currentFolder();
  return records.storeFor(folder === undefined ? path : join(folder, 'import'));
}
