import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { compact, latencyText, throughputText } from '#common/numberText';
import type { Trace } from '../model/view';
import { Chart } from './charts/chart';
import type { Drawing, Range } from './charts/drawing';
import { clockText } from './charts/scales';

export interface NamedTrace extends Trace {
  readonly name: string;
  readonly colour: number;
  readonly isDashed: boolean;
}

interface Props {
  readonly traces: readonly NamedTrace[];
  readonly rate: string;
  /** Its charts stay while they are empty, so that the page does not jump between two points. */
  readonly isLive?: boolean;
}

/** A chart for each figure, to stand in a grid. They zoom together. */
export function OverTime({ traces, rate, isLive }: Props): VNode {
  const [wanted, setZoom] = useState<Range | undefined>(undefined);
  const zoom =
    wanted && traces.some(({ seconds }) => (seconds.at(-1) ?? 0) > wanted[0]) ? wanted : undefined;
  const drawings = useMemo(() => drawingsOf({ traces, rate, isLive }), [traces, rate, isLive]);
  return (
    <>
      {drawings.map((drawing) => (
        <Chart key={drawing.title} drawing={drawing} zoom={zoom} onZoom={setZoom} />
      ))}
    </>
  );
}

function drawingsOf({ traces, rate, isLive }: Props): Drawing[] {
  const figures = [
    { key: 'iops', title: rate, text: (iops: number) => `${compact(iops)} ${rate}` },
    { key: 'mibPerSec', title: 'Throughput, MiB/s', text: throughputText },
    { key: 'latencyMs', title: 'Mean latency, ms', text: latencyText },
  ] as const;
  const warmup = Math.max(0, ...traces.map(({ warmupSec }) => warmupSec));
  const drawings = figures.map(({ key, title, text }) => ({
    title,
    height: 150,
    warmup,
    x: { kind: 'time', text: clockText } as const,
    y: { kind: 'linear', text: compact } as const,
    lines: traces
      .filter((trace) => isLive || trace[key].some((value) => value !== null))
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
  return drawings.filter(({ lines }) => lines.length > 0);
}
