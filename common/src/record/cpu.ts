/** The time of all of a machine's processors since it started, in any one unit. I/O wait is not busy. */
export interface CpuTicks {
  readonly busy: number;
  readonly all: number;
}

/** How busy the whole machine was between two samples. Absent where no time has passed. */
export function busyPercent(
  earlier: CpuTicks | undefined,
  later: CpuTicks | undefined,
): number | undefined {
  if (!earlier || !later || !(later.all > earlier.all)) return undefined;
  // Linux's count of I/O wait can go backwards, which would put the share above 1.
  const share = (later.busy - earlier.busy) / (later.all - earlier.all);
  return 100 * Math.min(1, Math.max(0, share));
}
