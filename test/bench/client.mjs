// The least of a language client: it starts a server over stdio, and sends it messages.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createProtocolConnection } from 'vscode-languageserver/node';

const CAPABILITIES = {
  textDocument: { diagnostic: {}, completion: { completionItem: { snippetSupport: true } } },
};

/** Resolves once the server has answered `initialize`. */
export async function startServer(args) {
  const child = spawn(process.execPath, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const connection = createProtocolConnection(child.stdout, child.stdin);
  connection.listen();
  await connection.sendRequest('initialize', { processId: null, capabilities: CAPABILITIES });
  await connection.sendNotification('initialized', {});
  return {
    open: (uri, languageId, text) => openDocument(connection, { uri, languageId, text }),
    peakMb: () => peakMbOf(child.pid),
    /** Resolves once the process is gone, so that it takes no time from the next one. */
    stop: async () => {
      connection.dispose();
      if (child.kill()) await once(child, 'exit');
    },
  };
}

function openDocument(connection, opened) {
  const textDocument = { uri: opened.uri };
  let version = 1;
  void connection.sendNotification('textDocument/didOpen', {
    textDocument: { ...opened, version },
  });
  return {
    edit: (change) =>
      void connection.sendNotification('textDocument/didChange', {
        textDocument: { ...textDocument, version: ++version },
        contentChanges: [change],
      }),
    diagnostics: async () => {
      const report = await connection.sendRequest('textDocument/diagnostic', { textDocument });
      return report.items;
    },
    completions: async (position) => {
      const list = await connection.sendRequest('textDocument/completion', {
        textDocument,
        position,
      });
      return list?.items ?? list ?? [];
    },
  };
}

/** The most resident memory that a process has had. Only Linux tells. */
function peakMbOf(pid) {
  if (process.platform !== 'linux') return NaN;
  const [, kib] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'));
  return (kib * 1024) / 1e6;
}
