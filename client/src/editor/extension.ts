// Any text file activates the extension, so this file stays small and loads the rest on demand.
import { commands, EventEmitter, window, workspace } from 'vscode';
import type { ExtensionContext, TextDocument, WebviewPanelSerializer } from 'vscode';
import { isLanguage } from '#common/languages';
import { contributes } from '../../../package.json';
import { hasActiveRuns } from '#run/state';
import type { Editor } from './editor';
import { offerStarters } from './emptyInput';
import { recogniseProfiles } from './recognition';
import type { ResultNode } from './results/tree';

let loading: Promise<Editor> | undefined;

export function activate(context: ExtensionContext): void {
  const treeChanged = new EventEmitter<void>();
  const redrawTree = (): void => treeChanged.fire();
  const load = (): Promise<Editor> =>
    (loading ??= import('./editor').then(({ startEditor }) => startEditor(context, redrawTree)));
  const loadFor = ({ languageId }: TextDocument): void => {
    if (isLanguage(languageId)) void load();
  };
  const restorer = (name: 'panel' | 'history'): WebviewPanelSerializer => ({
    deserializeWebviewPanel: async (panel, state) =>
      (await load()).restorePanel(name, panel, state),
  });

  context.subscriptions.push(
    ...contributes.commands.map(({ command }) =>
      commands.registerCommand(command, async (...parameters: unknown[]) =>
        (await load()).execute(command, parameters),
      ),
    ),
    window.createTreeView<ResultNode>('benchlens.results', {
      canSelectMany: true,
      treeDataProvider: {
        onDidChangeTreeData: treeChanged.event,
        getChildren: async (node) => (await load()).getChildren(node),
        getTreeItem: async (node) => (await load()).getTreeItem(node),
      },
    }),
    window.registerWebviewPanelSerializer('benchlens.results', restorer('panel')),
    window.registerWebviewPanelSerializer('benchlens.history', restorer('history')),
    workspace.onDidOpenTextDocument(loadFor),
    recogniseProfiles(context.workspaceState),
    offerStarters(),
  );
  workspace.textDocuments.forEach(loadFor);
  if (hasActiveRuns()) void load();
}

/** Runs go on without the editor. Only the language server ends with it. */
export async function deactivate(): Promise<void> {
  await (await loading)?.stop();
}
