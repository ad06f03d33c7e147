import { TextDocument } from 'vscode-languageserver-textdocument';
import { createConnection, TextDocuments, TextDocumentSyncKind } from 'vscode-languageserver/node';
import { VARIABLES_CHANGED } from '#common/plan/request';
import { DEFAULT_LANGUAGE, loadLanguage } from '../languages';
import { ACTION_CAPABILITIES, serveActions } from './actions';
import { Client, asRecord } from './client';
import { Diagnostics } from './diagnostics';
import { FEATURE_CAPABILITIES, serveFeatures } from './features';
import { keepHeapSmall } from './heap';
import { servePlans } from './plans';
import { RENAME_CAPABILITIES, serveRename } from './rename';
import { Workspace } from './workspace';

const SETTINGS_SECTION = 'benchlens';

keepHeapSmall();
// Most sessions need it, and it loads while the editor sends its first messages.
void loadLanguage(DEFAULT_LANGUAGE);

const connection = createConnection(process.stdin, process.stdout);
const client = new Client(connection);
const documents = new TextDocuments(TextDocument);
const workspace = new Workspace(documents, client, refreshAll);
const diagnostics = new Diagnostics(connection, workspace, client);

connection.onInitialize((params) => {
  client.initialize(params);
  workspace.reset(asRecord(params.initializationOptions));
  return {
    serverInfo: { name: 'benchlens' },
    capabilities: {
      ...FEATURE_CAPABILITIES,
      ...RENAME_CAPABILITIES,
      ...ACTION_CAPABILITIES,
      textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
      diagnosticProvider: {
        // Where it can, the server asks for a refresh itself, and only when an include needs one.
        interFileDependencies: !client.refreshesDiagnostics,
        workspaceDiagnostics: false,
      },
    },
  };
});

connection.onDidChangeConfiguration(({ settings }) => {
  const own = asRecord(settings)[SETTINGS_SECTION];
  if (own !== undefined) {
    applySettings(own);
  } else if (client.answersForSettings) {
    // Some editors only say that something has changed, and wait to be asked.
    connection.workspace.getConfiguration(SETTINGS_SECTION).then(applySettings, () => undefined);
  }
});

connection.onNotification(VARIABLES_CHANGED, () => {
  workspace.reset();
  refreshAll();
});

documents.onDidChangeContent(({ document }) =>
  edited(document.uri, workspace.changed(document.uri)),
);
documents.onDidClose(({ document }) => edited(document.uri, workspace.closed(document.uri)));
// Saving can change the encoding, which only the saved file shows.
documents.onDidSave(({ document }) => {
  workspace.changed(document.uri);
  refreshAll();
});

serveFeatures(connection, workspace, client);
serveRename(connection, workspace, client);
serveActions(connection, workspace, client);
servePlans(connection, workspace);
documents.listen(connection);
connection.listen();

function applySettings(settings: unknown): void {
  // An editor with no such section leaves the options from the start in force.
  if (settings === null || settings === undefined) return;
  workspace.reset(asRecord(settings));
  refreshAll();
}

function edited(uri: string, affectsOthers: boolean): void {
  diagnostics.changed(uri);
  if (affectsOthers) refreshAll();
}

function refreshAll(): void {
  for (const { uri } of documents.all()) diagnostics.changed(uri);
  client.refresh();
}
