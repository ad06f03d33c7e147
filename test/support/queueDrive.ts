// A drive whose right answers are known: a FUSE file that is a queue with a fixed service time.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { onTestFinished } from 'vitest';
import { until } from './cli';
import { ROOT } from './needs';

/**
 * Mounts a drive until the test ends. It serves `servers` I/Os at a time, of any size, each in
 * `serviceMs`, and no I/O goes through the page cache. Its file exists already, so a profile that
 * writes needs `--allow-write`.
 *
 * After `cliffBytes` have been written, a write takes `cliffFactor` times as long. From the first
 * I/O on, the service time grows by `driftPctPerMinute` of its first value.
 */
export async function queueDrive(options = {}) {
  const { bytes = 64 * 2 ** 20, servers = 4, serviceMs = 10 } = options;
  const { cliffBytes = 0, cliffFactor = 4, driftPctPerMinute = 0 } = options;
  const folder = mkdtempSync(join(tmpdir(), 'benchlens-drive-'));
  const settings = [bytes, servers, serviceMs, cliffBytes, cliffFactor, driftPctPerMinute];
  const server = execa(compile(), [folder, ...settings.map(String)], { reject: false });
  onTestFinished(async () => {
    server.stdin.end();
    await server;
    await until('the unmount', () => !readFileSync('/proc/mounts', 'utf8').includes(folder));
    rmdirSync(folder);
  });
  const ended = await Promise.race([once(server.stdout, 'data'), server]);
  if (ended.failed) throw new Error(`The test drive could not be mounted: ${ended.stderr}`);
  return {
    path: join(folder, 'drive.dat'),
    /** Before any cliff or drift. */
    maxIops: (servers * 1000) / serviceMs,
    /** From now on and for so long, each I/O takes `factor` times as long. */
    disturb: (seconds, factor) => server.stdin.write(`${seconds} ${factor}\n`),
  };
}

function compile() {
  const source = join(import.meta.dirname, 'queueDrive.c');
  const digest = createHash('sha256').update(readFileSync(source)).digest('hex').slice(0, 12);
  const program = join(ROOT, '.cache', `queueDrive-${digest}`);
  if (existsSync(program)) return program;
  mkdirSync(join(ROOT, '.cache'), { recursive: true });
  // Several test files may compile it at once.
  const own = `${program}.${process.pid}`;
  execaSync('cc', ['-O2', '-I/usr/include/fuse3', '-o', own, source, '-lfuse3']);
  renameSync(own, program);
  return program;
}
