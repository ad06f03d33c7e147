// What `benchlens compare` prints as JSON. It is a contract: fields are added, and never renamed.
import type { Loops } from '#common/plan';
import type { Bounds, QualityWarning } from '#common/record';
import type { Table } from '#common/table';
import type { StoredRecord } from '../store';

/** A record with those that it resumes, or all the records of one label. Newest first. */
export interface Side extends Sampling {
  readonly name: string;
  readonly records: readonly StoredRecord[];
}

/** Which runs of a point are its independent samples, where the user has asked for other than the usual. */
export interface Sampling {
  /** Runs on different hosts are repeats, if their set-ups agree in all else. */
  readonly poolsHosts?: boolean | undefined;
  /** The repeats of one result count as one run, since they share the noise of their night or host. */
  readonly averagesRepeats?: boolean | undefined;
}

export type ComparedFigure = 'iops' | 'mibPerSec' | 'latencyMs' | 'latencyP99Ms' | 'elapsedSec';

/** Of B, against A. */
export type Outcome = 'better' | 'worse' | 'within-noise' | 'cannot-tell';

export interface FigureChange {
  readonly a: number;
  readonly b: number;
  /** B ÷ A − 1. */
  readonly changePct: number;
  /** The 95% interval of that, for this figure alone. Absent where there are no repeats. */
  readonly intervalPct?: readonly [number, number] | undefined;
  /** Only bounds are known: `a` and `b` are their nearest ends, and the change is the least. */
  readonly atLeast?: true | undefined;
  /** Of a percentile that some run has too few I/Os for. It is not tested, and decides nothing. */
  readonly hasTooFewIos?: true | undefined;
  /** The outcome, corrected for the number of figures that are compared. */
  readonly verdict: Outcome;
}

export interface ComparedPoint {
  /** As B has them. */
  readonly name: string;
  readonly rd?: string | undefined;
  readonly loops: Loops;
  /** Its name and loops, as they are shown. */
  readonly title: string;
  /** The id of B's latest record that has it. */
  readonly record: string;
  readonly runs: { readonly a: number; readonly b: number };
  /** The rate by which it is quoted, and the unit of its `iops`. */
  readonly mainFigure: 'iops' | 'mibPerSec';
  readonly rateUnit: string;
  /** B asked for a fixed rate, so its latency is the figure that tells most. */
  readonly hasFixedRate?: true | undefined;
  readonly changes: Readonly<Partial<Record<ComparedFigure, FigureChange>>>;
  /** `a` and `b` of its changes are geometric means over rounds, which differ from the plain means. */
  readonly hasGeometricMeans?: true | undefined;
  /** Of p99, where a side has no figure for it. */
  readonly tailBounds?: { readonly a: Bounds; readonly b: Bounds } | undefined;
  /** `mixed` where one figure is better and another worse. */
  readonly verdict: Outcome | 'mixed';
  /** The quality warnings of its runs, each code once for each side. */
  readonly doubts: readonly (QualityWarning & { readonly side: 'a' | 'b' })[];
}

/** For benchmarks that are quoted as one figure each. */
export interface Advantage {
  readonly conclusion: string;
  readonly formula: string;
  readonly table: Table;
  readonly points: readonly AdvantagePoint[];
  readonly differences: readonly string[];
  readonly notes: readonly string[];
}

export interface AdvantagePoint {
  readonly name: string;
  readonly unit: string;
  readonly better: 'higher' | 'lower';
  readonly a: number;
  readonly b: number;
  /** Of B over A. Negative where B is worse. */
  readonly advantagePct: number;
  /** The figure of each run. */
  readonly values: { readonly a: readonly number[]; readonly b: readonly number[] };
}

export interface PairedRounds {
  /** Those that both sides have. */
  readonly rounds: number;
  readonly plannedRounds: number;
  readonly isFinished: boolean;
  /** The largest difference in any point's main figure that is not ruled out. */
  readonly boundPct?: number | undefined;
  /** The further rounds that would probably show a difference, or rule out one of 5%. */
  readonly moreRounds?: number | undefined;
}

export interface Comparison {
  readonly a: { readonly name: string; readonly records: readonly string[] };
  readonly b: { readonly name: string; readonly records: readonly string[] };
  /** A sentence or two for somebody who reads nothing else. */
  readonly conclusion: string;
  /** The runs of the two sides took turns. Otherwise drift may explain a difference. */
  readonly isInterleaved: boolean;
  /** Present for two sides of one comparison in turns, whose rounds are tested as pairs. */
  readonly paired?: PairedRounds | undefined;
  readonly points: readonly ComparedPoint[];
  /** The geometric mean of IOPS over the repeated points that have no fixed rate and no cache. */
  readonly overall?: (FigureChange & { readonly points: number }) | undefined;
  /** The titles of the points that the other side lacks. */
  readonly unmatched: { readonly a: readonly string[]; readonly b: readonly string[] };
  /** The titles of B's points that had I/O errors or did no I/O. Those runs are left out. */
  readonly broken: readonly string[];
  /** All else that differed, each as a phrase: "engine: fio 3.33 → Vdbench 5.04.07". */
  readonly differences: readonly string[];
  /** What was left out or could not be judged, and how the outcomes are decided. */
  readonly notes: readonly string[];
  /** In place of `points`. */
  readonly advantage?: Advantage | undefined;
}
