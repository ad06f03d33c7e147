// The only file that calls the charting library. Its enums exist only as types, hence the numbers.
import uPlot from 'uplot';
import { colourVariable, type ChartSpec, type ChartLine, type AxisRange } from './spec';
import { fitRange, configureTicks } from './scales';

export interface Plot {
  /** The area inside the axes. */
  readonly area: HTMLElement;
  /** Where a value lies in that area, in pixels. */
  placeOf(x: number, y: number): [number, number];
  destroy(): void;
}

interface Frame {
  readonly width: number;
  readonly zoom: AxisRange | undefined;
  readonly onZoom?: (zoom: AxisRange) => void;
}

type Theme = (variable: string) => string;

/** A canvas knows no CSS, so the theme's colours are read at the moment of drawing. */
export function plot(holder: HTMLElement, spec: ChartSpec, frame: Frame): Plot {
  const { x, y, lines, limit, height } = spec;
  const style = getComputedStyle(holder);
  const theme: Theme = (variable) => style.getPropertyValue(variable).trim();
  const font = `11px ${style.fontFamily}`;
  const axis = {
    font,
    labelFont: font,
    labelSize: 16,
    gap: 4,
    stroke: theme('--quiet'),
    grid: { stroke: theme('--grid'), width: 1 },
    ticks: { show: false },
  };
  const positions = lines.map((line) => line.x);
  const xRange = frame.zoom ?? fitRange(x, positions);
  const heights = lines.map((line) => (frame.zoom ? heightsWithin(line, frame.zoom) : line.y));
  const yRange = fitRange(y, spec.showsLimit && limit ? [...heights, [limit]] : heights);
  const options: uPlot.Options = {
    mode: 2,
    width: frame.width,
    height,
    padding: [lines.some(({ dots }) => dots?.some(({ isMarked }) => isMarked)) ? 16 : 8, 18, 0, 0],
    legend: { show: false },
    cursor: {
      x: false,
      y: false,
      points: { show: false },
      dataIdx: () => null,
      drag: { x: x.kind === 'time', y: false, setScale: false, dist: 6 },
    },
    scales: {
      x: { time: false, distr: x.kind === 'log' ? 3 : 1, range: () => xRange },
      y: { distr: y.kind === 'log' ? 3 : 1, range: () => yRange },
    },
    axes: [
      { ...axis, ...configureTicks(x, 54), size: 20 },
      {
        ...axis,
        ...configureTicks(y, 24),
        size: (_plot, labels: string[] | null) => estimateWidth(labels ?? []),
      },
    ],
    series: [{}, ...lines.map((line) => configureSeries(line, theme))],
    hooks: {
      drawClear: [
        (chart) => paintInArea(chart, () => shadeWarmup(chart, spec, theme, font)),
        (chart) => paintInArea(chart, () => shadeWindow(chart, spec, theme)),
      ],
      draw: [
        (chart) => limit && paintInArea(chart, () => drawLimit(chart, limit, theme)),
        (chart) => lines.forEach((line) => paintInArea(chart, () => drawDots(chart, line, theme))),
      ],
      setSelect: [
        (chart) => {
          const { left, width } = chart.select;
          if (width > 0)
            frame.onZoom?.([chart.posToVal(left, 'x'), chart.posToVal(left + width, 'x')]);
        },
      ],
    },
  };
  // @ts-expect-error uPlot's types lack the data of mode 2, in which each line has its own x.
  const chart = new uPlot(options, [null, ...lines.map((line) => [line.x, line.y])], holder);
  return {
    area: chart.over,
    placeOf: (atX, atY) => [chart.valToPos(atX, 'x'), chart.valToPos(atY, 'y')],
    destroy: () => chart.destroy(),
  };
}

function configureSeries(line: ChartLine, theme: Theme): uPlot.Series {
  const { colour, isDashed, isFilled, hasOnlyDots, x } = line;
  const stroke = theme(colourVariable(colour));
  const isDense = x.length > 600;
  return {
    facets: [{ scale: 'x' }, { scale: 'y' }],
    paths: hasOnlyDots ? () => null : uPlot.paths.linear?.(),
    stroke,
    // A line of one device pixel is drawn many times as fast as a wider one.
    width: isDense ? 1 / devicePixelRatio : 1.75,
    ...(isDashed && !isDense && { dash: [5 * devicePixelRatio, 3 * devicePixelRatio] }),
    ...(isFilled && { fill: `color-mix(in srgb, ${stroke} 16%, transparent)` }),
  };
}

function heightsWithin({ x, y }: ChartLine, [from, to]: AxisRange): (number | null)[] {
  return y.filter((_, index) => (x[index + 1] ?? to) >= from && (x[index - 1] ?? from) <= to);
}

function estimateWidth(labels: readonly string[]): number {
  return 10 + 6.6 * Math.max(0, ...labels.map(({ length }) => length));
}

/** Paints in CSS pixels from the corner of the area, and leaves the library's settings as found. */
function paintInArea({ ctx, bbox }: uPlot, paint: () => void): void {
  ctx.save();
  ctx.translate(bbox.left, bbox.top);
  ctx.scale(devicePixelRatio, devicePixelRatio);
  ctx.setLineDash([]);
  ctx.textAlign = 'left';
  ctx.textBaseline = 'bottom';
  paint();
  ctx.restore();
}

function shadeWarmup(chart: uPlot, { warmup }: ChartSpec, theme: Theme, font: string): void {
  if (!warmup) return;
  const { ctx, bbox } = chart;
  const width = Math.min(chart.valToPos(warmup, 'x'), bbox.width / devicePixelRatio);
  const height = bbox.height / devicePixelRatio;
  if (!(width > 0)) return;
  ctx.fillStyle = theme('--shade');
  ctx.fillRect(0, 0, width, height);
  ctx.font = font;
  ctx.fillStyle = theme('--quiet');
  ctx.fillText('warm-up', width > ctx.measureText('warm-up').width + 6 ? 4 : width + 4, height - 2);
}

function shadeWindow(chart: uPlot, { window }: ChartSpec, theme: Theme): void {
  if (!window) return;
  const [left, right] = [chart.valToPos(window[0], 'x'), chart.valToPos(window[1], 'x')];
  chart.ctx.fillStyle = theme('--shade');
  chart.ctx.fillRect(left, 0, right - left, chart.bbox.height / devicePixelRatio);
}

function drawLimit(chart: uPlot, y: number, theme: Theme): void {
  const { ctx, bbox } = chart;
  const top = chart.valToPos(y, 'y');
  if (!(top >= 0 && top <= bbox.height / devicePixelRatio)) return;
  ctx.strokeStyle = theme('--text');
  ctx.lineWidth = 1;
  ctx.setLineDash([2, 3]);
  ctx.beginPath();
  ctx.moveTo(0, top);
  ctx.lineTo(bbox.width / devicePixelRatio, top);
  ctx.stroke();
}

/** A point with a warning is hollow, and a marked one has a triangle. A lone interval would make no line. */
function drawDots(chart: uPlot, { x, y, dots, colour }: ChartLine, theme: Theme): void {
  const { ctx } = chart;
  const stroke = theme(colourVariable(colour));
  ctx.strokeStyle = stroke;
  ctx.lineWidth = 1.5;
  (dots ?? (x.length === 1 ? [{}] : [])).forEach(({ isMarked, hasWarning }, index) => {
    const left = chart.valToPos(x[index] ?? NaN, 'x');
    const top = chart.valToPos(y[index] ?? NaN, 'y');
    ctx.beginPath();
    ctx.arc(left, top, hasWarning ? 3.25 : 2.25, 0, 2 * Math.PI);
    ctx.stroke();
    ctx.fillStyle = hasWarning ? theme('--paper') : stroke;
    ctx.fill();
    if (!isMarked) return;
    ctx.beginPath();
    ctx.moveTo(left, top - 5);
    ctx.lineTo(left - 5, top - 14);
    ctx.lineTo(left + 5, top - 14);
    ctx.fillStyle = theme('--text');
    ctx.fill();
  });
}
