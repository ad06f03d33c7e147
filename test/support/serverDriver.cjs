// Speaks to the language server from inside Wine, where the tests' own pipes do not reach.
// It takes the server's path and a JSON file of [method, params] pairs, and prints the requests' results.
const { spawn } = require('node:child_process');
const { readFileSync } = require('node:fs');
const { createMessageConnection } = require('vscode-languageserver/node');

async function main([serverPath, messagesPath]) {
  const server = spawn(process.execPath, [serverPath]);
  const connection = createMessageConnection(server.stdout, server.stdin);
  connection.listen();
  const results = [];
  for (const [method, params] of JSON.parse(readFileSync(messagesPath, 'utf8'))) {
    if (/^initialized$|\/did/.test(method)) await connection.sendNotification(method, params);
    else results.push(await connection.sendRequest(method, params));
  }
  server.kill();
  console.log(JSON.stringify(results));
}

void main(process.argv.slice(2));
