// The figures of a point, and the changes between two, as cells.
import { grouped } from '#common/words';
import type { Compared, ComparedPoint } from '#results/compare/comparison';
import { rangeOf } from '#results/percentiles';
import type { Metrics, Percentile, Point } from '#common/record';
import { OUTCOME_WORDS } from '#results/compare/changeText';
import {
  boundsText,
  elapsedText,
  latencyText,
  percentText,
  throughputText,
  signedPercent,
} from '#common/numberText';
import { percentileText, rateUnit } from '../figures';
import type { Entry } from './entries';
import type { Cell, DataTable } from './view';

export type Figures = Pick<Point, 'metrics' | 'bounds'>;

export interface Figure {
  readonly title: string;
  readonly cell: (figures: Figures) => Cell;
}

export const BLANK: Cell = { text: '–' };

export const FIGURES = {
  iops: plain('IOPS', 'iops', (iops) => grouped(Number(iops.toFixed(iops < 100 ? 1 : 0)))),
  mibPerSec: plain('Throughput', 'mibPerSec', throughputText),
  latencyMs: plain('Latency', 'latencyMs', latencyText),
  latencyP50Ms: percentile('p50', 'latencyP50Ms'),
  latencyP99Ms: percentile('p99', 'latencyP99Ms'),
  latencyP999Ms: percentile('p99.9', 'latencyP999Ms'),
  latencyMaxMs: plain('Slowest', 'latencyMaxMs', latencyText),
  readPct: plain('Reads', 'readPct', percentText),
  cpuPct: plain('CPU', 'cpuPct', percentText),
  elapsedSec: plain('Time', 'elapsedSec', elapsedText),
};

export const MAIN_FIGURES = ['iops', 'mibPerSec', 'latencyMs', 'latencyP99Ms'] as const;

/** Where all points are of a file system run, their rate is one of operations. */
export function titleOf(figure: keyof typeof FIGURES, all: readonly Pick<Entry, 'lead'>[]): string {
  const [unit, ...others] = new Set(all.map(({ lead }) => rateUnit(lead.point)));
  return figure === 'iops' && unit && others.length === 0 ? unit : FIGURES[figure].title;
}

export function changeCell({ changes, tailBounds }: ComparedPoint, figure: Compared): Cell {
  const change = changes[figure];
  if (!change) {
    if (figure !== 'latencyP99Ms' || !tailBounds) return BLANK;
    return { text: '?', detail: `${boundsText(tailBounds.a)} → ${boundsText(tailBounds.b)}` };
  }
  const { changePct, intervalPct, verdict, atLeast } = change;
  const bound = changePct < 0 ? '≤ ' : '≥ ';
  return {
    text: `${atLeast ? bound : ''}${signedPercent(changePct)}`,
    value: changePct,
    tone: verdict,
    detail: intervalPct?.map(signedPercent).join(' to '),
    interval: intervalPct,
  };
}

/** Sorted, the worst come first. */
export function outcomeCell({ verdict }: ComparedPoint): Cell {
  const value = ['worse', 'mixed', 'better', 'within-noise', 'cannot-tell'].indexOf(verdict);
  const text = verdict === 'cannot-tell' ? 'cannot tell' : OUTCOME_WORDS[verdict];
  return { text, value, tone: verdict };
}

export function withoutBlankColumns({ title, columns, rows }: DataTable): DataTable {
  const isUsed = columns.map((_, column) =>
    rows.some(({ cells }) => cells[column]?.text && cells[column].text !== BLANK.text),
  );
  const used = <T>(all: readonly T[]): T[] => all.filter((_, column) => isUsed[column]);
  return {
    title,
    columns: used(columns),
    rows: rows.map((row) => ({ ...row, cells: used(row.cells) })),
  };
}

function plain(title: string, name: keyof Metrics, text: (value: number) => string): Figure {
  return {
    title,
    cell: ({ metrics: { [name]: value } }) =>
      typeof value === 'number' ? { text: text(value), value } : BLANK,
  };
}

function percentile(title: string, name: Percentile): Figure {
  return {
    title,
    cell(figures) {
      const range = rangeOf(figures, name);
      return range
        ? { text: percentileText(figures, name), value: range.toMs ?? range.fromMs }
        : BLANK;
    },
  };
}
