import type { RefObject, VNode } from 'preact';
import { useContext, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { PageContext } from '../state';
import type { AxisRange, ChartLine, ChartSpec } from './spec';
import { plot, type Plot } from './plot';

/** The value that the mouse or the arrow keys point at. */
interface ChartCursor {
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
const ZOOMS: Readonly<Record<string, number>> = { '+': 0.25, '=': 0.25, '-': 4 };

/** A chart of more intervals than this gets a row to itself. */
const LONG = 200;

interface Props {
  /** It is drawn again whenever this is another object. */
  readonly spec: ChartSpec;
  readonly zoom?: AxisRange | undefined;
  readonly onZoom?: (zoom: AxisRange | undefined) => void;
}

export function Chart({ spec, zoom, onZoom }: Props): VNode {
  const { lines, title, height } = spec;
  const { kind, open } = useContext(PageContext);
  const holder = useRef<HTMLDivElement>(null);
  const drawn = useRef<Plot | undefined>(undefined);
  const [cursor, setCursor] = useState<ChartCursor | undefined>(undefined);
  const size = useCanvasSize(holder);

  useLayoutEffect(() => {
    if (!holder.current || size.width === 0) return undefined;
    const made = plot(holder.current, spec, { width: size.width, zoom, onZoom });
    drawn.current = made;
    return () => made.destroy();
  }, [spec, zoom, size, onZoom]);

  if (kind === 'static') return <h4>{title}</h4>;
  const line = cursor && lines[cursor.line];
  const [x, y] = [line?.x[cursor?.index ?? 0], line?.y[cursor?.index ?? 0]];
  const pointAt = (at: ChartCursor | undefined): string | undefined =>
    at && lines[at.line]?.dots?.[at.index]?.point;
  const under = ({ clientX, clientY }: MouseEvent): ChartCursor | undefined => {
    if (!drawn.current) return undefined;
    const { left, top } = drawn.current.area.getBoundingClientRect();
    return findNearest(lines, drawn.current, [clientX - left, clientY - top]);
  };
  const choose = (at: ChartCursor | undefined): void => {
    const point = pointAt(at);
    if (point !== undefined) open(point);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const next = moveCursor(lines, cursor, event.key);
    const factor = onZoom && ZOOMS[event.key];
    const end = Math.max(...lines.map((each) => each.x.at(-1) ?? 0));
    if (next) {
      setCursor(next);
      const at = lines[next.line]?.x[next.index] ?? 0;
      if (zoom && (at < zoom[0] || at > zoom[1])) onZoom?.(zoomRange(zoom, at, 1, end));
    } else if (factor) onZoom(zoomRange(zoom ?? [0, end], x ?? end / 2, factor, end));
    else if (event.key === 'Enter') choose(cursor);
    else return;
    event.preventDefault();
  };

  const place = typeof x === 'number' && typeof y === 'number' && drawn.current;
  const [left, top] = place ? place.placeOf(x, y) : [0, 0];
  const isLong = spec.x.kind === 'time' && lines.some((each) => each.x.length > LONG);
  const hasPoints = lines.some(({ dots }) => dots?.some(({ point }) => point !== undefined));
  return (
    <figure class={isLong ? 'chart long' : 'chart'}>
      <figcaption>{title}</figcaption>
      <div
        class={hasPoints ? 'canvas clickable' : 'canvas'}
        style={{ '--height': `${height}px` }}
        tabIndex={0}
        role="application"
        aria-roledescription="chart"
        aria-label={`${title}. Use the arrow keys to read its values.`}
        onKeyDown={onKeyDown}
        onMouseMove={(event) => setCursor(under(event))}
        onMouseLeave={() => setCursor(undefined)}
        onBlur={() => setCursor(undefined)}
        onClick={(event) => choose(under(event))}
        onDblClick={() => onZoom?.(undefined)}
      >
        <div ref={holder} />
        {place && (
          <span
            class="pointer"
            style={{
              left: `${left + place.area.offsetLeft}px`,
              top: `${top + place.area.offsetTop}px`,
            }}
          />
        )}
        <output class="readout">{x !== undefined && line?.describe(cursor?.index ?? 0)}</output>
      </div>
    </figure>
  );
}

/** Returns a new object whenever the canvas must be repainted: on a resize or a change of theme. */
function useCanvasSize(holder: RefObject<HTMLElement | null>): { readonly width: number } {
  const [size, setSize] = useState({ width: 0 });
  useLayoutEffect(() => {
    const element = holder.current;
    if (!element) return undefined;
    const resize = (): void => {
      // A print scales the canvas as it was drawn on the screen.
      if (matchMedia('print').matches && element.hasChildNodes()) return;
      const width = element.clientWidth;
      setSize((known) => (known.width === width ? known : { width }));
    };
    const resizes = new ResizeObserver(resize);
    resizes.observe(element);
    resize();
    // VS Code hands its theme over as variables on the root.
    const theme = new MutationObserver(() => setSize((known) => ({ ...known })));
    theme.observe(document.documentElement, { attributeFilter: ['style'] });
    theme.observe(document.body, { attributeFilter: ['class'] });
    return () => [resizes, theme].forEach((observer) => observer.disconnect());
  }, [holder]);
  return size;
}

function findNearest(
  lines: readonly ChartLine[],
  chart: Plot,
  [left, top]: [number, number],
): ChartCursor | undefined {
  let best: ChartCursor | undefined;
  let least = Infinity;
  lines.forEach(({ x, y, dots }, line) => {
    // Along a line without dots, it is the x that the user means.
    const weight = dots ? 1 : 0.05;
    y.forEach((value, index) => {
      if (value === null) return;
      const [atLeft, atTop] = chart.placeOf(x[index] ?? 0, value);
      const distance = (atLeft - left) ** 2 + (weight * (atTop - top)) ** 2;
      if (distance < least) [best, least] = [{ line, index }, distance];
    });
  });
  return best;
}

/** Absent for a key that moves nothing. */
function moveCursor(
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
function zoomRange(
  [from, to]: AxisRange,
  middle: number,
  factor: number,
  end: number,
): AxisRange | undefined {
  const width = Math.max(2, (to - from) * factor);
  const start = Math.max(0, Math.min(middle - width / 2, end - width));
  return width >= end ? undefined : [start, start + width];
}
