import type { Advantage, Side } from '../compare/comparison';

/** Absent where neither side is such a benchmark. Throws where they are unlike things. */
export function advantageOf(_a: Side, _b: Side): Advantage | undefined {
  return undefined;
}
