#!/usr/bin/env node
// Lets @vscode/test-electron start code-server as it would start the desktop build.
import { startCodeServer } from './codeServer.mjs';

const DEADLINE_MS = 170_000;

const parameters = process.argv.slice(2);
const option = (name) => parameters.find((word) => word.startsWith(`--${name}=`)).split(/=(.*)/)[1];
const folder = parameters.find((word) => !word.startsWith('-'));
const { page, address, stop } = await startCodeServer({ profile: option('user-data-dir') });

const exitCode = new Promise((resolve) => {
  void page.exposeFunction('codeAutomationExit', resolve);
  setTimeout(resolve, DEADLINE_MS, 1).unref();
});
await page.exposeFunction('codeAutomationLog', () => {});
const payload = ['extensionDevelopmentPath', 'extensionTestsPath'].map((name) => [
  name,
  `vscode-remote://${address}${option(name)}`,
]);
const query = new URLSearchParams({ folder, payload: JSON.stringify(payload) });
await page.goto(`http://${address}/?${query.toString()}`);
process.exitCode = await exitCode;
await stop();
