import type { VNode } from 'preact';
import { useContext, useMemo, useState } from 'preact/hooks';
import { counted } from '#common/words';
import type { LiveView, MeasuredView, PointView, ReportView, TimeSeries } from '../model/view';
import { cssColour, sideStyle, readoutText } from './charts/spec';
import type { AxisRange, ChartLine, ChartSpec, LineStyle } from './charts/spec';
import { PlainTable, Remedy, Section, SourceLine } from './controls';
import { PageContext } from './state';
import { compact, latencyText, throughputText } from '#common/numberText';
import type { Bucket } from '#common/record';
import { Chart } from './charts/chart';
import { clockText } from './charts/scales';
import { sumBy } from '#common/lists';

type NamedSeries = TimeSeries & LineStyle;
type NamedHistogram = LineStyle & { readonly histogram: readonly Bucket[] };

/** A step is 9% wide, as a bucket of a fine histogram is in the view. */
const STEPS_PER_DOUBLING = 8;

interface OverTimeProps {
  readonly series: readonly NamedSeries[];
  readonly rate: string;
  /** Its charts stay while they are empty, so that the page does not jump between two points. */
  readonly isLive?: boolean;
}

/** The figures, the quality warnings and the charts of one point. */
export function PointDetail({ point, view }: { point: PointView; view: ReportView }): VNode {
  const { sides, rate } = view;
  const { measured, title } = point;
  const { kind } = useContext(PageContext);
  const { styled, series, histograms } = useMemo(() => {
    const all = measured.map((entry) => ({ ...entry, style: sideStyle(sides, entry.side) }));
    return {
      styled: all,
      histograms: all.flatMap(({ histogram, style }) =>
        histogram[0] ? { ...style, histogram } : [],
      ),
      series: all.flatMap(({ series: own, firstDrawnRun, style }) =>
        own.map((one, index) => {
          const run = own.length > 1 ? `run ${firstDrawnRun + index}` : '';
          return { ...one, ...style, name: `${style.name} ${run}`.trim() };
        }),
      ),
    };
  }, [measured, sides]);
  const legend = [
    series.length === 0 && 'This result has too few intervals for a chart over time.',
    series.length > measured.length && 'In the charts over time, each line is one run.',
    measured.some(({ firstDrawnRun }) => firstDrawnRun > 1) && 'Only the latest runs are drawn.',
    series.some(({ isThinned }) => isThinned) &&
      'The run is long, so only the highest and lowest intervals of each short period are drawn.',
    histograms.length === 0
      ? 'This result has no latency histogram.'
      : 'The distribution gives the share of I/Os in each latency range of 9%, such as 1 to 1.09 ms.',
    histograms.some(({ histogram }) => histogram.some((bucket) => countSteps(bucket) > 1.5)) &&
      'Where the histogram has wider ranges, their I/Os are spread evenly.',
  ];

  return (
    <article class="point" aria-label={title} data-key={point.key}>
      <h3>{title}</h3>
      {styled.map(({ style, runs, source, marks, window }) => (
        <SourceLine style={style} marks={marks}>
          {runs > 1 ? `Mean of ${counted(runs, 'run')}` : window ? `Mean of ${window}` : 'One run'},
          measured by {source}.
        </SourceLine>
      ))}
      <Figures measured={measured} isOneSide={sides.length === 1} />
      {styled.map(
        ({ style, percentiles: { header, rows, firstFigure } }) =>
          rows.length > 0 && (
            <PlainTable
              table={{ header: [style.name || 'Latency', ...header.slice(1)], rows, firstFigure }}
            />
          ),
      )}
      {styled.map(
        ({ style, device }) =>
          device && (
            <p class="legend">
              <span>
                {style.name && <b>{style.name}: </b>}
                {device}
              </span>
            </p>
          ),
      )}
      {styled.flatMap(({ style, warnings }) =>
        warnings.map(({ title: warning, evidence, remedy }) => (
          <div class="warning">
            <span class="mark">{warning}</span> {style.name && <b>{style.name}: </b>}
            {evidence}
            {remedy && <Remedy text={remedy} />}
          </div>
        )),
      )}
      {kind !== 'static' && (
        <>
          <div class="charts">
            <OverTime key={point.key} series={series} rate={rate} />
            <Distribution histograms={histograms} />
          </div>
          <p class="legend">
            {legend.map((sentence) => sentence && <span>{sentence}</span>)}
            {series.length > 0 && (
              <span class="screen">
                To zoom in on a time, drag or press +. To zoom out, double-click or press −.
              </span>
            )}
          </p>
        </>
      )}
    </article>
  );
}

export function Live({ live, rate }: { live: LiveView; rate: string }): VNode {
  const { progress, source, series: drawn } = live;
  const series = useMemo(() => [{ ...drawn, name: '', colour: 0 }], [drawn]);
  return (
    <Section id="live" title="Now running">
      <p class="progress">{progress}</p>
      <div class="charts">
        <OverTime series={series} rate={rate} isLive />
      </div>
      <p class="legend">Measured by {source}.</p>
    </Section>
  );
}

/** A list and not a table, so that it wraps in a narrow panel. Each side has its colour. */
function Figures(props: { measured: readonly MeasuredView[]; isOneSide: boolean }): VNode {
  const { measured, isOneSide } = props;
  const titles = new Set(measured.flatMap(({ figures }) => figures.map(({ title }) => title)));
  return (
    <dl class={isOneSide ? 'figures' : 'figures sided'}>
      {[...titles].map((title) => (
        <div>
          <dt>{title}</dt>
          {measured.map(({ side, figures }) => (
            <dd style={{ borderColor: cssColour(side) }}>
              {figures.find((figure) => figure.title === title)?.text ?? '–'}
            </dd>
          ))}
        </div>
      ))}
    </dl>
  );
}

/** A chart for each figure, to stand in a grid. They zoom together. */
function OverTime({ series, rate, isLive }: OverTimeProps): VNode[] {
  const [wanted, setZoom] = useState<AxisRange | undefined>(undefined);
  const zoom =
    wanted && series.some(({ seconds }) => (seconds.at(-1) ?? 0) > wanted[0]) ? wanted : undefined;
  const specs = useMemo(() => buildTimeCharts({ series, rate, isLive }), [series, rate, isLive]);
  return specs.map((spec) => <Chart key={spec.title} spec={spec} zoom={zoom} onZoom={setZoom} />);
}

function buildTimeCharts({ series, rate, isLive }: OverTimeProps): ChartSpec[] {
  const figures = [
    { key: 'iops', title: rate, text: (iops: number) => `${compact(iops)} ${rate}` },
    { key: 'mibPerSec', title: 'Throughput, MiB/s', text: throughputText },
    { key: 'latencyMs', title: 'Mean latency, ms', text: latencyText },
    { key: 'deviceIops', title: 'Device IOPS', text: (iops: number) => `${compact(iops)} IOPS` },
    { key: 'deviceMibPerSec', title: 'Device throughput, MiB/s', text: throughputText },
    { key: 'deviceQueueDepth', title: 'Device queue depth', text: compact },
  ] as const;
  const warmup = Math.max(0, ...series.map(({ warmupSec }) => warmupSec));
  const specs = figures.map(({ key, title, text }) => ({
    title,
    height: 150,
    warmup,
    x: { kind: 'time', text: clockText } as const,
    y: { kind: 'linear', text: compact } as const,
    lines: series
      .filter(
        (one) => (isLive && !key.startsWith('device')) || one[key].some((value) => value !== null),
      )
      .map(({ name, colour, isDashed, seconds, warmupSec, [key]: values }) => ({
        colour,
        isDashed,
        x: seconds,
        y: values,
        describe(index: number) {
          const [second, value] = [seconds[index] ?? 0, values[index] ?? null];
          const figure = value === null ? 'not measured' : text(value);
          return readoutText(name, clockText(second), figure, second <= warmupSec && 'warm-up');
        },
      })),
  }));
  return specs.filter(({ lines }) => lines.length > 0);
}

/** Where most I/Os lie, and how many are slower than any given time. */
function Distribution({ histograms }: { histograms: readonly NamedHistogram[] }): VNode[] {
  const specs = useMemo((): ChartSpec[] => {
    const x = { kind: 'log', title: 'Latency, ms', text: compact } as const;
    const tails = histograms.map(buildTailLine).filter((line) => line.x.length > 1);
    return [
      {
        title: 'Latency distribution, share of I/Os',
        y: { kind: 'linear', text: shareText } as const,
        lines: histograms.map(buildDensityLine),
      },
      {
        title: 'Share of I/Os above each latency',
        y: { kind: 'log', text: shareText } as const,
        lines: tails,
      },
    ]
      .filter(({ lines }) => lines.length > 0)
      .map((spec) => ({ ...spec, x, height: 166 }));
  }, [histograms]);
  return specs.map((spec) => <Chart key={spec.title} spec={spec} />);
}

/** Buckets differ in width, so the height is a bucket's share for each step of its width. */
function buildDensityLine({ name, colour, isDashed, histogram }: NamedHistogram): ChartLine {
  const total = sumBy(histogram, ({ count }) => count);
  const corners = histogram.flatMap((bucket, index) => {
    const [from, to] = drawnEdges(bucket);
    const height = bucket.count / total / countSteps(bucket);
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
      return readoutText(
        name,
        `${latencyText(fromMs)} ${end}`,
        `${shareText(count / total)} of I/Os`,
      );
    },
  };
}

/** It is exact at the edges of the buckets, however coarse they are, so only those are drawn. */
function buildTailLine({ name, colour, isDashed, histogram }: NamedHistogram): ChartLine {
  const total = sumBy(histogram, ({ count }) => count);
  const shares = new Map<number, number>();
  let slower = total;
  for (const { fromMs, toMs, count } of histogram) {
    if (fromMs > 0) shares.set(fromMs, slower / total);
    slower -= count;
    if (toMs !== undefined && slower > 0) shares.set(toMs, slower / total);
  }
  const [x, y] = [[...shares.keys()], [...shares.values()]];
  const describe = (index: number): string =>
    readoutText(name, `${shareText(y[index] ?? 0)} took ${latencyText(x[index] ?? 0)} or more`);
  return { colour, isDashed, x, y, describe };
}

function countSteps(bucket: Bucket): number {
  const [from, to] = drawnEdges(bucket);
  return STEPS_PER_DOUBLING * Math.log2(to / from);
}

/** A logarithmic axis can show neither zero nor an open end, so those get a factor of two. */
function drawnEdges({ fromMs, toMs = 2 * fromMs || 1 }: Bucket): [number, number] {
  return [fromMs || toMs / 2, toMs];
}

function shareText(share: number): string {
  return `${(100 * share).toLocaleString('en', { maximumSignificantDigits: 3 })}%`;
}
