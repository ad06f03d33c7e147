import { setFlagsFromString } from 'node:v8';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { createConnection, TextDocuments, TextDocumentSyncKind } from 'vscode-languageserver/node';
import { VARIABLES_CHANGED } from '#common/plan/request';
import { DEFAULT_LANGUAGE, loadLanguage } from '../languages';
import { ACTION_CAPABILITIES, serveActions } from './actions';
import { asRecord, Client } from './client';
import { serveDiagnostics } from './diagnostics';
import { FEATURE_CAPABILITIES, serveFeatures } from './features';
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
const markStale = serveDiagnostics(connection, workspace, client);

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
  onEdit(document.uri, workspace.changed(document.uri)),
);
documents.onDidClose(({ document }) => onEdit(document.uri, workspace.closed(document.uri)));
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

function onEdit(uri: string, affectsOthers: boolean): void {
  markStale(uri);
  if (affectsOthers) refreshAll();
}

function refreshAll(): void {
  for (const { uri } of documents.all()) markStale(uri);
  client.refresh();
}

/** Fits V8 to a process that runs all day, and keeps nearly all that it makes of a file. */
function keepHeapSmall(): void {
  // With memory to spare, V8 lets garbage grow to several times the live data.
  setFlagsFromString('--heap-growing-percent=25');
  // Growing the young generation in one step spares copying a large file's model many times.
  setFlagsFromString('--semi-space-growth-factor=16');
  // The optimizing compiler takes memory too, and a core while a large file is opened. Smaller
  // compilations halve its work, and make later edits no slower.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=100');
}
