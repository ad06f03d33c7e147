import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';

interface Ticks {
  readonly busy: number;
  readonly all: number;
}

/** Gives the function that says how busy the whole machine has been since its last call, in percent. */
export function cpuMeter(): () => number | undefined {
  let before = ticks();
  return () => {
    const [earlier, later] = [before, ticks()];
    before = later;
    if (!earlier || !later || later.all <= earlier.all) return undefined;
    const share = (later.busy - earlier.busy) / (later.all - earlier.all);
    return 100 * Math.min(1, Math.max(0, share));
  };
}

function ticks(): Ticks | undefined {
  try {
    return process.platform === 'linux' ? linuxTicks() : portableTicks();
  } catch {
    // A sandbox may hide them.
    return undefined;
  }
}

/** Waiting for I/O is idle. `os.cpus()` leaves out soft interrupts, in which much of an I/O's end is done. */
function linuxTicks(): Ticks {
  const [first = ''] = readFileSync('/proc/stat', 'latin1').split('\n', 1);
  const fields = first.split(/ +/).slice(1, 9).map(Number);
  const [, , , idle = 0, waiting = 0] = fields;
  const all = fields.reduce((sum, field) => sum + field, 0);
  return { busy: all - idle - waiting, all };
}

function portableTicks(): Ticks {
  const times = cpus().map((cpu) => cpu.times);
  const busy = times.reduce((sum, { user, nice, sys, irq }) => sum + user + nice + sys + irq, 0);
  return { busy, all: times.reduce((sum, { idle }) => sum + idle, busy) };
}
