// Time and peak memory of `benchlens import` on large files, and on a folder of many.
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const MIB = 1024 ** 2;
const SIZE = 300 * MIB;
const BENCHLENS = resolve(import.meta.dirname, '..', '..', 'dist', 'benchlens.js');

const PAGE = '   Abaqus 2023      Date 05-Feb-2024   Time 23:50:00\n';
const ITERATION = `
  NUMBER OF EQUATIONS =    900000     NUMBER OF FLOATING PT. OPERATIONS =  6.01E+12
       ELAPSED WALLCLOCK TIME (SEC) =          3
 LARGEST RESIDUAL FORCE            -4.635E-08   AT NODE       1011   DOF  1
 LARGEST INCREMENT OF DISP.        -7.621E-03   AT NODE       2937   DOF  2
`;
const SUMMARY = '     JOB TIME SUMMARY\n       WALLCLOCK TIME (SEC) =       1504\n';

function statusDocument(second) {
  const bins = Object.fromEntries(Array.from({ length: 600 }, (_, at) => [1000 * at, second]));
  const times = { mean: 300_000, max: 600_000 };
  const counts = { io_bytes: second * 600 * 4096, iops: 600, runtime: second * 1000 };
  const read = { ...counts, lat_ns: times, clat_ns: { ...times, bins } };
  const jobs = [{ jobname: 'a', groupid: 0, error: 0, elapsed: second + 1, read }];
  const document = { 'fio version': 'fio-3.33', timestamp_ms: 1.7e12 + second * 1000, jobs };
  return `${JSON.stringify(document, undefined, 2)}\n`;
}

function fill(path, partOf, { head = '', tail = '' } = {}) {
  writeFileSync(path, head);
  for (let size = 0, count = 1; size < SIZE; count += 1) {
    const part = partOf(count);
    appendFileSync(path, part);
    size += part.length;
  }
  appendFileSync(path, tail);
}

const CASES = {
  "Abaqus's .msg": (path) =>
    fill(path, () => ITERATION.repeat(4000), { head: PAGE, tail: SUMMARY }),
  "fio's status documents": (path) => fill(path, statusDocument),
  'one line of no format': (path) => fill(path, () => 'x'.repeat(MIB)),
  '5,000 other files round one result': (path) => {
    mkdirSync(path);
    for (let file = 0; file < 5000; file += 1) {
      writeFileSync(join(path, `${file}.txt`), '1, 0.5, 0.25, 0.125\n'.repeat(1000));
    }
    writeFileSync(join(path, 'job.msg'), PAGE + SUMMARY);
  },
};

for (const [name, write] of Object.entries(CASES)) {
  const cwd = mkdtempSync(join(tmpdir(), 'benchlens-bench-'));
  const usage = "process.on('exit', () => console.error(JSON.stringify(process.resourceUsage())))";
  writeFileSync(join(cwd, 'usage.cjs'), usage);
  write(join(cwd, 'input'));
  const args = ['--require', './usage.cjs', BENCHLENS, 'import', 'input'];
  const start = performance.now();
  const { stderr, status } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
  const seconds = (performance.now() - start) / 1000;
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr.trim().split('\n').at(-1));
  const cpu = ((userCPUTime + systemCPUTime) / 1e6).toFixed(1);
  const memory = Math.round(maxRSS / 1024);
  console.log(`${name}: exit ${status}, ${seconds.toFixed(1)} s, CPU ${cpu} s, ${memory} MiB`);
  rmSync(cwd, { recursive: true });
}
