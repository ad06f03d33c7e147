import { parseFigure } from '../point';

/** The solvers' MB and GB are powers of two. */
export function parseBytes(amount: string | undefined, unit = 'MB'): number | undefined {
  const figure = parseFigure(amount);
  const power = 'KMGT'.indexOf(unit.charAt(0).toUpperCase()) + 1;
  return figure === undefined ? undefined : Math.round(figure * 1024 ** power);
}

/** Absent unless every part is known. */
export function sumIfKnown(...parts: readonly (number | undefined)[]): number | undefined {
  const sum = parts.reduce((total: number, part) => total + (part ?? NaN), 0);
  return Number.isNaN(sum) ? undefined : Number(sum.toPrecision(15));
}
