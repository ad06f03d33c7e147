// Which value of a chart the mouse or the arrow keys point at.
import type { Line, Range } from './drawing';
import type { Plot } from './plot';

export interface Pointed {
  readonly line: number;
  readonly index: number;
}

const STEPS: Readonly<Record<string, (length: number) => number>> = {
  ArrowRight: () => 1,
  ArrowLeft: () => -1,
  PageDown: (length) => Math.ceil(length / 20),
  PageUp: (length) => -Math.ceil(length / 20),
  End: (length) => length,
  Home: (length) => -length,
};
const TURNS: Readonly<Record<string, number>> = { ArrowDown: 1, ArrowUp: -1 };

export function nearest(
  lines: readonly Line[],
  plot: Plot,
  [left, top]: [number, number],
): Pointed | undefined {
  let best: Pointed | undefined;
  let least = Infinity;
  lines.forEach(({ x, y, dots }, line) => {
    // Along a line without dots, it is the x that the user means.
    const weight = dots ? 1 : 0.05;
    y.forEach((value, index) => {
      if (value === null) return;
      const [atLeft, atTop] = plot.placeOf(x[index] ?? 0, value);
      const distance = (atLeft - left) ** 2 + (weight * (atTop - top)) ** 2;
      if (distance < least) [best, least] = [{ line, index }, distance];
    });
  });
  return best;
}

/** Absent for a key that moves nothing. */
export function moved(
  lines: readonly Line[],
  from: Pointed | undefined,
  key: string,
): Pointed | undefined {
  const [step, turn] = [STEPS[key], TURNS[key]];
  if (step === undefined && turn === undefined) return undefined;
  const line = from ? (from.line + (turn ?? 0) + lines.length) % lines.length : 0;
  const length = lines[line]?.x.length ?? 0;
  const index = (from?.index ?? -1) + (step?.(length) ?? 0);
  return { line, index: Math.max(0, Math.min(index, length - 1)) };
}

/** A range of `factor` times the width, around `middle`. Absent once it holds all there is. */
export function zoomed(
  [from, to]: Range,
  middle: number,
  factor: number,
  end: number,
): Range | undefined {
  const width = Math.max(2, (to - from) * factor);
  const start = Math.max(0, Math.min(middle - width / 2, end - width));
  return width >= end ? undefined : [start, start + width];
}
