import { RUNNING, type Pace } from './task';

/** How long a thread that is ahead of its share sleeps before it looks again. */
const NAP_MS = 0.2;

/** Gives the function that waits until the next I/O is due. It gives false once the run has stopped. */
export function pacer(pace: Pace, gate: Int32Array): () => boolean {
  const isRunning = (): boolean => Atomics.load(gate, 0) === RUNNING;
  if (pace.type === 'free') return isRunning;

  if (pace.type === 'rate') {
    const due = new BigInt64Array(pace.due);
    const meanGapNs = 1e9 / pace.perSecond;
    // The schedule is absolute and its gaps exponential, so a stall is followed by a catching up.
    return () => {
      const gap = BigInt(Math.round(-Math.log(1 - Math.random()) * meanGapNs));
      const waitMs = Number(Atomics.add(due, 0, gap) + gap - process.hrtime.bigint()) / 1e6;
      if (waitMs > 0) Atomics.wait(gate, 0, RUNNING, waitMs);
      return isRunning();
    };
  }

  const { shares, own, lead } = pace;
  const issued = new BigInt64Array(pace.issued);
  const progress = (sd: number): number => Number(Atomics.load(issued, sd)) / (shares[sd] ?? 1);
  let limit = lead;
  return () => {
    while (isRunning() && progress(own) > limit) {
      limit = lead + shares.reduce((slowest, _, sd) => Math.min(slowest, progress(sd)), Infinity);
      if (progress(own) > limit) Atomics.wait(gate, 0, RUNNING, NAP_MS);
    }
    Atomics.add(issued, own, 1n);
    return isRunning();
  };
}
