// Rename and Find References, which also need the profiles that are not open.
import * as lsp from 'vscode-languageserver';
import { isUnreadable } from '#common/source';
import type { Edit, Position } from '#common/span';
import { findEditHazard } from '../files/editable';
import { createPause } from '../files/search';
import type { Profile } from '../languages/vdbench';
import * as features from '../languages/vdbench/features';
import { throwIfCancelled } from './cancellation';
import type { Client } from './client';
import { fromPosition, toLocation, toRange, toWorkspaceEdit } from './convert';
import { canRunAlone, Includers } from './includers';
import type { Workspace } from './workspace';

export const RENAME_CAPABILITIES: lsp.ServerCapabilities = {
  referencesProvider: true,
  renameProvider: { prepareProvider: true },
  workspace: { workspaceFolders: { supported: true } },
};

interface RenameRequest {
  /** The profile that the cursor's file is, or is a part of. */
  readonly profile: Profile;
  readonly at: Position;
  readonly includers: Includers;
}

export function serveRename(
  connection: lsp.Connection,
  workspace: Workspace,
  client: Client,
): void {
  const { paths } = workspace;
  const findSubject = async (
    { textDocument, position }: lsp.TextDocumentPositionParams,
    token: lsp.CancellationToken,
  ): Promise<RenameRequest | undefined> => {
    const view = await workspace.view(textDocument.uri);
    if (!view?.analysis.profile) return undefined;
    const includers = new Includers({
      workspace,
      workspaceFolders: await client.askForFolders(),
      viewed: view.path,
      pause: createPause(() => throwIfCancelled(token)),
    });
    const profile = await chooseProfile(view.analysis.profile, includers);
    return profile && { profile, at: fromPosition(view.path, position), includers };
  };

  connection.onReferences(async (params, token) => {
    const subject = await findSubject(params, token);
    if (!subject) return null;
    const { profile, at, includers } = subject;
    await includers.addIncludersOf(
      features.referencesAt(profile, at).definitions.map(({ file }) => file),
    );
    const { definitions, mentions } = features.referencesAt(profile, at, includers.profiles);
    const [problem] = includers.problems;
    if (problem !== undefined) client.warn(`Some references may be missing. ${problem}`);
    const spans = params.context.includeDeclaration ? [...definitions, ...mentions] : mentions;
    return spans.map((span) => toLocation(span, paths));
  });

  connection.onPrepareRename(async (params, token) => {
    const view = await workspace.view(params.textDocument.uri);
    if (!view?.analysis.profile) return null;
    let renamed = features.renamedAt(
      view.analysis.profile,
      fromPosition(view.path, params.position),
    );
    // Only a name that is defined elsewhere needs a search before the user can type.
    const subject = 'refusal' in renamed && (await findSubject(params, token));
    if (subject) renamed = features.renamedAt(subject.profile, subject.at);
    if ('refusal' in renamed) refuse(renamed.refusal);
    return { range: toRange(renamed.span), placeholder: renamed.definition.name };
  });

  connection.onRenameRequest(async (params, token) => {
    const subject = await findSubject(params, token);
    if (!subject) return null;
    const edits = await renameEverywhere(subject, params.newName);
    if (subject.includers.hasOpenFileChanged())
      refuse('A profile changed meanwhile. Rename again.');
    requireEditable(edits, subject);
    return toWorkspaceEdit(edits, paths);
  });
}

/** A file that cannot run alone gets its names and its values from an includer, even a closed one. */
async function chooseProfile(shown: Profile, includers: Includers): Promise<Profile | undefined> {
  const { path } = shown.root;
  if (shown.text.includes.length === 0 && !canRunAlone(shown))
    await includers.addIncludersOf([path]);
  return includers.profiles[0] ?? includers.addRoot(path);
}

/** Each edited file can have further includers, whose edits can reach further files. */
async function renameEverywhere(
  { profile, at, includers }: RenameRequest,
  name: string,
): Promise<Edit[]> {
  const searched = new Set<string>();
  for (;;) {
    const edits = features.rename(profile, at, name, includers.profiles);
    if ('refusal' in edits) refuse(edits.refusal);
    const { length } = includers.profiles;
    const files = [...new Set(edits.map(({ span }) => span.file))].filter(
      (file) => !searched.has(file),
    );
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

function requireEditable(edits: readonly Edit[], { at, includers }: RenameRequest): void {
  const edited = new Set(edits.map(({ span }) => span.file));
  const sources = new Set(includers.profiles.flatMap(({ text }) => text.sources));
  for (const source of sources) {
    const { path } = source;
    if (!edited.delete(path)) continue;
    const name = features.shownPath(path, at.file);
    const now = includers.read(path);
    if (isUnreadable(now) || now.text !== source.text)
      refuse(`${name} changed meanwhile. Rename again.`);
    const link = includers.findLinkTo(path);
    if (link !== undefined) {
      refuse(
        `${name} and ${features.shownPath(link, at.file)} are one file, used from two folders. Replace the link with a copy, then rename again.`,
      );
    }
    // The user is editing the file with the cursor anyway.
    const hazard = path === at.file ? undefined : findEditHazard(source, includers.isOpen(path));
    if (hazard !== undefined) refuse(`${name} ${hazard}`);
  }
}

function refuse(message: string): never {
  throw new lsp.ResponseError(lsp.LSPErrorCodes.RequestFailed, message);
}
