import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { groupedBy } from '#common/lists';
import { compact, latencyText } from '#common/numberText';
import { kneeText, limitText } from '../model/curveText';
import { isWithin, positionText } from '../model/positions';
import { sourcesText } from '../model/sourcesText';
import type { Curve, Position, View } from '../model/view';
import { Chart, Swatch } from './charts/chart';
import type { Drawing } from './charts/drawing';
import { kindFor } from './charts/scales';

interface Props {
  readonly view: View;
  readonly curves: readonly Curve[];
  readonly slices: readonly Position[];
  readonly limitMs: number | undefined;
  readonly onLimit: (ms: number | undefined) => void;
}

interface Named extends Curve {
  readonly name: string;
  readonly colour: number;
  readonly isDashed: boolean;
}

/** One side's curves share a chart. Where sides are held together, each curve has its own. */
export function Curves({ view: { sides, rate }, curves, slices, limitMs, onLimit }: Props): VNode {
  const charts = useMemo(() => {
    const groups = slices.flatMap((slice) => chartsOf(curves, slice, sides));
    const isSmall = groups.length > 1 && sides.length > 1;
    return groups.map(({ title, named }) => ({
      named,
      drawing: {
        ...drawingOf(named, rate, isSmall),
        title,
        limit: limitMs,
        height: isSmall ? 130 : 240,
      },
    }));
  }, [curves, slices, sides, rate, limitMs]);
  const hasDoubts = charts.some(({ named }) =>
    named.some(({ steps }) => steps.some((s) => s.doubts)),
  );
  return (
    <>
      <div class="heading">
        <h4>Latency against {rate}</h4>
        <Limit ms={limitMs} onChange={onLimit} />
      </div>
      <p class="note">
        Lower and further right is better. A ring marks the knee, past which more load adds mostly
        latency.{limitMs !== undefined && ' The dotted line is the limit.'}
        {hasDoubts && ' A hollow point has a caveat.'} {sourcesText(sides)}
      </p>
      <div class={sides.length > 1 && charts.length > 1 ? 'charts' : 'curves'}>
        {charts.map(({ named, drawing }) => (
          <div class="curve" key={drawing.title}>
            <Chart drawing={drawing} />
            <Knees curves={named} limitMs={limitMs} />
          </div>
        ))}
      </div>
    </>
  );
}

function Limit({ ms, onChange }: { ms: number | undefined; onChange: Props['onLimit'] }): VNode {
  // "0." is on its way to a number, and must stay as it was typed.
  const [typed, setTyped] = useState('');
  return (
    <label class="choice">
      <span>Latency limit</span>
      <input
        inputMode="decimal"
        size={5}
        placeholder="none"
        value={limitIn(typed) === ms ? typed : String(ms ?? '')}
        aria-invalid={ms === undefined && !/^[\s0.,]*$/.test(typed) && limitIn(typed) === undefined}
        onInput={({ currentTarget: { value } }) => {
          setTyped(value);
          onChange(limitIn(value));
        }}
      />
      <span>ms</span>
    </label>
  );
}

function limitIn(text: string): number | undefined {
  const ms = Number(text.replace(',', '.'));
  return ms > 0 && Number.isFinite(ms) ? ms : undefined;
}

function Knees({
  curves,
  limitMs,
}: {
  curves: readonly Named[];
  limitMs: number | undefined;
}): VNode {
  return (
    <table class="knees">
      <thead>
        <tr>
          <td />
          <th scope="col">Knee</th>
          {limitMs !== undefined && <th scope="col">Within {latencyText(limitMs)} mean latency</th>}
        </tr>
      </thead>
      <tbody>
        {curves.map((curve) => (
          <tr>
            <th scope="row">
              <Swatch colour={curve.colour} isDashed={curve.isDashed} />
              {curve.name}
            </th>
            {[kneeText(curve), ...(limitMs === undefined ? [] : [limitText(curve, limitMs)])].map(
              ({ text, load, latency }) => (
                <td>
                  {text} <small>{load}</small> <small class="latency">{latency}</small>
                </td>
              ),
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function chartsOf(
  curves: readonly Curve[],
  slice: Position,
  sides: View['sides'],
): { title: string; named: Named[] }[] {
  const within = curves.filter(({ at }) => isWithin(at, slice));
  if (within.length === 0) return [];
  if (sides.length > 1) {
    return [...groupedBy(within, ({ at }) => positionText(at))].map(([title, group]) => ({
      title,
      named: group.map((curve) => ({
        ...curve,
        name: sides[curve.side]?.letter ?? sides[curve.side]?.name ?? '',
        colour: curve.side,
        isDashed: curve.side === 0,
      })),
    }));
  }
  const named = within.map((curve, colour) => {
    const own = Object.entries(curve.at).filter(([name]) => !(name in slice));
    return { ...curve, name: positionText(Object.fromEntries(own)), colour, isDashed: colour >= 8 };
  });
  return [{ title: positionText(slice), named }];
}

function drawingOf(
  curves: readonly Named[],
  rate: string,
  isSmall: boolean,
): Pick<Drawing, 'x' | 'y' | 'lines'> {
  const all = curves.flatMap(({ steps }) => steps);
  const peaks = curves.map(({ steps }) => Math.max(...steps.map(({ iops }) => iops)));
  return {
    x: { kind: kindFor(peaks, 8), text: compact, ...(!isSmall && { title: rate }) },
    y: {
      kind: kindFor(
        all.map(({ latencyMs }) => latencyMs),
        12,
      ),
      text: latencyText,
    },
    lines: curves.map(({ steps, knee, name, colour, isDashed }) => ({
      colour,
      isDashed,
      x: steps.map(({ iops }) => iops),
      y: steps.map(({ latencyMs }) => latencyMs),
      dots: steps.map(({ point, doubts }, i) => ({
        point,
        isKnee: i === knee,
        isDoubted: !!doubts,
      })),
      describe(index) {
        const { label, iops = 0, latencyMs = 0, doubts } = steps[index] ?? {};
        const figures = [
          `${compact(iops)} ${rate}`,
          latencyText(latencyMs),
          index === knee && 'knee',
        ];
        return [`${name} ${label}`.trim(), ...figures, doubts].filter(Boolean).join(' · ');
      },
    })),
  };
}
