#!/usr/bin/env node
// Stands in for Molpro, which cannot be had. It replays the output that `--replay` names, and
// notes in `seen.json` how it was started and what lay beside its input.
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const parameters = process.argv.slice(2);
const option = (name) => parameters[parameters.indexOf(name) + 1];

if (parameters.includes('--version')) {
  console.log('2015.1');
} else {
  const input = parameters.at(-1);
  const names = readdirSync('.', { recursive: true }).filter((name) => statSync(name).isFile());
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(name, 'utf8')]));
  writeFileSync('seen.json', JSON.stringify({ parameters, files, folder: process.cwd() }));

  const text = readFileSync(option('--replay'), 'utf8');
  for (const part of text.split(/^(?= PROGRAM \* )/m)) {
    appendFileSync(input.replace(/\.\w+$/, '.out'), part);
    await sleep(300);
  }
  if (parameters.includes('--cube')) {
    mkdirSync('a');
    const made = { 'a/b': 'nested', 'a-b': 'flat', '.hidden': 'dot', 'line\nbreak': 'odd' };
    for (const [name, content] of Object.entries(made)) writeFileSync(name, content);
    writeFileSync('density 1.cube', Buffer.alloc(11 * 1024 ** 2, 'cube'));
  }
  if (parameters.includes('--hang')) await sleep(600_000);
  process.exitCode = text.includes('GLOBAL ERROR') ? 1 : 0;
}
