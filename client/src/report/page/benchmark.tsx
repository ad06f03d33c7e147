import type { VNode } from 'preact';
import { useContext, useMemo } from 'preact/hooks';
import { compact } from '#common/numberText';
import type { BarChartView, BenchmarkSection } from '../model/view';
import { Chart } from './charts/chart';
import { PlainTable, Swatch } from './controls';
import { cssColour, readoutText, type ChartSpec } from './charts/spec';
import { PageContext } from './state';

export function Benchmark({ section }: { section: BenchmarkSection }): VNode {
  const { title, headline, curve, bars = [], tables, text, notes } = section;
  const { kind } = useContext(PageContext);
  const spec = useMemo(() => (curve?.points.length ? buildChart(curve) : undefined), [curve]);
  return (
    <article class="benchmark">
      {title && <h3>{title}</h3>}
      {title && headline && <p>{headline}</p>}
      {spec && <Chart spec={spec} />}
      {kind !== 'static' && curve?.points.some(({ isValid }) => !isValid) && (
        <p class="legend">A hollow dot is a load point that the benchmark marked as invalid.</p>
      )}
      {bars.map((chart) => (
        <BarChart {...chart} />
      ))}
      {tables.map((table) => (
        <figure>
          {table.title && <figcaption>{table.title}</figcaption>}
          <PlainTable table={table} />
        </figure>
      ))}
      {text && <pre>{text}</pre>}
      {notes.map((note) => (
        <p class="note">{note}</p>
      ))}
    </article>
  );
}

function BarChart({ title, parts, rows }: BarChartView): VNode {
  const longest = Math.max(...rows.map(({ amounts }) => amounts.reduce((a, b) => a + b, 0))) || 1;
  return (
    <figure>
      <figcaption>{title}</figcaption>
      <div class="bars">
        {rows.map(({ label, amounts, text }) => (
          <>
            <span>{label}</span>
            <span class="bar">
              {amounts.map((amount, colour) => (
                <i style={{ width: `${(100 * amount) / longest}%`, color: cssColour(colour) }} />
              ))}
            </span>
            <span>{text}</span>
          </>
        ))}
      </div>
      <p class="legend">
        {parts.map((part, colour) => (
          <span>
            <Swatch colour={colour} />
            {part}
          </span>
        ))}
      </p>
    </figure>
  );
}

function buildChart({ xTitle, yTitle, points }: NonNullable<BenchmarkSection['curve']>): ChartSpec {
  const describe = (index: number): string => {
    const { label, x = 0, y = 0, isValid } = points[index] ?? {};
    const figures = [`${xTitle} ${compact(x)}`, `${yTitle} ${compact(y)}`];
    return readoutText(label, ...figures, !isValid && 'invalid');
  };
  return {
    title: '',
    height: 260,
    x: { kind: 'linear', title: xTitle, text: compact },
    y: { kind: 'linear', title: yTitle, text: compact },
    lines: [
      {
        colour: 0,
        x: points.map(({ x }) => x),
        y: points.map(({ y }) => y),
        dots: points.map(({ isValid }) => ({ hasWarning: !isValid })),
        describe,
      },
    ],
  };
}
