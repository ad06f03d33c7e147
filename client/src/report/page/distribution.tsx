import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Bucket } from '#common/record';
import { compact, latencyText } from '#common/numberText';
import { Chart } from './charts/chart';
import type { Drawing, Line } from './charts/drawing';

export interface NamedHistogram {
  readonly name: string;
  readonly colour: number;
  readonly isDashed: boolean;
  readonly histogram: readonly Bucket[];
}

/** Where most I/Os lie, and how many are slower than any given time. */
export function Distribution({ histograms }: { histograms: readonly NamedHistogram[] }): VNode {
  const drawings = useMemo((): Drawing[] => {
    const x = { kind: 'log', text: compact } as const;
    const tails = histograms.map(tailOf).filter((line) => line.x.length > 1);
    return [
      {
        title: 'Latency distribution, ms',
        y: { kind: 'linear' } as const,
        lines: histograms.map(bodyOf),
      },
      {
        title: 'Share of I/Os slower than, ms',
        y: { kind: 'log', text: shareText } as const,
        lines: tails,
      },
    ]
      .filter(({ lines }) => lines.length > 0)
      .map((drawing) => ({ ...drawing, x, height: 150 }));
  }, [histograms]);
  return (
    <>
      {drawings.map((drawing) => (
        <Chart key={drawing.title} drawing={drawing} />
      ))}
    </>
  );
}

/** Buckets differ in width, so it is a bucket's area that shows its share, and not its height. */
function bodyOf({ name, colour, isDashed, histogram }: NamedHistogram): Line {
  const total = totalOf(histogram);
  const corners = histogram.flatMap((bucket, index) => {
    const [from, to] = edgesOf(bucket);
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
function tailOf({ name, colour, isDashed, histogram }: NamedHistogram): Line {
  const total = totalOf(histogram);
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

/** A logarithmic axis has room neither for zero nor for no end. */
function edgesOf({ fromMs, toMs = 2 * fromMs || 1 }: Bucket): [number, number] {
  return [fromMs || toMs / 2, toMs];
}

function totalOf(histogram: readonly Bucket[]): number {
  return histogram.reduce((sum, { count }) => sum + count, 0);
}

function shareText(share: number): string {
  return `${(100 * share).toLocaleString('en', { maximumSignificantDigits: 3 })}%`;
}
