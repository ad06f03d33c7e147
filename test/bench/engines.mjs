// Each engine beside plain fio on one lun, printed as the tables of docs/performance.md. Linux only.
// Usage: node test/bench/engines.mjs [--rounds=N] [--only=PATTERN] [--memory]
// With --memory, which needs root, the lun is a loop device on a file in /dev/shm.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { geometricMean, median, sampleStandardDeviation } from 'simple-statistics';

const BENCHLENS = join(import.meta.dirname, '..', '..', 'dist', 'benchlens.js');
const CPUS = availableParallelism();
const SIZE_MIB = 256;

const WORKLOADS = {
  '4k random read': { wd: '', fio: ['rw=randread', 'bs=4k'] },
  '4k 70/30': { wd: ',rdpct=70', fio: ['rw=randrw', 'rwmixread=70', 'bs=4k'] },
  '512k sequential read': { wd: ',xfersize=512k,seekpct=0', fio: ['rw=read', 'bs=512k'] },
  '4k cached read': { wd: '', fio: ['rw=randread', 'bs=4k'], isCached: true },
};

const CASES = [
  ['fio', '4k random read', [1, 8, 32, 256]],
  ['fio', '4k 70/30', [1, 8, 32, 256]],
  ['fio', '512k sequential read', [1, 8, 32, 256]],
  ['builtin', '4k random read', [1, 8, 32, 256]],
  ['builtin', '4k 70/30', [32]],
  ['builtin', '4k cached read', [1]],
].flatMap(([engine, workload, depths]) =>
  depths.map((depth) => ({ engine, workload, depth, ...WORKLOADS[workload], pairs: [] })),
);

const { values: options } = parseArgs({
  options: {
    rounds: { type: 'string', default: '4' },
    only: { type: 'string', default: '' },
    memory: { type: 'boolean' },
  },
});
// A device loses its cache whenever it is closed.
const possible = CASES.filter(({ isCached }) => !(isCached && options.memory));
const cases = possible.filter((entry) => new RegExp(options.only).test(titleOf(entry)));
const folder = mkdtempSync('/var/tmp/benchlens-bench-');
const image = options.memory ? `/dev/shm/benchlens-bench-${process.pid}` : join(folder, 'a.dat');
const env = {
  BENCHLENS_NO_SMART: '1',
  BENCHLENS_STATE_DIR: join(folder, 'state'),
  BENCHLENS_RUN_DIR: join(folder, 'runs'),
};

await execa('dd', ['if=/dev/urandom', `of=${image}`, 'bs=1M', `count=${SIZE_MIB}`, 'conv=fsync']);
const lun = options.memory ? (await execa('losetup', ['--find', '--show', image])).stdout : image;
try {
  for (const entry of cases) entry.peer = await findBestPeer(entry);
  for (let round = 0; round < Number(options.rounds); round++) {
    for (const entry of cases) await measurePair(entry, round);
  }
  for (const engine of ['fio', 'builtin'])
    console.log(`${engine}\n\n${table(cases.filter((entry) => entry.engine === engine))}\n`);
  for (const entry of cases.filter(({ engine, wd }) => engine === 'builtin' && wd === '')) {
    if (entry.depth === 8) console.log(await fixedRates(entry));
    if (entry.depth === 256) console.log(await measureStart(entry));
  }
} finally {
  if (options.memory) await execa('losetup', ['--detach', lun]);
  for (const path of [folder, image]) rmSync(path, { recursive: true, force: true });
}

function titleOf({ engine, workload, depth }) {
  return `${engine} ${workload} ${depth}`;
}

/** The best is chosen in trials of its own, so that its luck in those is no part of the ratio. */
async function findBestPeer(entry) {
  const { engine, depth } = entry;
  if (engine === 'builtin') return { ioengine: 'psync', jobs: depth };
  const peers = ['io_uring', 'libaio'].flatMap((ioengine) =>
    [...new Set([1, Math.min(CPUS, depth)])].map((jobs) => ({ ioengine, jobs })),
  );
  const turns = [...peers, ...peers.toReversed(), ...peers];
  const results = await plainFio(entry, turns, ['runtime=250ms']);
  const iopsOf = (peer) => median(results.filter((_, turn) => turns[turn] === peer));
  return peers.toSorted((a, b) => iopsOf(b) - iopsOf(a))[0];
}

/** Runs the peers one after another, and gives the IOPS of each. */
async function plainFio({ fio, depth, isCached }, peers, timing) {
  const global = [`filename=${lun}`, `direct=${Number(!isCached)}`, 'invalidate=0', 'norandommap'];
  const sections = peers.flatMap(({ ioengine, jobs }) => {
    // Jobs that all began at 0 would read the same blocks.
    const part = fio.includes('rw=read') ? SIZE_MIB / jobs : SIZE_MIB;
    return [
      '[peer]',
      'stonewall',
      `ioengine=${ioengine}`,
      `numjobs=${jobs}`,
      `iodepth=${Math.floor(depth / jobs)}`,
      `size=${Math.floor(part)}m`,
      `offset_increment=${Math.floor(part) % SIZE_MIB}m`,
    ];
  });
  const job = ['[global]', 'thread', 'time_based', 'group_reporting', ...global, ...fio, ...timing];
  const input = [...job, ...sections].join('\n');
  const { stdout } = await execa('fio', ['--output-format=json', '-'], { input });
  return JSON.parse(stdout).jobs.map(({ read, write }) => read.iops + write.iops);
}

/** Each side warms up for a second and is measured for one. They take turns in going first. */
async function measurePair(entry, round) {
  const ours = async (engine) => {
    const [{ metrics, ioInterface }] = await run(engine, profileOf(entry));
    return { iops: metrics.iops, busy: (CPUS * metrics.cpuPct) / 100, ioInterface };
  };
  const plain = async () => {
    const running = plainFio(entry, [entry.peer], ['ramp_time=1', 'runtime=1']);
    const busy = await sleep(1400).then(() => busyProcessors(600));
    return { iops: (await running)[0], busy };
  };
  const sides = [
    ['ours', () => ours(entry.engine)],
    ['plain', plain],
  ];
  // Vdbench takes long to start, so it runs in the first round only.
  if (process.env.VDBENCH_HOME && round === 0 && entry.engine === 'fio')
    sides.push(['vdbench', () => ours('vdbench')]);
  const pair = {};
  for (const [side, measure] of round % 2 === 0 ? sides : sides.toReversed()) {
    // Direct I/O is slower on a file that is in the cache.
    const cache = entry.isCached ? ['bs=1M'] : ['iflag=nocache', 'count=0'];
    await execa('dd', [`if=${lun}`, 'of=/dev/null', ...cache]);
    pair[side] = await measure();
  }
  entry.pairs.push(pair);
  console.error(
    `${titleOf(entry)}: ${Math.round(pair.ours.iops)} / ${Math.round(pair.plain.iops)}`,
  );
}

async function busyProcessors(ms) {
  const read = () => procText('stat').split(/\s+/, 9).slice(1).map(Number);
  const before = read();
  await sleep(ms);
  const ticks = read().map((count, field) => count - before[field]);
  const [user, nice, system, , , irq, softIrq] = ticks;
  return (CPUS * (user + nice + system + irq + softIrq)) / ticks.reduce((a, b) => a + b);
}

function table(entries) {
  const rows = entries.map(({ workload, depth, peer, pairs }) => {
    const ratios = pairs.map(({ ours, plain }) => ours.iops / plain.iops);
    const spread = ratios.length > 1 ? sampleStandardDeviation(ratios.map(Math.log)) : NaN;
    const error = spread / Math.sqrt(ratios.length);
    const both = (side) => {
      const runs = pairs.flatMap((pair) => pair[side] ?? []);
      const perCpu = runs.map(({ iops, busy }) => iops / busy).filter(Number.isFinite);
      return runs.length > 0 ? `${figure(runs.map(({ iops }) => iops))} (${figure(perCpu)})` : '';
    };
    return [
      workload,
      String(depth),
      both('ours'),
      pairs[0].ours.ioInterface,
      both('plain'),
      `${peer.ioengine} × ${peer.jobs}`,
      `${geometricMean(ratios).toFixed(2)} ± ${error.toFixed(2)}`,
      both('vdbench'),
    ];
  });
  const heading = ['Workload', 'Depth', 'BenchLens', 'By', 'Plain fio', 'By', 'Ratio', 'Vdbench'];
  const line = (cells) => `| ${cells.join(' | ')} |`;
  return [heading, heading.map(() => '-'), ...rows].map(line).join('\n');
}

function figure(samples) {
  return samples.length > 0 ? `${Number((median(samples) / 1000).toPrecision(3))}k` : 'unknown';
}

/** So many threads begin together, once all are ready. The kernel counts each one's I/O. */
async function measureStart(entry) {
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
  const half = Math.round(median(entry.pairs.map(({ ours }) => ours.iops)) / 2);
  const rates = [100, 5000, half];
  const points = await run('builtin', profileOf(entry, `iorate=(${rates.join()}),elapsed=3`));
  const reached = points.map(({ metrics }, at) => `${rates[at]}: ${metrics.iops.toFixed(1)}`);
  return `Fixed rates, up to half of the maximum: ${reached.join(', ')}`;
}

function profileOf({ depth, isCached, wd }, rd = 'iorate=max,elapsed=2') {
  const sd = `lun=${lun},size=${SIZE_MIB}m,threads=${depth}${isCached ? '' : ',openflags=o_direct'}`;
  return `sd=sd1,${sd}\nwd=wd1,sd=sd1${wd}\nrd=rd1,wd=wd1,${rd}\n`;
}

async function run(engine, profile) {
  writeFileSync(join(folder, 'p.vdb'), profile);
  const { VDBENCH_HOME: home } = process.env;
  const local = { kind: 'local', ...(engine === 'vdbench' && { vdbench: join(home, 'vdbench') }) };
  writeFileSync(join(folder, 'benchlens.json'), JSON.stringify({ targets: { local } }));
  // Vdbench listens on every interface, so it gets a network of its own.
  const isolation = ['unshare', '-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  const flags = [`--engine=${engine}`, `--allow-write=${lun}`, '--format=json'];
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
