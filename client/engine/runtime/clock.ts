const { hrtime } = process;

/** Milliseconds on a clock that all threads share. Once compiled, it allocates nothing. */
export function now(): number {
  const time = hrtime();
  return time[0] * 1e3 + time[1] / 1e6;
}
