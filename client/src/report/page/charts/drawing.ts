// What a chart shows, apart from how it is drawn.

export interface Drawing {
  readonly title: string;
  readonly x: Scale;
  readonly y: Scale;
  readonly lines: readonly Line[];
  readonly height: number;
  /** The x up to which the chart is shaded. Such a chart runs over time, and can be zoomed. */
  readonly warmup?: number;
  /** The y at which a dotted line is drawn. */
  readonly limit?: number | undefined;
}

export interface Scale {
  readonly kind: 'linear' | 'log' | 'time';
  readonly title?: string;
  /** Without it the axis has no labels. */
  readonly text?: (value: number) => string;
}

export interface Line {
  /** Its place in the theme's palette. */
  readonly colour: number;
  readonly isDashed?: boolean;
  readonly isFilled?: boolean;
  readonly x: readonly number[];
  readonly y: readonly (number | null)[];
  /** One for each value, where values are points of their own. */
  readonly dots?: readonly Dot[];
  /** The words for a value that is pointed at. */
  readonly describe: (index: number) => string;
}

export interface Dot {
  readonly point?: string;
  readonly isKnee?: boolean;
  readonly isDoubted?: boolean;
}

export type Range = [number, number];

const COLOURS = 8;

export function colourVariable(colour: number): string {
  return `--series-${colour % COLOURS}`;
}
