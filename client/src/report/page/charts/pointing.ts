// Which value of a chart the mouse or the arrow keys point at.
import type { ChartLine, AxisRange } from './spec';
import type { Plot } from './plot';

export interface ChartCursor {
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
const LINE_STEPS: Readonly<Record<string, number>> = { ArrowDown: 1, ArrowUp: -1 };

export function findNearest(
  lines: readonly ChartLine[],
  plot: Plot,
  [left, top]: [number, number],
): ChartCursor | undefined {
  let best: ChartCursor | undefined;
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
export function moveCursor(
  lines: readonly ChartLine[],
  from: ChartCursor | undefined,
  key: string,
): ChartCursor | undefined {
  const [step, turn] = [STEPS[key], LINE_STEPS[key]];
  if (step === undefined && turn === undefined) return undefined;
  const line = from ? (from.line + (turn ?? 0) + lines.length) % lines.length : 0;
  const length = lines[line]?.x.length ?? 0;
  const index = (from?.index ?? -1) + (step?.(length) ?? 0);
  return { line, index: Math.max(0, Math.min(index, length - 1)) };
}

/** A range of `factor` times the width, around `middle`. Absent once it holds all there is. */
export function zoomRange(
  [from, to]: AxisRange,
  middle: number,
  factor: number,
  end: number,
): AxisRange | undefined {
  const width = Math.max(2, (to - from) * factor);
  const start = Math.max(0, Math.min(middle - width / 2, end - width));
  return width >= end ? undefined : [start, start + width];
}
