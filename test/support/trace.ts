// A run of the built command under strace: what the kernel was really asked to do.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { BENCHLENS } from './cli';

const CALL = /^([\d.]+) p(read|write)64\(\d+<.*\/(\w+\.dat|loop\d+)>, .*, (\d+), (\d+)\) = \d+$/;

/** Runs `p.vdb`. `calls` are the reads and writes of `.dat` files and loop devices, in their order. */
export async function tracedRun(place, words, alsoTraced = []) {
  const names = ['pread64', 'pwrite64', ...alsoTraced].join();
  const tracing = ['-ff', '-ttt', '-y', '-s0', '--seccomp-bpf', '-e', `trace=${names}`];
  const command = [process.execPath, BENCHLENS, 'run', 'p.vdb', ...words, '--format=json'];
  const { stdout } = await execa(
    'strace',
    [...tracing, '-o', join(place.top, 'trace'), ...command],
    {
      cwd: place.folder,
      env: place.env,
    },
  );
  const lines = readdirSync(place.top)
    .filter((name) => name.startsWith('trace.'))
    .flatMap((thread) =>
      readFileSync(join(place.top, thread), 'utf8')
        .split('\n')
        .map((text) => ({ thread, text })),
    );
  const calls = lines.flatMap(callIn).toSorted((a, b) => a.time - b.time);
  return { record: JSON.parse(stdout), calls, lines: lines.map(({ text }) => text) };
}

export function percent(entries, holds) {
  return (100 * entries.filter(holds).length) / entries.length;
}

function callIn({ text, thread }) {
  const [, time, kind, file, size, offset] = CALL.exec(text) ?? [];
  if (!time) return [];
  return [{ thread, file, isRead: kind === 'read', time: +time, size: +size, offset: +offset }];
}
