import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { installIfNeeded, npm } from './npm.mjs';

const SAMPLE = 'samples/first-run.vdb';

installIfNeeded();
npm('run --silent build');

let { status, answer } = run(SAMPLE);
const problems = answer.diagnostics ?? answer.problems ?? [];
if (problems.some(({ code }) => code === 'no-direct-io')) {
  console.log('\nThere is no direct I/O here, so the sample now runs through the page cache.');
  mkdirSync('.cache', { recursive: true });
  const buffered = readFileSync(SAMPLE, 'utf8').replace(',openflags=o_direct', '');
  writeFileSync('.cache/first-run.vdb', buffered);
  ({ status, answer } = run('.cache/first-run.vdb'));
}
if (status !== 0) process.exit(status ?? 1);

const { iops, mibPerSec, latencyMs } = answer.points.at(-1).metrics;
console.log(`
${Math.round(iops)} IOPS, ${mibPerSec.toFixed(1)} MiB/s, ${latencyMs.toFixed(3)} ms, measured by the built-in engine.

To see this beside the lines of the profile, in VS Code:
  npm run package
  code --install-extension benchlens.vsix
  code . ${SAMPLE}

To delete the scratch file:
  node dist/benchlens.js scratch --remove`);

function run(profile) {
  const command = ['dist/benchlens.js', 'run', profile, '--engine=builtin', '--format=json'];
  const ended = spawnSync(process.execPath, command, { stdio: ['ignore', 'pipe', 'inherit'] });
  return { status: ended.status, answer: JSON.parse(ended.stdout.toString() || '{}') };
}
