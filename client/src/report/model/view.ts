// What the panel and a report show, as plain data that is sent to the page as JSON.
import type { Bucket } from '#common/record';
import type { SteadyWindow } from '#common/record/answers';
import type { ComparedPoint } from '#results/compare/comparison';
import type { BenchmarkView } from '../benchmark';
import type { Table } from '#common/table';

export interface ReportView {
  readonly title: string;
  /** "IOPS", or "ops/s" for operations on files. */
  readonly rate: string;
  readonly sides: readonly SideView[];
  readonly conclusion: Conclusion;
  readonly answers: readonly AnswerSection[];
  /** The words of the points' names, for a reader who writes no profiles. */
  readonly glossary: string;
  readonly sweeps: readonly SweepView[];
  readonly points: readonly PointView[];
  /** The key of the point that is shown until another is chosen. */
  readonly first: string | undefined;
  /** The table of all points, and the same by each kind of part that they have. */
  readonly tables: readonly DataTable[];
  /** Tests as rows and systems as columns, where several systems share tests. */
  readonly datasheet?: { readonly table: DataTable; readonly legend: string } | undefined;
  readonly comparison: ComparisonView | undefined;
  readonly benchmarks: readonly BenchmarkSection[];
  readonly noteGroups: readonly NoteGroup[];
  readonly setup: Table;
  readonly profiles: readonly ProfileText[];
  readonly latencyLimitMs: number | undefined;
}

export interface SideView {
  readonly name: string;
  /** "A" or "B" in a comparison, whose tables have no room for names. */
  readonly letter: string | undefined;
  /** "fio 3.33 on lab1". */
  readonly source: string;
  readonly when: string;
  /** "smoke test", "cancelled". */
  readonly marks: readonly string[];
}

/** The outcome whose colour something has. Quality warnings have that of `mixed`. */
export type OutcomeColour = ComparedPoint['verdict'];

export interface Conclusion {
  readonly text: string;
  readonly tone?: OutcomeColour | undefined;
  readonly tiles: readonly Tile[];
  /** How many of the compared points came out in each way. */
  readonly tally: readonly { tone: OutcomeColour; title: string; count: number }[];
  readonly remarks: readonly string[];
}

/** The requirements of a run, one of its steady states or searches, or its preparation. */
export interface AnswerSection {
  readonly title: string;
  readonly text: string;
  readonly table: Table;
  /** Of the first cell of each row. */
  readonly tones: readonly OutcomeColour[];
  readonly rounds?: readonly RoundsChart[];
  readonly trials?: readonly TrialsChart[];
}

export interface RoundsChart {
  readonly title: string;
  readonly values: readonly number[];
  readonly window: SteadyWindow | undefined;
}

export interface TrialsChart {
  readonly title: string;
  readonly limitMs: number | undefined;
  readonly trials: readonly {
    number: number;
    iops: number;
    ms: number;
    passed: boolean;
    isAnswer: boolean;
  }[];
}

export interface Tile {
  readonly title: string;
  readonly figure: string;
  readonly detail: string;
  readonly tone?: OutcomeColour;
}

export interface Cell {
  readonly text: string;
  /** What it is sorted and shaded by. */
  readonly value?: number | undefined;
  readonly detail?: string | undefined;
  /** The text with its detail, for a table that has one line for each row. */
  readonly oneLine?: string | undefined;
  readonly tone?: OutcomeColour | undefined;
  /** The 95% interval of `value`, where that is a change. */
  readonly interval?: readonly [number, number] | undefined;
}

export interface DataTable {
  readonly title: string;
  readonly columns: readonly DataColumn[];
  readonly rows: readonly DataRow[];
  /** Shown below it, where its figures need an explanation. */
  readonly note?: string;
}

export interface DataColumn {
  readonly title: string;
  readonly kind: 'words' | 'figure' | 'interval';
}

export interface DataRow {
  readonly key: string;
  readonly pointKey: string;
  readonly cells: readonly Cell[];
  /** The titles of its quality warnings, "smoke test" and "cut short". */
  readonly warnings: string;
}

export interface ComparisonView {
  /** The largest changes that have an interval. */
  readonly repeated: DataTable;
  readonly regressions: DataTable;
  /** Drops that only repeats can confirm. */
  readonly suspects: DataTable;
  readonly summary: string;
}

export interface SweepView {
  readonly title: string;
  /** A heat map's columns, then its rows, and then the further loops. */
  readonly axes: readonly SweepAxis[];
  readonly maps: readonly HeatMap[];
  readonly curves: readonly CurveView[];
}

export interface SweepAxis {
  readonly name: string;
  readonly values: readonly string[];
}

/** A value for each axis, by its name. */
export type SweepPosition = Readonly<Record<string, string>>;

export interface HeatMap {
  readonly figure: string;
  /** Absent for the change from A to B. */
  readonly side: number | undefined;
  readonly cells: readonly HeatCell[];
}

export interface HeatCell extends Cell {
  readonly point: string;
  readonly at: SweepPosition;
  readonly isBest?: boolean;
  /** Of a change, whether or not it is more than noise. */
  readonly isGain?: boolean;
  readonly warnings: string;
}

export interface CurveView {
  readonly side: number;
  /** The loops that stay the same along it. */
  readonly at: SweepPosition;
  /** From the least load to the most. */
  readonly steps: readonly CurveStep[];
  /** The position of the knee among them. */
  readonly knee: number | undefined;
  /** It has no knee because IOPS still rise a lot beyond the best ratio of IOPS to latency. */
  readonly isKneeUnclear: boolean;
}

export interface CurveStep {
  readonly point: string;
  readonly label: string;
  readonly iops: number;
  readonly latencyMs: number;
  /** It ran to its end without errors. */
  readonly isValid: boolean;
  readonly warnings: string;
}

export interface PointView {
  readonly key: string;
  readonly title: string;
  readonly measured: readonly MeasuredView[];
}

/** A point as one side has it, over all its repeats. */
export interface MeasuredView {
  readonly side: number;
  readonly source: string;
  readonly runs: number;
  readonly marks: readonly string[];
  readonly figures: readonly { title: string; text: string }[];
  /** Of all I/Os, and of reads and writes apart. It has no rows without a histogram. */
  readonly percentiles: Table;
  /** The rounds that its figures are made of: "rounds 5 to 9". */
  readonly window: string | undefined;
  /** What its devices did, or why that is not known. */
  readonly device: string | undefined;
  readonly warnings: readonly { title: string; evidence: string; remedy: string | undefined }[];
  /** Of very many runs, only the latest have a series. Counted from 1. */
  readonly firstDrawnRun: number;
  readonly series: readonly TimeSeries[];
  readonly histogram: readonly Bucket[];
}

/** The intervals of one run. Each figure has an entry for each second, null where unmeasured. */
export interface TimeSeries {
  /** When each interval ended. */
  readonly seconds: readonly number[];
  readonly iops: readonly (number | null)[];
  readonly mibPerSec: readonly (number | null)[];
  readonly latencyMs: readonly (number | null)[];
  /** These three are empty where no device was seen. */
  readonly deviceIops: readonly (number | null)[];
  readonly deviceMibPerSec: readonly (number | null)[];
  readonly deviceQueueDepth: readonly (number | null)[];
  readonly warmupSec: number;
  /** Only the highest and lowest intervals of each window are kept. */
  readonly isThinned: boolean;
}

/** The figures of a record of Molpro, WinSAT, SPEC SFS or a solver. */
export interface BenchmarkSection extends BenchmarkView {
  readonly title: string;
  /** Absent for one that is about both sides. */
  readonly side?: number;
  readonly bars?: readonly BarChartView[];
  /** Laid out in columns already. */
  readonly text?: string;
}

export interface BarChartView {
  readonly title: string;
  /** The names of the parts that each bar is made of. */
  readonly parts: readonly string[];
  readonly rows: readonly { label: string; amounts: readonly number[]; text: string }[];
}

export interface NoteGroup {
  readonly title: string;
  readonly items: readonly string[];
  readonly remedies?: readonly string[];
}

export interface ProfileText {
  readonly title: string;
  readonly text: string;
}

/** The point that is being measured. */
export interface LiveView {
  readonly progress: string;
  readonly source: string;
  readonly series: TimeSeries;
}

/** Gives the HTML of the `<title>` element and of the content of `<main>`. */
export type RenderStaticPage = (view: ReportView) => { title: string; main: string };
