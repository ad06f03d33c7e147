import { setFlagsFromString } from 'node:v8';

/** Fits V8 to a process that runs all day, and keeps nearly all that it makes of a file. */
export function keepHeapSmall(): void {
  // With memory to spare, V8 lets garbage grow to several times the live data.
  setFlagsFromString('--heap-growing-percent=25');
  // Growing the young generation in one step spares copying a large file's model many times.
  setFlagsFromString('--semi-space-growth-factor=16');
  // The optimizing compiler takes memory too, and a core while a large file is opened. Smaller
  // compilations halve its work, and make later edits no slower.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=100');
}
