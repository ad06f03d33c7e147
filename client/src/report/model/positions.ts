import type { Axis, Position } from './view';

/** "xfersize=4k rdpct=70". */
export function positionText(at: Position): string {
  return Object.entries(at)
    .map(([name, value]) => `${name}=${value}`)
    .join(' ');
}

/** An axis that a position lacks does not count against it. */
export function isWithin(at: Position, slice: Position): boolean {
  return Object.entries(slice).every(([name, value]) => (at[name] ?? value) === value);
}

/** Every combination of the axes' values. */
export function positionsOn(axes: readonly Axis[]): Position[] {
  return axes.reduce<Position[]>(
    (known, { name, values }) =>
      known.flatMap((at) => values.map((value) => ({ ...at, [name]: value }))),
    [{}],
  );
}
