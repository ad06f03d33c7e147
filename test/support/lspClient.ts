// An editor, as far as a test needs one: it starts the built server and talks to it over stdio.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { createMessageConnection } from 'vscode-languageserver/node';
import { ROOT } from './needs';

/** What VS Code can do, of the things that the server asks about. */
export const PULLING = {
  textDocument: { diagnostic: {}, codeAction: { resolveSupport: { properties: ['edit'] } } },
  workspace: {
    diagnostics: { refreshSupport: true },
    inlayHint: { refreshSupport: true },
    semanticTokens: { refreshSupport: true },
  },
};

export const SD = 'sd=s,lun=a,size=1g,openflags=o_direct\n';
export const WD = 'wd=w,sd=s\n';
export const RD = 'rd=r,wd=w,iorate=max\n';

/**
 * Starts a server with a folder of its own. `settings` is the answer to a server that asks.
 * `root` is the workspace, as a name in that folder.
 */
export async function startEditor({ capabilities = PULLING, options, settings, root } = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'benchlens-lsp-')));
  const command = [join(ROOT, 'dist', 'benchlens.js'), 'lsp', '--stdio'];
  const server = spawn(process.execPath, command, { cwd: folder });
  const exited = once(server, 'close').then(([code]) => code);
  let errors = '';
  server.stderr.on('data', (chunk) => (errors += chunk));

  const connection = createMessageConnection(server.stdout, server.stdin);
  /** What the server has sent unasked, as `{ method, params }`. */
  const heard = [];
  /** How to answer the server's requests, by method. */
  const answers = {};
  connection.onNotification((method, params) => void heard.push({ method, params }));
  connection.onRequest((method, params) => {
    heard.push({ method, params });
    return method === 'workspace/configuration' ? [settings] : (answers[method]?.(params) ?? null);
  });
  connection.listen();
  const { capabilities: offered } = await connection.sendRequest('initialize', {
    processId: process.pid,
    rootUri: root === undefined ? null : pathToFileURL(join(folder, root)).href,
    capabilities,
    initializationOptions: options,
  });
  await connection.sendNotification('initialized', {});

  const path = (name) => join(folder, name);
  const uri = (name) => (name.startsWith('untitled:') ? name : pathToFileURL(path(name)).href);
  const documents = new Set();
  return {
    server,
    connection,
    offered,
    exited,
    heard,
    answers,
    path,
    uri,
    errors: () => errors,
    count: (method) => heard.filter((message) => message.method === method).length,
    write(name, content) {
      mkdirSync(dirname(path(name)), { recursive: true });
      const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
      writeFileSync(path(name), isRaw ? content : JSON.stringify(content));
    },
    open(name, text, languageId = 'vdbench') {
      return new Document({ connection, heard, documents }, uri(name), languageId, text);
    },
    /** Makes the server ready for another test. */
    async clear() {
      for (const document of documents) document.close();
      await connection.sendRequest('benchlens/plan', { uri: uri('none') });
      heard.length = 0;
    },
    async stop() {
      connection.dispose();
      server.kill();
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

class Document {
  #editor;
  #model;

  constructor(editor, uri, languageId, text) {
    this.uri = uri;
    this.#editor = editor;
    this.#model = TextDocument.create(uri, languageId, 1, text);
    editor.documents.add(this);
    this.#notify('didOpen', { textDocument: { uri, languageId, version: 1, text } });
  }

  get text() {
    return this.#model.getText();
  }

  textIn(range) {
    return this.#model.getText(range);
  }

  /** The text once these edits are made. */
  with(edits) {
    return TextDocument.applyEdits(this.#model, edits);
  }

  /** The range of the last occurrence of a part of the text. */
  rangeOf(part) {
    const start = this.text.lastIndexOf(part);
    if (start < 0) throw new Error(`The document has no ${part}.`);
    return this.rangeAt(start, start + part.length);
  }

  rangeAt(start, end) {
    return { start: this.#model.positionAt(start), end: this.#model.positionAt(end) };
  }

  replace(part, text) {
    this.change([{ range: this.rangeOf(part), text }]);
  }

  change(contentChanges) {
    const version = this.#model.version + 1;
    TextDocument.update(this.#model, contentChanges, version);
    this.#notify('didChange', { textDocument: { uri: this.uri, version }, contentChanges });
  }

  save() {
    this.#notify('didSave', { textDocument: { uri: this.uri } });
  }

  close() {
    this.#editor.documents.delete(this);
    this.#notify('didClose', { textDocument: { uri: this.uri } });
  }

  ask(method, params = {}) {
    const all = { textDocument: { uri: this.uri }, ...params };
    return this.#editor.connection.sendRequest(`textDocument/${method}`, all);
  }

  /** Asks with the cursor at the end of a part of the text. */
  askAfter(part, method, params = {}) {
    return this.ask(method, { position: this.rangeOf(part).end, ...params });
  }

  async diagnostics() {
    return (await this.ask('diagnostic')).items;
  }

  async codes() {
    return (await this.diagnostics()).map(({ code }) => code);
  }

  /** The codes of the latest diagnostics that the server has pushed, if it has. */
  pushed() {
    const latest = this.#editor.heard.findLast(
      ({ method, params }) =>
        method === 'textDocument/publishDiagnostics' && params.uri === this.uri,
    );
    return latest?.params.diagnostics.map(({ code }) => code);
  }

  plan(variables) {
    return this.#editor.connection.sendRequest('benchlens/plan', { uri: this.uri, variables });
  }

  #notify(method, params) {
    void this.#editor.connection.sendNotification(`textDocument/${method}`, params);
  }
}
