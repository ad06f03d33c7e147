/**
 * Each worker compiles the loop for itself, once it has done some thousand I/Os. With dozens of
 * workers that went on for seconds after the warm-up, and took a third of the processor time.
 * This is asked for only once the workers are up, since it slows their start.
 */
export async function compileEarly(): Promise<void> {
  const { setFlagsFromString } = await import('node:v8');
  const countsBytes = Number.parseInt(process.versions.v8) < 12;
  setFlagsFromString(
    countsBytes ? '--interrupt-budget=4000' : '--invocation-count-for-turbofan=200',
  );
  // With less, the loop stays several functions, and each time that passes between them is allocated.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=3000');
}
