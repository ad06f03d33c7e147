// The part of endurance.ts that runs inside VS Code, with the Results view and the charts open.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { commands, Uri, window, workspace } from 'vscode';

const RUNS = Number(process.env.RUNS ?? 200);

export async function run() {
  setFlagsFromString('--expose-gc');
  const folder = workspace.workspaceFolders[0].uri.fsPath;
  const uri = Uri.file(join(folder, 'p.vdb'));
  await window.showTextDocument(uri);
  await commands.executeCommand('benchlens.results.focus');
  await commands.executeCommand('benchlens.smokeTest', uri);
  await commands.executeCommand('benchlens.showResults', uri);

  const samples = {};
  const statuses = {};
  for (let number = 1; number <= RUNS; number++) {
    // Every tenth goes to its end, and the others are cancelled at once.
    const { status } = await smokeTest(uri, number % 10 !== 0);
    statuses[status] = (statuses[status] ?? 0) + 1;
    if (number === 10 || number % 50 === 0) samples[`after ${number}`] = await sample();
  }
  // The Results view holds a summary of each record, which is no leak.
  const results = join(folder, '.benchlens', 'results');
  for (const id of readdirSync(results)) rmSync(join(results, id), { recursive: true });
  await smokeTest(uri, false);
  samples['records deleted'] = await sample();
  writeFileSync(process.env.BENCHLENS_TEST_REPORT, JSON.stringify({ samples, statuses }));
}

async function smokeTest(uri, isCancelled) {
  const running = commands.executeCommand('benchlens.smokeTest', uri);
  if (isCancelled) {
    while (!(await hasCancelLens(uri))) await sleep(20);
    await commands.executeCommand('benchlens.cancel');
  }
  return running;
}

async function hasCancelLens(uri) {
  const lenses = await commands.executeCommand('vscode.executeCodeLensProvider', uri);
  return lenses.some(({ command }) => command.command === 'benchlens.cancel');
}

async function sample() {
  await sleep(2000);
  runInNewContext('gc')();
  const children = childrenOf(process.pid);
  const server = children.find((pid) => factOf(pid, 'cmdline').includes('dist/server.js'));
  return {
    heapMiB: Number((process.memoryUsage().heapUsed / 2 ** 20).toFixed(1)),
    residentMiB: residentMiB(process.pid),
    descriptors: readdirSync('/proc/self/fd').length,
    handlesAndTimers: process.getActiveResourcesInfo().length,
    children: children.length,
    serverMiB: residentMiB(server),
    serverDescriptors: readdirSync(`/proc/${server}/fd`).length,
  };
}

function childrenOf(parent) {
  return readdirSync('/proc').filter(
    (pid) => /^\d+$/.test(pid) && factOf(pid, 'status').includes(`PPid:\t${parent}\n`),
  );
}

function residentMiB(pid) {
  return Math.round(Number(/VmRSS:\s*(\d+)/.exec(factOf(pid, 'status'))[1]) / 1024);
}

function factOf(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}
