import { setFlagsFromString } from 'node:v8';

/**
 * Each edit leaves the model of the one before as garbage. With memory to spare, V8 lets that
 * grow to several times the live data, which a process that runs all day should not.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=50');
  setFlagsFromString('--semi-space-growth-factor=1');
}
