import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { sum } from 'simple-statistics';
import type { CpuTicks } from '#common/record/cpu';

/** On Linux, `os.cpus()` omits I/O wait and the soft interrupts in which I/Os complete. */
export function readCpuTicks(): CpuTicks | undefined {
  if (process.platform !== 'linux') {
    const times = cpus().map((cpu) => cpu.times);
    const busy = sum(times.map(({ user, nice, sys, irq }) => user + nice + sys + irq));
    return { busy, all: busy + sum(times.map(({ idle }) => idle)) };
  }
  try {
    const fields = readFileSync('/proc/stat', 'latin1').split(/\s+/, 9).slice(1).map(Number);
    const [, , , idle = 0, ioWait = 0] = fields;
    return { busy: sum(fields) - idle - ioWait, all: sum(fields) };
  } catch {
    // A sandbox may hide the file.
    return undefined;
  }
}
