import type { VNode } from 'preact';
import { useContext, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Choosing } from '../choosing';
import { colourVariable, type Drawing, type Range } from './drawing';
import { plot, type Plot } from './plot';
import { moved, nearest, zoomed, type Pointed } from './pointing';
import { useLook } from './look';

const ZOOMS: Readonly<Record<string, number>> = { '+': 0.25, '=': 0.25, '-': 4 };

/** A chart of more intervals than this gets a row to itself. */
const LONG = 200;

interface Props {
  /** It is drawn again whenever this is another object. */
  readonly drawing: Drawing;
  readonly zoom?: Range | undefined;
  readonly onZoom?: (zoom: Range | undefined) => void;
}

export function Chart({ drawing, zoom, onZoom }: Props): VNode {
  const { lines, title, height } = drawing;
  const { open } = useContext(Choosing);
  const holder = useRef<HTMLDivElement>(null);
  const drawn = useRef<Plot | undefined>(undefined);
  const [pointed, setPointed] = useState<Pointed | undefined>(undefined);
  const look = useLook(holder);

  useLayoutEffect(() => {
    if (!holder.current || look.width === 0) return undefined;
    const frame = { width: look.width, zoom, onZoom: (range: Range) => onZoom?.(range) };
    const made = plot(holder.current, drawing, frame);
    drawn.current = made;
    return () => made.destroy();
  }, [drawing, zoom, look, onZoom]);

  const line = pointed && lines[pointed.line];
  const [x, y] = [line?.x[pointed?.index ?? 0], line?.y[pointed?.index ?? 0]];
  const pointAt = (at: Pointed | undefined): string | undefined =>
    at && lines[at.line]?.dots?.[at.index]?.point;
  const under = ({ clientX, clientY }: MouseEvent): Pointed | undefined => {
    if (!drawn.current) return undefined;
    const { left, top } = drawn.current.area.getBoundingClientRect();
    return nearest(lines, drawn.current, [clientX - left, clientY - top]);
  };
  const choose = (at: Pointed | undefined): void => {
    const point = pointAt(at);
    if (point !== undefined) open(point);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const next = moved(lines, pointed, event.key);
    const factor = onZoom && ZOOMS[event.key];
    const end = Math.max(...lines.map((each) => each.x.at(-1) ?? 0));
    if (next) {
      setPointed(next);
      const at = lines[next.line]?.x[next.index] ?? 0;
      if (zoom && (at < zoom[0] || at > zoom[1])) onZoom?.(zoomed(zoom, at, 1, end));
    } else if (factor) onZoom(zoomed(zoom ?? [0, end], x ?? end / 2, factor, end));
    else if (event.key === 'Enter') choose(pointed);
    else return;
    event.preventDefault();
  };

  const place = typeof x === 'number' && typeof y === 'number' && drawn.current;
  const [left, top] = place ? place.placeOf(x, y) : [0, 0];
  const isLong = drawing.x.kind === 'time' && lines.some((each) => each.x.length > LONG);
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
        onMouseMove={(event) => setPointed(under(event))}
        onMouseLeave={() => setPointed(undefined)}
        onBlur={() => setPointed(undefined)}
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
        <output class="readout">{x !== undefined && line?.describe(pointed?.index ?? 0)}</output>
      </div>
    </figure>
  );
}

export function Swatch({ colour, isDashed }: { colour: number; isDashed?: boolean }): VNode {
  const style = { color: `var(${colourVariable(colour)})` };
  return <span class={isDashed ? 'swatch dashed' : 'swatch'} style={style} />;
}
