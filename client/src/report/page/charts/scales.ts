import type uPlot from 'uplot';
import type { AxisRange, Scale } from './spec';

const TIME_STEPS = [1, 2, 5, 10, 15, 30]
  .flatMap((step) => [step, step * 60])
  .concat([1, 2, 3, 6, 12, 24, 48, 168, 720].map((hours) => hours * 3600))
  .toSorted((a, b) => a - b);

/** Linear scales begin at zero, so that a wobble does not look like a cliff. */
export function fitRange(
  { kind }: Scale,
  lists: readonly (readonly (number | null)[])[],
): AxisRange {
  let [least, most] = [Infinity, 0];
  for (const list of lists) {
    for (const value of list) {
      if (value === null || !(value > 0)) continue;
      least = Math.min(least, value);
      most = Math.max(most, value);
    }
  }
  if (most === 0) return kind === 'log' ? [0.1, 10] : [0, 1];
  if (kind === 'log') return [least / 1.3, Math.max(most * 1.3, least * 4)];
  return [0, kind === 'time' ? most : most * 1.1];
}

/** Logarithmic where the values lie too far apart for a linear scale to show the small ones. */
export function kindFor(values: readonly number[], widest: number): 'linear' | 'log' {
  const least = Math.min(...values);
  return least > 0 && Math.max(...values) / least > widest ? 'log' : 'linear';
}

export function configureTicks({ kind, text, title }: Scale, space: number): uPlot.Axis {
  return {
    space,
    ...(title && { label: title }),
    values: (_plot, splits) => splits.map((value) => text(value)),
    ...(kind === 'time' && { incrs: TIME_STEPS }),
    ...(kind === 'log' && {
      filter: (_plot, splits) => splits,
      splits: ({ bbox, ctx, width }, axis, least, most) => {
        const pixels = ((axis === 0 ? bbox.width : bbox.height) * width) / ctx.canvas.width;
        return logSplits(least, most, pixels / space);
      },
    }),
  };
}

/** "45 s", "2:30" for minutes, or "6 h". */
export function clockText(seconds: number): string {
  const whole = Math.round(seconds);
  const hours = Math.floor(whole / 3600);
  const minutes = Math.floor(whole / 60) % 60;
  const rest = whole % 60;
  const padded = (amount: number): string => String(amount).padStart(2, '0');
  if (whole < 120) return `${Number(seconds.toFixed(1))} s`;
  if (hours === 0) return rest === 0 ? `${minutes} min` : `${minutes}:${padded(rest)} min`;
  if (rest > 0) return `${hours}:${padded(minutes)}:${padded(rest)} h`;
  return minutes === 0 ? `${hours} h` : `${hours}:${padded(minutes)} h`;
}

function logSplits(least: number, most: number, room: number): number[] {
  const first = Math.floor(Math.log10(least));
  const powers = Array.from(
    { length: Math.ceil(Math.log10(most)) - first + 1 },
    (_, i) => first + i,
  );
  const within = (factors: readonly number[], stride = 1): number[] =>
    powers
      .filter((power) => power % stride === 0)
      .flatMap((power) => factors.map((factor) => Number(`${factor}e${power}`)))
      .filter((value) => least <= value && value <= most);
  const choices = [within([1, 2, 5]), within([1, 3]), within([1]), within([1], 2)];
  return choices.find(({ length }) => length <= Math.max(room, 3)) ?? within([1], 3);
}
