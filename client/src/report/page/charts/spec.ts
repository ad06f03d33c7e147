// What a chart shows, apart from how it is drawn.

export interface ChartSpec {
  readonly title: string;
  readonly x: Scale;
  readonly y: Scale;
  readonly lines: readonly ChartLine[];
  readonly height: number;
  /** The x up to which the chart is shaded. Such a chart runs over time, and can be zoomed. */
  readonly warmup?: number;
  /** The y at which a dotted line is drawn. */
  readonly limit?: number | undefined;
  /** The y axis reaches as far as the limit. */
  readonly showsLimit?: boolean;
  /** The range of x that is shaded. */
  readonly window?: AxisRange | undefined;
}

export interface Scale {
  readonly kind: 'linear' | 'log' | 'time';
  readonly title?: string;
  readonly text: (value: number) => string;
}

export interface LineStyle {
  /** Empty where the chart has only one side. */
  readonly name: string;
  /** Its index in the theme's palette. */
  readonly colour: number;
  readonly isDashed?: boolean;
}

export interface ChartLine extends Omit<LineStyle, 'name'> {
  readonly isFilled?: boolean;
  readonly hasOnlyDots?: boolean;
  readonly x: readonly number[];
  readonly y: readonly (number | null)[];
  /** One for each value, where values are points of their own. */
  readonly dots?: readonly Dot[];
  /** The words for a value that is pointed at. */
  readonly describe: (index: number) => string;
}

interface Dot {
  readonly point?: string;
  /** It has a triangle above it: a knee, a search's answer, or the first run after a change. */
  readonly isMarked?: boolean;
  readonly hasWarning?: boolean;
}

export type AxisRange = [number, number];

const COLOURS = 8;

export function colourVariable(colour: number): string {
  return `--series-${colour % COLOURS}`;
}

export function cssColour(colour: number): string {
  return `var(${colourVariable(colour)})`;
}

/** The first of several sides is dashed, so that it can be told apart without colour. */
export function sideStyle(sides: readonly { name: string }[], side: number): LineStyle {
  if (sides.length === 1) return { name: '', colour: 0 };
  return { name: sides[side]?.name ?? '', colour: side, isDashed: side === 0 };
}

/** Joins the parts that are present into the words for a value that is pointed at. */
export function readoutText(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}
