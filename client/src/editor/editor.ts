import { commands, EventEmitter, window, workspace } from 'vscode';
import type { ExtensionContext, TreeItem, WebviewPanel } from 'vscode';
import { errorCode, explainError, errorProblems } from '#common/errors';
import { Store } from '#results/store';
import { withPrompts } from '#run/targets/prompts';
import { createCommands } from './commands';
import { LanguageServer } from './languageServer';
import { showError } from './messages';
import { HistoryPanel } from './panel/historyPanel';
import { Panel } from './panel/panel';
import { Profiles } from './profiles';
import { Records } from './records';
import { createTreeItem, listChildren, type ResultNode } from './results/tree';
import { showCancelButtons } from './running/cancelling';
import { RunProblems } from './running/problems';
import { Queue } from './running/queue';
import { restoreQueuedRuns } from './running/restoring';
import { Runs } from './running/runs';
import { toTurnsSubject } from './running/turns';
import type { Services } from './services';
import { offerSudo } from './targets/attach';
import { completeDevices } from './targets/devices';
import { editorPrompter, LOG_IN_REMEDY, offerLogins } from './targets/login';
import { showStatus } from './targets/statusBar';
import { Targets } from './targets/targets';
import { provideResultHover, showFigures } from './views/annotations';
import { showLenses } from './views/lenses';
import { showQualityWarnings } from './views/qualityWarnings';
import { TextPages } from './views/textPages';

export interface Editor {
  execute(command: string, parameters: readonly unknown[]): Promise<unknown>;
  getChildren(node?: ResultNode): Promise<ResultNode[]>;
  getTreeItem(node: ResultNode): TreeItem;
  restorePanel(name: 'panel' | 'history', panel: WebviewPanel, state: unknown): Promise<void>;
  stop(): Promise<void>;
}

export function startEditor(context: ExtensionContext, redrawTree: () => void): Editor {
  const server = new LanguageServer(context.asAbsolutePath('dist/server.js'));
  const profiles = new Profiles(server, context);
  const records = new Records(context);
  const targets = new Targets(context);
  const problems = new RunProblems(context);
  const runs = new Runs(records, problems, targets);
  const queue = new Queue();
  const pages = new TextPages();
  const panel = new Panel(context, { records, runs, profiles });
  const services: Services = {
    server,
    profiles,
    records,
    targets,
    runs,
    queue,
    problems,
    pages,
    panel,
    history: new HistoryPanel(context, { records, panel }),
  };

  server.provideHoverHeader = (document, position) =>
    provideResultHover(services, document, position);
  const changed = new EventEmitter<void>();
  const redraw = (): void => changed.fire();
  context.subscriptions.push(
    runs,
    queue,
    pages,
    ...[profiles, records, targets, runs, queue].map(({ onDidChange }) => onDidChange(redraw)),
    workspace.onDidGrantWorkspaceTrust(redraw),
    window.onDidChangeVisibleTextEditors(redraw),
    window.onDidChangeActiveTextEditor(redraw),
    profiles.onDidChange(() => pages.refresh()),
    runs.onDidEnd(({ record, storeRoot }) => {
      if (record.turns && record.status === 'completed')
        panel.show(toTurnsSubject(record, new Store(storeRoot)));
    }),
    showCancelButtons(services),
    restoreQueuedRuns(services),
    showLenses(services, changed.event),
    showFigures(services, changed.event),
    showQualityWarnings(services, changed.event),
    records.onDidChange(redrawTree),
    showStatus(services, changed.event),
    completeDevices(services),
    offerLogins(),
  );

  const table = createCommands(services, context);
  return {
    async execute(command, parameters) {
      server.restartIfStopped();
      try {
        return await withPrompts(editorPrompter, async () => table[command]?.(...parameters));
      } catch (error) {
        return showCommandError(error, services);
      }
    },
    getChildren: (node) => listChildren(records, node),
    getTreeItem: createTreeItem,
    restorePanel: async (name, webviewPanel, state) => services[name].restore(webviewPanel, state),
    stop: () => server.stop(),
  };
}

function showCommandError(error: unknown, services: Services): void {
  const found = errorProblems(error);
  if (errorCode(error) === 'needs-login') return showError(explainError(error), LOG_IN_REMEDY);
  if (found.length > 0)
    return services.problems.show('Nothing was run.', found, offerSudo(services, found));
  const manage = (): unknown => commands.executeCommand('workbench.trust.manage');
  showError(explainError(error), workspace.isTrusted ? {} : { 'Manage Trust': manage });
}
