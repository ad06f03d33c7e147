// Rename and Find References, which also need the profiles that are not open.
import { accessSync, constants } from 'node:fs';
import * as lsp from 'vscode-languageserver';
import { describeError } from '#common/errors';
import { disk } from '#common/files/disk';
import { isUnreadable, UNDECODED, type SourceFile } from '#common/source';
import type { Edit, Position } from '#common/span';
import { createPause } from '../files/search';
import type { ServerAdapter, RenameSupport } from '../languages/shared/adapter';
import { displayPath } from '../languages/shared/analysis';
import { throwIfCancelled, type Client } from './client';
import { fromPosition, toLocation, toRange, toWorkspaceEdit } from './convert';
import { Includers } from './includers';
import type { Workspace } from './workspace';

export const RENAME_CAPABILITIES: lsp.ServerCapabilities = {
  referencesProvider: true,
  renameProvider: { prepareProvider: true },
  workspace: { workspaceFolders: { supported: true } },
};

interface SymbolContext {
  /** The profile that the cursor's file is, or is a part of. */
  readonly model: object;
  readonly language: ServerAdapter;
  readonly renaming: RenameSupport;
  readonly at: Position;
  readonly includers: Includers;
}

export function serveRename(
  connection: lsp.Connection,
  workspace: Workspace,
  client: Client,
): void {
  const findSymbolContext = async (
    { textDocument, position }: lsp.TextDocumentPositionParams,
    token: lsp.CancellationToken,
  ): Promise<SymbolContext | undefined> => {
    const view = await workspace.view(textDocument.uri);
    if (!view) return undefined;
    const { language, analysis, path } = view;
    const { renaming } = language;
    if (!renaming || !analysis.model) return undefined;
    const includers = new Includers({
      workspace,
      language,
      renaming,
      workspaceFolders: await client.askForFolders(),
      viewed: path,
      pause: createPause(() => throwIfCancelled(token)),
    });
    // A file that cannot run alone gets its names and its values from an includer, even a closed one.
    if (renaming.canBeIncluded(analysis.model) && !renaming.canRunAlone(analysis.model)) {
      await includers.addIncludersOf([analysis.root.path]);
    }
    const { model } = includers.profiles[0] ?? (await includers.addRoot(analysis.root.path)) ?? {};
    return model && { model, language, renaming, at: fromPosition(path, position), includers };
  };

  connection.onReferences(async (params, token) => {
    const symbol = await findSymbolContext(params, token);
    if (!symbol) return null;
    const { model, language, at, includers } = symbol;
    if (!language.findReferences) return null;
    const own = language.findReferences(model, at);
    await includers.addIncludersOf(own.definitions.map(({ file }) => file));
    const { definitions, mentions } = language.findReferences(model, at, includers.models);
    const [problem] = includers.problems;
    if (problem !== undefined) client.warn(`Some references may be missing. ${problem}`);
    const spans = params.context.includeDeclaration ? [...definitions, ...mentions] : mentions;
    return spans.map(toLocation);
  });

  connection.onPrepareRename(async (params, token) => {
    const view = await workspace.view(params.textDocument.uri);
    const renaming = view?.language.renaming;
    if (!renaming || !view.analysis.model) return null;
    let renamed = renaming.prepare(view.analysis.model, fromPosition(view.path, params.position));
    // Only a name that is defined elsewhere needs a search before the user can type.
    const symbol = 'refusal' in renamed && (await findSymbolContext(params, token));
    if (symbol) renamed = renaming.prepare(symbol.model, symbol.at);
    if ('refusal' in renamed) refuse(renamed.refusal);
    return { range: toRange(renamed.span), placeholder: renamed.name };
  });

  connection.onRenameRequest(async (params, token) => {
    const symbol = await findSymbolContext(params, token);
    if (!symbol) return null;
    const edits = await renameEverywhere(symbol, params.newName);
    if (symbol.includers.hasOpenFileChanged())
      refuse('A profile changed during the rename. Rename again.');
    requireEditable(edits, symbol);
    return toWorkspaceEdit(edits);
  });
}

/** Each edited file can have further includers, whose edits can reach further files. */
async function renameEverywhere(
  { model, renaming, at, includers }: SymbolContext,
  name: string,
): Promise<Edit[]> {
  const searched = new Set<string>();
  for (;;) {
    const edits = renaming.rename(model, at, name, includers.models);
    if ('refusal' in edits) refuse(edits.refusal);
    const { length } = includers.profiles;
    const edited = new Set(edits.map(({ span }) => span.file));
    const files = [...edited].filter((file) => !searched.has(file));
    await includers.addIncludersOf(files);
    for (const file of files) {
      searched.add(file);
      await includers.addIfRunsAlone(file);
    }
    const [problem] = includers.problems;
    if (problem !== undefined) refuse(`Nothing was renamed. ${problem}`);
    if (includers.profiles.length === length) return edits;
  }
}

function requireEditable(edits: readonly Edit[], { at, includers }: SymbolContext): void {
  const edited = new Set(edits.map(({ span }) => span.file));
  // VS Code saves the file with the cursor only if the rename also edits other files.
  const willBeSaved = edited.size > 1;
  const sources = new Set(includers.profiles.flatMap((profile) => profile.sources));
  for (const source of sources) {
    const { path } = source;
    if (!edited.delete(path)) continue;
    const name = displayPath(path, at.file);
    const now = includers.read(path);
    if (isUnreadable(now) || now.text !== source.text)
      refuse(`${name} changed during the rename. Rename again.`);
    const link = includers.findLinkTo(path);
    if (link !== undefined) {
      refuse(
        `${name} and ${displayPath(link, at.file)} are the same file, used from two folders. Replace the link with a copy, then rename again.`,
      );
    }
    const hazard =
      path === at.file
        ? willBeSaved && findUndecodedHazard(source)
        : findEditHazard(source, includers.isOpen(path));
    if (hazard) refuse(`${name} ${hazard}`);
  }
}

/**
 * Why an editor might fail to save a change to a file, or change other bytes with it. The answer
 * completes the sentence "The file …", and adds the next step.
 */
function findEditHazard(file: SourceFile, isOpen: boolean): string | undefined {
  const saved = disk.read(file.path);
  if (isUnreadable(saved)) return undefined;
  const undecoded = findUndecodedHazard(file);
  if (undecoded) return undecoded;
  try {
    accessSync(file.path, constants.W_OK);
  } catch (error) {
    return `cannot be written: ${describeError(error)}. Make it writable, then rename again.`;
  }
  if (isOpen) return undefined;
  if (saved.encoding === 'utf-16') {
    return 'is saved as UTF-16. Save it as plain UTF-8, then rename again.';
  }
  // Editors count such lines in different ways, and VS Code makes them all alike when it saves.
  const breaks = new Set(saved.text.match(/\r\n?|\n/g));
  return breaks.size > 1 || breaks.has('\r')
    ? 'has mixed line endings. Save it with only LF or only CRLF, then rename again.'
    : undefined;
}

/** An editor would save U+FFFD in the place of each byte that it could not decode. */
function findUndecodedHazard({ path, text }: SourceFile): string | undefined {
  const saved = text.includes(UNDECODED) ? disk.read(path) : undefined;
  return saved && !isUnreadable(saved) && saved.text.includes(UNDECODED)
    ? 'is not saved as UTF-8, so some of its characters could be lost. Open it with its own encoding, then rename again.'
    : undefined;
}

function refuse(message: string): never {
  throw new lsp.ResponseError(lsp.LSPErrorCodes.RequestFailed, message);
}
