// The engines side by side on one file, printed as the tables of docs/engines.md. Linux only.
// Usage: node test/bench/engines.mjs [--seconds=N] [--only=PATTERN]
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { median } from 'simple-statistics';

const BENCHLENS = join(import.meta.dirname, '..', '..', 'dist', 'benchlens.js');
const DIRECT = 'openflags=o_direct';

const CASES = [
  ['direct 4k random read, 1 thread', `${DIRECT},threads=1`, ''],
  ['direct 4k random read, 8 threads', `${DIRECT},threads=8`, ''],
  ['direct 4k random read, 32 threads', `${DIRECT},threads=32`, ''],
  ['direct 4k 70/30, 8 threads', `${DIRECT},threads=8`, ',rdpct=70'],
  ['direct 512k sequential read, 1 thread', `${DIRECT},threads=1`, ',xfersize=512k,seekpct=0'],
  ['cached 4k random read, 1 thread', 'threads=1', ''],
  ['cached 4k random read, 8 threads', 'threads=8', ''],
  ['direct 4k random read, 256 threads', `${DIRECT},threads=256`, ''],
].map(([title, sd, wd]) => ({ title, sd, wd, iops: { builtin: [], fio: [], vdbench: [] } }));

const { values: options } = parseArgs({
  options: { seconds: { type: 'string', default: '480' }, only: { type: 'string' } },
});
const cases = CASES.filter(({ title }) => new RegExp(options.only ?? '').test(title));
const folder = mkdtempSync('/var/tmp/benchlens-bench-');
const file = join(folder, 'a.dat');
const env = { BENCHLENS_STATE_DIR: join(folder, 'state'), BENCHLENS_RUN_DIR: join(folder, 'runs') };

try {
  await run('builtin', profileOf({ sd: DIRECT, wd: '' }));
  const rounds = await compare(performance.now() + 1000 * Number(options.seconds));
  console.log(`${table()}\n\nRounds: ${rounds}`);
  for (const entry of cases.filter(({ sd, wd }) => sd.includes(DIRECT) && wd === '')) {
    if (entry.sd.endsWith('threads=8')) console.log(await fixedRates(entry));
    if (entry.sd.endsWith('threads=256')) console.log(await depth(entry));
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}

/** Rounds go on while another fits. Vdbench takes long to start, so it is in every third. */
async function compare(deadline) {
  let [rounds, shortestMs] = [0, 0];
  while (rounds === 0 || performance.now() + shortestMs < deadline) {
    const pair = rounds % 2 === 0 ? ['builtin', 'fio'] : ['fio', 'builtin'];
    const hasVdbench = process.env.VDBENCH_HOME && rounds % 3 === 0;
    const hasTime = rounds === 0 || performance.now() + 2.2 * shortestMs < deadline;
    let pairMs = 0;
    for (const entry of cases) {
      const began = performance.now();
      for (const engine of pair) await measure(entry, engine);
      pairMs += performance.now() - began;
      if (hasVdbench && hasTime) await measure(entry, 'vdbench');
    }
    shortestMs = Math.min(shortestMs || Infinity, pairMs);
    rounds++;
  }
  return rounds;
}

async function measure(entry, engine) {
  // Direct I/O is slower on a file that is in the cache.
  const cache = entry.sd.includes(DIRECT) ? ['iflag=nocache', 'count=0'] : ['bs=1M'];
  await execa('dd', [`if=${file}`, 'of=/dev/null', ...cache]);
  const [point] = await run(engine, profileOf(entry));
  entry.iops[engine].push(point.metrics.iops);
  console.error(`${entry.title}: ${engine} ${Math.round(point.metrics.iops)}`);
}

function table() {
  const rows = cases.map(({ title, iops: { builtin, fio, vdbench } }) => {
    const ratios = builtin.map((iops, round) => iops / fio[round]);
    const [middle, low, high] = [median(ratios), Math.min(...ratios), Math.max(...ratios)];
    const ratio = `${middle.toFixed(2)} (${low.toFixed(2)} to ${high.toFixed(2)})`;
    return [title, ...[builtin, fio, vdbench].map(figure), ratio];
  });
  const heading = ['Workload', 'Built-in', 'fio', 'Vdbench', 'Built-in ÷ fio'];
  const widths = heading.map((_, at) =>
    Math.max(...[heading, ...rows].map((row) => row[at].length)),
  );
  const line = (cells) => `| ${cells.map((cell, at) => cell.padEnd(widths[at])).join(' | ')} |`;
  return [heading, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}

function figure(samples) {
  return samples.length > 0 ? Number(median(samples).toPrecision(3)).toLocaleString('en') : '';
}

/** So many threads begin together, once all are ready. The kernel counts each one's I/O. */
async function depth(entry) {
  const running = run('builtin', profileOf(entry));
  let pid;
  while (!(pid = enginePid())) await sleep(5);
  const began = performance.now();
  const ioThreads = () =>
    readdirSync(`/proc/${pid}/task`).filter((task) =>
      /^read_bytes: [1-9]/m.test(procText(`${pid}/task/${task}/io`)),
    );
  while (ioThreads().length < 16) await sleep(20);
  const startMs = Math.round(performance.now() - began);
  let peakKib = 0;
  for (let peak; (peak = /VmHWM:\s*(\d+)/.exec(procText(`${pid}/status`))); await sleep(200)) {
    peakKib = Number(peak[1]);
  }
  await running;
  return `256 threads: under way ${startMs} ms after the engine's start, in ${Math.round(peakKib / 1024)} MiB`;
}

async function fixedRates(entry) {
  const half = Math.round(median(entry.iops.builtin) / 2);
  const rates = [100, 5000, half];
  const points = await run('builtin', profileOf(entry, `iorate=(${rates.join()}),elapsed=3`));
  const reached = points.map(({ metrics }, at) => `${rates[at]}: ${metrics.iops.toFixed(1)}`);
  return `Fixed rates, up to half of the maximum: ${reached.join(', ')}`;
}

function profileOf({ sd, wd }, rd = 'iorate=max,elapsed=2') {
  return `sd=sd1,lun=a.dat,size=256m,${sd}\nwd=wd1,sd=sd1${wd}\nrd=rd1,wd=wd1,${rd}\n`;
}

async function run(engine, profile) {
  writeFileSync(join(folder, 'p.vdb'), profile);
  const { VDBENCH_HOME: home } = process.env;
  const local = { kind: 'local', ...(engine === 'vdbench' && { vdbench: join(home, 'vdbench') }) };
  writeFileSync(join(folder, 'benchlens.json'), JSON.stringify({ targets: { local } }));
  // Vdbench listens on every interface, so it gets a network of its own.
  const isolation = ['unshare', '-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  const flags = [`--engine=${engine}`, '--allow-write=a.dat', '--format=json'];
  const command = [process.execPath, BENCHLENS, 'run', 'p.vdb', ...flags];
  const [program, ...words] = engine === 'vdbench' ? [...isolation, ...command] : command;
  const { stdout } = await execa(program, words, { cwd: folder, env });
  return JSON.parse(stdout).points.filter(({ kind }) => kind === 'measure');
}

function enginePid() {
  const isEngine = (pid) => {
    const script = procText(`${pid}/cmdline`).split('\0').at(-2) ?? '';
    return script.startsWith(folder) && script.endsWith('engine.cjs');
  };
  return readdirSync('/proc').find((name) => /^\d+$/.test(name) && isEngine(name));
}

function procText(path) {
  try {
    return readFileSync(`/proc/${path}`, 'latin1');
  } catch {
    return '';
  }
}
