import { TextDocument } from 'vscode-languageserver-textdocument';
import { createConnection, TextDocuments, TextDocumentSyncKind } from 'vscode-languageserver/node';
import type { Planning } from '../plan/plan';
import { PLAN_REQUEST, PLANS_CHANGED, type PlanRequest } from '../plan/request';
import { isVersion, planOf } from '../vdbench';
import { ACTION_CAPABILITIES, serveActions } from './actions';
import { configurationFindings, Diagnostics } from './diagnostics';
import { FEATURE_CAPABILITIES, serveFeatures } from './features';
import { Workspace, type Settings } from './workspace';

const connection = createConnection(process.stdin, process.stdout);
const documents = new TextDocuments(TextDocument);
const workspace = new Workspace(documents, refreshAll);
const diagnostics = new Diagnostics(connection, workspace);
let isOwnClient = false;
let resolvesEdits = false;

connection.onInitialize(({ capabilities, initializationOptions }) => {
  diagnostics.serve(capabilities);
  workspace.reset(settingsIn(initializationOptions));
  isOwnClient = field(initializationOptions, 'isOwnClient') === true;
  const resolved = capabilities.textDocument?.codeAction?.resolveSupport?.properties ?? [];
  resolvesEdits = resolved.includes('edit');
  return {
    serverInfo: { name: 'benchlens' },
    capabilities: {
      ...FEATURE_CAPABILITIES,
      ...ACTION_CAPABILITIES,
      textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
      // The server asks for a refresh itself, and only when an include makes one necessary.
      diagnosticProvider: { interFileDependencies: false, workspaceDiagnostics: false },
    },
  };
});

connection.onDidChangeConfiguration(({ settings }) => {
  const own = field(settings, 'benchlens');
  if (own === undefined) return;
  workspace.reset(settingsIn(own));
  refreshAll();
});

connection.onRequest<Planning | null, void>(
  PLAN_REQUEST,
  async ({ uri, variables = {} }: PlanRequest): Promise<Planning | null> => {
    const document = documents.get(uri);
    if (!document) return null;
    const { analysis, configured } = await workspace.freshAnalysis(document, variables);
    const obstacles = configurationFindings(configured, analysis.root.path).map(
      ({ code, message, span }) => ({ code, message, span }),
    );
    return obstacles.length === 0 ? planOf(analysis) : { obstacles, missingVariables: [] };
  },
);

documents.onDidChangeContent(({ document }) =>
  edited(document.uri, workspace.changed(document.uri)),
);
documents.onDidClose(({ document }) => edited(document.uri, workspace.closed(document.uri)));
// Saving can change the encoding, which only the saved file shows.
documents.onDidSave(({ document }) => {
  workspace.changed(document.uri);
  refreshAll();
});

serveFeatures(connection, workspace, () => isOwnClient);
serveActions(connection, workspace, () => resolvesEdits);
documents.listen(connection);
connection.listen();

function edited(uri: string, affectsOthers: boolean): void {
  diagnostics.changed(uri);
  if (affectsOthers) refreshAll();
}

function refreshAll(): void {
  diagnostics.allChanged();
  if (isOwnClient) connection.sendNotification(PLANS_CHANGED).catch(() => undefined);
}

function settingsIn(settings: unknown): Settings {
  const version = field(settings, 'vdbenchVersion');
  const disabled = field(settings, 'disabledFindings');
  return {
    vdbenchVersion: isVersion(version) ? version : undefined,
    disabledFindings: Array.isArray(disabled) ? disabled.map(String) : [],
  };
}

function field(object: unknown, name: string): unknown {
  return typeof object === 'object' && object !== null ? Reflect.get(object, name) : undefined;
}
