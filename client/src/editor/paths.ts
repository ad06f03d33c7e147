// Translates between the plan's paths and spans, and the editor's URIs and ranges.
import { basename, dirname, isAbsolute, join } from 'node:path';
import { Range, Uri, window, workspace } from 'vscode';
import type { Plan } from '#common/plan';
import type { Span } from '#common/span';

/** `package.json` has the same pattern, to hide the commands that run a profile. */
const IN_RECORD = /^(.*[\\/]\.benchlens[\\/]results[\\/][^\\/]+)[\\/]/;

/** As the plan names a file. One that is on no disk goes by its URI. */
export function fileOf(uri: Uri): string {
  return uri.scheme === 'file' ? uri.fsPath : uri.toString();
}

export function uriOf(file: string): Uri {
  return isAbsolute(file) ? Uri.file(file) : Uri.parse(file);
}

export function rangeOf({ line, column, endLine, endColumn }: Span): Range {
  return new Range(line - 1, column - 1, endLine - 1, endColumn - 1);
}

/** Where a place in the text that was run is now. Absent if its line has been edited since. */
export function findCurrentSpan(span: Span, sources: Plan['sources']): Span | undefined {
  const document = workspace.textDocuments.find(({ uri }) => fileOf(uri) === span.file);
  const then = sources.find(({ path }) => path === span.file)?.text.split(/\r\n?|\n/)[
    span.line - 1
  ];
  if (!document || then === undefined) return span;
  const lines = document.getText().split(/\r?\n/);
  const line = lines[span.line - 1] === then ? span.line : lines.indexOf(then) + 1;
  return line === 0 ? undefined : { ...span, line, endLine: span.endLine + line - span.line };
}

/** The folder of the result that a file is stored with, such as the copy of its profile. */
export function findRecordFolder(uri: Uri): string | undefined {
  return uri.scheme === 'file' ? IN_RECORD.exec(uri.fsPath)?.[1] : undefined;
}

/**
 * Where a profile runs from. One that was never saved acts as a file in the workspace's folder. A
 * result's copy does not run, since its relative paths would lead into the result's folder.
 */
export function diskPathOf(uri: Uri): string | undefined {
  if (findRecordFolder(uri) !== undefined) return undefined;
  if (uri.scheme === 'file') return uri.fsPath;
  if (uri.scheme !== 'untitled') return undefined;
  if (isAbsolute(uri.fsPath)) return uri.fsPath;
  const folder = firstFolder();
  return folder === undefined ? undefined : join(folder, basename(uri.path));
}

export function requireDiskPath(uri: Uri): string {
  const path = diskPathOf(uri);
  if (path !== undefined) return path;
  throw new Error(
    findRecordFolder(uri) === undefined
      ? 'This profile is not on a disk. Save it in a folder first.'
      : 'This file is a copy that is stored with a result. Open the original profile, or save this copy in another folder.',
  );
}

/** The folder that gets results and a configuration, where none above the profile has them. */
export function findProjectFolder(path: string): string {
  return workspace.getWorkspaceFolder(Uri.file(path))?.uri.fsPath ?? dirname(path);
}

/** Whether this window shows what happens to a profile. */
export function isInThisWindow(path: string): boolean {
  const isOpen = workspace.textDocuments.some(({ uri }) => diskPathOf(uri) === path);
  return isOpen || workspace.getWorkspaceFolder(Uri.file(path)) !== undefined;
}

export function firstFolder(): string | undefined {
  return workspace.workspaceFolders?.find(({ uri }) => uri.scheme === 'file')?.uri.fsPath;
}

/** Of a workspace's folders, the one that the user is working in. */
export function currentFolder(): string | undefined {
  const uri = window.activeTextEditor?.document.uri;
  const folder = uri?.scheme === 'file' ? workspace.getWorkspaceFolder(uri) : undefined;
  return folder?.uri.fsPath ?? firstFolder();
}
