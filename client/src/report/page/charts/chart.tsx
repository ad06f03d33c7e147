import type { RefObject, VNode } from 'preact';
import { useContext, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { PageContext } from '../state';
import { colourVariable, type ChartSpec, type AxisRange } from './spec';
import { plot, type Plot } from './plot';
import { moveCursor, findNearest, zoomRange, type ChartCursor } from './pointing';

const ZOOMS: Readonly<Record<string, number>> = { '+': 0.25, '=': 0.25, '-': 4 };

/** A chart of more intervals than this gets a row to itself. */
const LONG = 200;

interface Props {
  /** It is drawn again whenever this is another object. */
  readonly spec: ChartSpec;
  readonly zoom?: AxisRange | undefined;
  readonly onZoom?: (zoom: AxisRange | undefined) => void;
}

export function Chart({ spec, zoom, onZoom }: Props): VNode | null {
  const { lines, title, height } = spec;
  const { kind, open } = useContext(PageContext);
  const holder = useRef<HTMLDivElement>(null);
  const drawn = useRef<Plot | undefined>(undefined);
  const [cursor, setCursor] = useState<ChartCursor | undefined>(undefined);
  const size = useCanvasSize(holder);

  useLayoutEffect(() => {
    if (!holder.current || size.width === 0) return undefined;
    const frame = { width: size.width, zoom, onZoom: (range: AxisRange) => onZoom?.(range) };
    const made = plot(holder.current, spec, frame);
    drawn.current = made;
    return () => made.destroy();
  }, [spec, zoom, size, onZoom]);

  if (kind === 'static') return null;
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
        aria-label={`${title}. The arrow keys read its values.`}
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

export function Swatch({ colour, isDashed }: { colour: number; isDashed?: boolean }): VNode {
  const style = { color: `var(${colourVariable(colour)})` };
  return <span class={isDashed ? 'swatch dashed' : 'swatch'} style={style} />;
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
