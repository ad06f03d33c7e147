// The charts of one point: its figures over time, and its latency distribution.
import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { compact, latencyText, throughputText } from '#common/numberText';
import type { Bucket } from '#common/record';
import type { TimeSeries } from '../model/view';
import { Chart } from './charts/chart';
import type { AxisRange, ChartLine, ChartSpec, LineStyle } from './charts/spec';
import { clockText } from './charts/scales';

type NamedSeries = TimeSeries & LineStyle;
type NamedHistogram = LineStyle & { readonly histogram: readonly Bucket[] };

interface Props {
  readonly series: readonly NamedSeries[];
  readonly rate: string;
  /** Its charts stay while they are empty, so that the page does not jump between two points. */
  readonly isLive?: boolean;
}

/** A chart for each figure, to stand in a grid. They zoom together. */
export function OverTime({ series, rate, isLive }: Props): VNode {
  const [wanted, setZoom] = useState<AxisRange | undefined>(undefined);
  const zoom =
    wanted && series.some(({ seconds }) => (seconds.at(-1) ?? 0) > wanted[0]) ? wanted : undefined;
  const specs = useMemo(() => buildTimeCharts({ series, rate, isLive }), [series, rate, isLive]);
  return (
    <>
      {specs.map((spec) => (
        <Chart key={spec.title} spec={spec} zoom={zoom} onZoom={setZoom} />
      ))}
    </>
  );
}

function buildTimeCharts({ series, rate, isLive }: Props): ChartSpec[] {
  const figures = [
    { key: 'iops', title: rate, text: (iops: number) => `${compact(iops)} ${rate}` },
    { key: 'mibPerSec', title: 'Throughput, MiB/s', text: throughputText },
    { key: 'latencyMs', title: 'Mean latency, ms', text: latencyText },
  ] as const;
  const warmup = Math.max(0, ...series.map(({ warmupSec }) => warmupSec));
  const specs = figures.map(({ key, title, text }) => ({
    title,
    height: 150,
    warmup,
    x: { kind: 'time', text: clockText } as const,
    y: { kind: 'linear', text: compact } as const,
    lines: series
      .filter((one) => isLive || one[key].some((value) => value !== null))
      .map(({ name, colour, isDashed, seconds, warmupSec, [key]: values }) => ({
        colour,
        isDashed,
        x: seconds,
        y: values,
        describe(index: number) {
          const [second, value] = [seconds[index] ?? 0, values[index] ?? null];
          const figure = value === null ? 'not measured' : text(value);
          const parts = [name, clockText(second), figure, second <= warmupSec && 'warm-up'];
          return parts.filter(Boolean).join(' · ');
        },
      })),
  }));
  return specs.filter(({ lines }) => lines.length > 0);
}

/** Where most I/Os lie, and how many are slower than any given time. */
export function Distribution({ histograms }: { histograms: readonly NamedHistogram[] }): VNode {
  const specs = useMemo((): ChartSpec[] => {
    const x = { kind: 'log', text: compact } as const;
    const tails = histograms.map(buildTailLine).filter((line) => line.x.length > 1);
    return [
      {
        title: 'Latency distribution, ms',
        y: { kind: 'linear' } as const,
        lines: histograms.map(buildDensityLine),
      },
      {
        title: 'Share of I/Os slower than, ms',
        y: { kind: 'log', text: shareText } as const,
        lines: tails,
      },
    ]
      .filter(({ lines }) => lines.length > 0)
      .map((spec) => ({ ...spec, x, height: 150 }));
  }, [histograms]);
  return (
    <>
      {specs.map((spec) => (
        <Chart key={spec.title} spec={spec} />
      ))}
    </>
  );
}

/** Buckets differ in width, so it is a bucket's area that shows its share, and not its height. */
function buildDensityLine({ name, colour, isDashed, histogram }: NamedHistogram): ChartLine {
  const total = countIos(histogram);
  const corners = histogram.flatMap((bucket, index) => {
    const [from, to] = drawnEdges(bucket);
    const height = bucket.count / total / Math.log2(to / from);
    const isAfterGap = histogram[index - 1]?.toMs !== bucket.fromMs;
    const isBeforeGap = histogram[index + 1]?.fromMs !== (bucket.toMs ?? NaN);
    return [
      ...(isAfterGap ? [{ x: from, y: 0, bucket }] : []),
      { x: from, y: height, bucket },
      { x: to, y: height, bucket },
      ...(isBeforeGap ? [{ x: to, y: 0, bucket }] : []),
    ];
  });
  return {
    colour,
    isDashed,
    isFilled: true,
    x: corners.map(({ x }) => x),
    y: corners.map(({ y }) => y),
    describe(index) {
      const { fromMs = 0, toMs, count = 0 } = corners[index]?.bucket ?? {};
      const end = toMs === undefined ? 'or more' : `to ${latencyText(toMs)}`;
      const span = `${latencyText(fromMs)} ${end}`;
      return [name, span, `${shareText(count / total)} of I/Os`].filter(Boolean).join(' · ');
    },
  };
}

/** It is exact at the edges of the buckets, however coarse they are, so only those are drawn. */
function buildTailLine({ name, colour, isDashed, histogram }: NamedHistogram): ChartLine {
  const total = countIos(histogram);
  const shares = new Map<number, number>();
  let slower = total;
  for (const { fromMs, toMs, count } of histogram) {
    if (fromMs > 0) shares.set(fromMs, slower / total);
    slower -= count;
    if (toMs !== undefined && slower > 0) shares.set(toMs, slower / total);
  }
  const [x, y] = [[...shares.keys()], [...shares.values()]];
  const describe = (index: number): string =>
    [name, `${shareText(y[index] ?? 0)} took ${latencyText(x[index] ?? 0)} or more`]
      .filter(Boolean)
      .join(' · ');
  return { colour, isDashed, x, y, describe };
}

/** A logarithmic axis can show neither zero nor an open end, so those get a factor of two. */
function drawnEdges({ fromMs, toMs = 2 * fromMs || 1 }: Bucket): [number, number] {
  return [fromMs || toMs / 2, toMs];
}

function countIos(histogram: readonly Bucket[]): number {
  return histogram.reduce((sum, { count }) => sum + count, 0);
}

function shareText(share: number): string {
  return `${(100 * share).toLocaleString('en', { maximumSignificantDigits: 3 })}%`;
}
