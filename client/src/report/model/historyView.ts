// What the History page shows, as plain data that is sent to the page as JSON.
import type { ComparedFigure } from '#results/compare/comparison';
import type { OutcomeColour } from './view';

export interface HistoryView {
  readonly title: string;
  readonly summary: string;
  readonly series: readonly SeriesView[];
  /** Present where pooling the hosts would join some series. */
  readonly hostNote: string | undefined;
  readonly poolsHosts: boolean;
}

/** One point in one set-up. */
export interface SeriesView {
  readonly key: string;
  readonly title: string;
  readonly setup: string;
  /** Of the latest change. Absent where there is none. */
  readonly tone: OutcomeColour | undefined;
  /** A sentence for each run at which it changed, or else one that says why there is none. */
  readonly findings: readonly string[];
  /** Oldest first. */
  readonly runs: readonly { id: string; title: string; warnings: string }[];
  readonly charts: readonly HistoryChart[];
}

export interface HistoryChart {
  readonly title: string;
  readonly figure: ComparedFigure;
  /** One for each run. */
  readonly values: readonly number[];
  readonly texts: readonly string[];
  /** Each lasts from the run with this index until the next level. */
  readonly levels: readonly { from: number; mean: number; text: string }[];
}
