// Each point over its runs, and the runs at which it changed.
import { groupBy } from '#common/lists';
import type { Metrics } from '#common/record';
import { describePoint, pointTitle } from '#languages';
import type { ComparedFigure } from '../compare/comparison';
import { explainSeparation, listDifferences } from '../compare/differences';
import { findResolution, IS_HIGHER_BETTER, ratioToPercent } from '../compare/figures';
import { findHostsApart, groupSamples, listValidRuns, type Sample } from '../compare/pairs';
import { ALPHA } from '../compare/statistics';
import type { StoredRecord } from '../store';
import { findLevels, type SeriesLevel } from './changePoints';

/** What `benchlens history` prints as JSON. It is a contract: fields are added, and never renamed. */
export interface PointHistory {
  readonly title: string;
  /** Oldest first. The repeats of one result are one run. */
  readonly runs: readonly HistoryRun[];
  readonly changes: readonly HistoryChange[];
  /** What sets it apart from the series of the same title before it. */
  readonly differences: readonly string[];
}

interface HistoryRun {
  readonly id: string;
  readonly startedAt: string;
  readonly label: string | undefined;
  readonly host: string | undefined;
  readonly metrics: Metrics;
  /** The codes of its quality warnings. */
  readonly warnings: readonly string[];
}

export interface HistoryChange {
  /** Of the first run at the new level. */
  readonly id: string;
  readonly figure: ComparedFigure;
  readonly changePct: number;
  /** The two levels. */
  readonly before: number;
  readonly after: number;
  readonly outcome: 'better' | 'worse';
}

export interface Series extends PointHistory {
  readonly sample: Sample;
  /** The figures that were searched for changes, the main one first. */
  readonly figures: readonly { figure: ComparedFigure; levels: readonly SeriesLevel[] }[];
}

export interface History {
  readonly series: readonly Series[];
  /** The hosts whose runs would join in one series if they were pooled. */
  readonly hostsApart: readonly string[];
}

/** Half of what is promised, since real noise has longer tails than the test assumes. */
const SERIES_ALPHA = ALPHA / 2;

/** `records` come newest first. Only the runs of one set-up form a series. */
export function buildHistory(records: readonly StoredRecord[], poolsHosts = false): History {
  const ended = records.filter(({ request, status }) => !request.smoke && status !== 'running');
  const runs = listValidRuns({ name: '', records: ended }).filter(({ point }) => !point.benchmark);
  const samples = groupSamples(runs, { poolsHosts, averagesRepeats: true });
  const series = [...groupBy(samples, ({ point }) => pointTitle(point))].flatMap(([title, own]) =>
    own.map((sample, index) => toSeries(title, sample, own[index - 1])),
  );
  return { series, hostsApart: findHostsApart(samples) };
}

function toSeries(title: string, sample: Sample, previous: Sample | undefined): Series {
  const runs = sample.runs.map(({ record, point }) => ({
    id: record.id,
    startedAt: record.startedAt,
    label: record.label,
    host: record.environment.host,
    metrics: point.metrics,
    warnings: point.verdicts.map(({ code }) => code),
  }));
  const figures = chooseFigures(sample).map((figure, _, { length }) => {
    const values = runs.map(({ metrics }) => metrics[figure] ?? NaN);
    const resolution = findResolution(figure, sample.point.metrics[figure] ?? 0);
    return { figure, levels: findLevels(values, { alpha: SERIES_ALPHA / length, resolution }) };
  });
  const changes = figures.flatMap(({ figure, levels }) =>
    levels.slice(1).map(({ from, mean: after }, index) => {
      const before = levels[index]?.mean ?? after;
      const change: HistoryChange = {
        id: runs[from]?.id ?? '',
        figure,
        changePct: ratioToPercent(after / before),
        before,
        after,
        outcome: after > before === IS_HIGHER_BETTER[figure] ? 'better' : 'worse',
      };
      return { from, change };
    }),
  );
  const pair = previous && { a: previous, b: sample };
  return {
    title,
    runs,
    changes: changes.toSorted((a, b) => a.from - b.from).map(({ change }) => change),
    differences: pair ? [...new Set([...explainSeparation(pair), ...listDifferences([pair])])] : [],
    sample,
    figures,
  };
}

/** A p99 is left out, since its noise has too long a tail for the test. */
function chooseFigures({ point, runs }: Sample): ComparedFigure[] {
  const isKnown = (figure: ComparedFigure): boolean =>
    runs.every((run) => (run.point.metrics[figure] ?? 0) > 0);
  const figures = ([describePoint(point).mainFigure, 'latencyMs'] as const).filter(isKnown);
  return figures.length > 0 ? figures : (['elapsedSec'] as const).filter(isKnown);
}
