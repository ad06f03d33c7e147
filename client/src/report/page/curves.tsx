import type { VNode } from 'preact';
import { useContext, useMemo, useState } from 'preact/hooks';
import { groupBy } from '#common/lists';
import { compact, latencyText } from '#common/numberText';
import { loopsText } from '#common/plan/valueText';
import type { CurveView, SweepPosition, ReportView } from '../model/view';
import { Chart } from './charts/chart';
import { Swatch } from './controls';
import { readoutText, sideStyle, type ChartSpec, type LineStyle } from './charts/spec';
import { kindFor } from './charts/scales';
import { PageContext } from './state';
import { isWithin, kneeText, limitText, sourcesText } from '../model/sweepText';

interface Props {
  readonly view: ReportView;
  readonly curves: readonly CurveView[];
  readonly slices: readonly SweepPosition[];
}

type NamedCurve = CurveView & LineStyle;

/** One side's curves share a chart. With several sides, each position has a chart. */
export function Curves({ view: { sides, rate }, curves, slices }: Props): VNode {
  const { kind, limitMs } = useContext(PageContext);
  const charts = useMemo(() => {
    const groups = slices.flatMap((slice) => groupCurves(curves, slice, sides));
    const isSmall = groups.length > 1 && sides.length > 1;
    return groups.map(({ title, named }) => ({
      named,
      spec: { ...buildChart(named, rate, isSmall), title, limit: limitMs },
    }));
  }, [curves, slices, sides, rate, limitMs]);
  const steps = charts.flatMap(({ named }) => named).flatMap((curve) => curve.steps);
  const legend = [
    'It is marked with ▼. Lower and further right is better.',
    limitMs !== undefined && 'The dotted line is the latency limit.',
    steps.some(({ warnings }) => warnings) && 'A hollow dot has a quality warning.',
  ];
  return (
    <>
      <div class="heading">
        <h4>Mean latency against {rate}</h4>
        {kind !== 'static' && <LimitInput />}
      </div>
      <p class="note">
        The knee of a curve is the point beyond which more load raises latency faster than it raises{' '}
        {rate}. {kind !== 'static' && legend.filter(Boolean).join(' ')} {sourcesText(sides)}
      </p>
      <div class={sides.length > 1 && charts.length > 1 ? 'charts' : 'curves'}>
        {charts.map(({ named, spec }) => (
          <div class="curve" key={spec.title}>
            <Chart spec={spec} />
            <KneeTable curves={named} rate={rate} />
          </div>
        ))}
      </div>
    </>
  );
}

function LimitInput(): VNode {
  const { limitMs: ms, setLimit } = useContext(PageContext);
  // An unfinished number, such as "0.", must stay as it was typed.
  const [typed, setTyped] = useState('');
  return (
    <label class="choice">
      <span>Limit on mean latency</span>
      <input
        inputMode="decimal"
        size={5}
        placeholder="none"
        value={parseLimit(typed) === ms ? typed : String(ms ?? '')}
        aria-invalid={
          ms === undefined && !/^[\s0.,]*$/.test(typed) && parseLimit(typed) === undefined
        }
        onInput={({ currentTarget: { value } }) => {
          setTyped(value);
          setLimit(parseLimit(value));
        }}
      />
      <span>ms</span>
    </label>
  );
}

function parseLimit(text: string): number | undefined {
  const ms = Number(text.replace(',', '.'));
  return ms > 0 && Number.isFinite(ms) ? ms : undefined;
}

function KneeTable({ curves, rate }: { curves: readonly NamedCurve[]; rate: string }): VNode {
  const { limitMs } = useContext(PageContext);
  return (
    <table class="knees">
      <thead>
        <tr>
          <td />
          <th scope="col">{rate} at the knee</th>
          {limitMs !== undefined && (
            <th scope="col">
              Most {rate} within {latencyText(limitMs)}
            </th>
          )}
        </tr>
      </thead>
      <tbody>
        {curves.map((curve) => (
          <tr>
            <th scope="row">
              <Swatch {...curve} />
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

function groupCurves(
  curves: readonly CurveView[],
  slice: SweepPosition,
  sides: ReportView['sides'],
): { title: string; named: NamedCurve[] }[] {
  const within = curves.filter(({ at }) => isWithin(at, slice));
  if (within.length === 0) return [];
  if (sides.length > 1) {
    const letters = sides.map(({ name, letter = name }) => ({ name: letter }));
    return [...groupBy(within, ({ at }) => loopsText(at))].map(([title, group]) => ({
      title,
      named: group.map((curve) => ({ ...curve, ...sideStyle(letters, curve.side) })),
    }));
  }
  const named = within.map((curve, colour) => {
    const own = Object.entries(curve.at).filter(([name]) => !(name in slice));
    return { ...curve, name: loopsText(Object.fromEntries(own)), colour, isDashed: colour >= 8 };
  });
  return [{ title: loopsText(slice), named }];
}

function buildChart(
  curves: NamedCurve[],
  rate: string,
  isSmall: boolean,
): Omit<ChartSpec, 'title'> {
  const latencies = curves.flatMap(({ steps }) => steps).map(({ latencyMs }) => latencyMs);
  const peaks = curves.map(({ steps }) => Math.max(...steps.map(({ iops }) => iops)));
  return {
    height: isSmall ? 130 : 240,
    x: { kind: kindFor(peaks, 8), text: compact, ...(!isSmall && { title: rate }) },
    y: { kind: kindFor(latencies, 12), text: latencyText },
    lines: curves.map(({ steps, knee, name, colour, isDashed }) => ({
      colour,
      isDashed,
      x: steps.map(({ iops }) => iops),
      y: steps.map(({ latencyMs }) => latencyMs),
      dots: steps.map(({ point, warnings }, i) => ({
        point,
        isMarked: i === knee,
        hasWarning: !!warnings,
      })),
      describe(index) {
        const { label, iops = 0, latencyMs = 0, warnings } = steps[index] ?? {};
        const figures = [`${compact(iops)} ${rate}`, latencyText(latencyMs)];
        return readoutText(
          `${name} ${label}`.trim(),
          ...figures,
          index === knee && 'knee',
          warnings,
        );
      },
    })),
  };
}
