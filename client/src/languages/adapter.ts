import type { Parameters, Plan, Run } from '#common/plan';
import type { Metrics, Point, RunRecord } from '#common/record';
import type { Span } from '#common/span';
import type { Table } from '#common/table';
import type { PointDescription } from './description';

/** All that the client knows of one language. It is pure, and sees no store, target or editor. */
export interface ClientAdapter {
  /** What messages call one of its files: "Vdbench profile". */
  readonly fileKind: string;
  /** The engine name of the tool that reads it. Imports from that tool can match its files. */
  readonly tool: string;
  /** What a definition of each section is. Other sections show no results. */
  readonly roles: Readonly<Record<string, DefinitionRole>>;
  /** The files that it includes are in the same language, whatever they look like. */
  readonly hasFragments?: boolean;
  /** The loops that change only the load, so that their points make a latency curve. */
  readonly loadLoops: readonly string[];
  /** For loops that the user names: the parameters without those that only set the load. */
  readonly withoutLoad?: (parameters: Parameters) => Parameters;
  /** Where a run's line is also that of its first workload: what tells their figures apart. */
  readonly figureLabels?: { readonly total: string; readonly own: string };
  /** How remedies name its settings. Without this, they use the default language's words. */
  readonly terms?: MessageTerms;
  /** Only where its tool opens files by their names: all that these runs of a plan touch. */
  readonly listNamedFiles?: (plan: Plan, runs: readonly PlannedRun[]) => NamedFile[];
  /** A point that was imported from its tool in another form, as one of this run if it measured that. */
  readonly adoptImport?: (run: Run, imported: Point) => Point | undefined;
  /** Whether stored parameters are in its form. The default language gets all others. */
  readonly recognises?: (parameters: Parameters) => boolean;
  readonly describe: (parameters: Parameters) => PointDescription;
  /** The parameters that must agree for two points to be compared: no paths, sizes or times. */
  readonly comparable: (parameters: Parameters) => Parameters;
  /** The parameters of the shortest useful run. */
  readonly smokeTest: (parameters: Parameters) => Parameters;
  /** The parameters of a search's trial: at this rate or else at full speed, and for so long. */
  readonly trial?: (
    parameters: Parameters,
    rate: number | undefined,
    seconds: number,
  ) => Parameters;
  /** How a definition is named in text: "rd=oltp". Without a section, it is a `run`. */
  readonly definitionTitle: (name: string, section?: string) => string;
  /** The section names that head the tables of a point's workloads and storage. */
  readonly partSections: (parameters: Parameters) => {
    readonly workloads: string;
    readonly storage: string;
  };
  /** One definition's figures in a point, if it is part of it. `now` has its present name. */
  readonly findDefinitionMetrics?: (
    point: Point,
    now: Parameters,
    definition: DefinitionRef,
  ) => Metrics | undefined;
  /** A key that is equal for hosts that were given the same work. */
  readonly hostWorkKey?: (parameters: Parameters, host: string) => string;
  /** For the text of a plan: a line for each piece of storage. */
  readonly planStorage?: (plan: Plan) => string[];
  /** For the text of a plan: where it has hosts, adds to a path the hosts that use it. */
  readonly planPaths?: (plan: Plan) => (storage: string, path: string) => string;
  /** For the text of a plan: the settings that the runs of one definition share. */
  readonly planWorkloads: (runs: readonly Run[]) => string[];
  /** For the text of a plan: a run's name and rate, as the file spells them. */
  readonly planRow?: (run: Run) => { readonly name: string; readonly rate: string };
  /** Absent where points are timed loads, which get the standard checks and displays. */
  readonly customResults?: CustomResults;
}

export interface MessageTerms {
  /** What turns direct I/O on: "direct=1". */
  readonly directIo: string;
  /** The settings for the outstanding I/Os, the warm-up and the measured time. */
  readonly depth: string;
  readonly warmup: string;
  readonly duration: string;
  /** What can be run alone, and what it does its I/O on: "rd", "lun". */
  readonly run: string;
  readonly storage: string;
  /** What else may leave a queue empty, as the end of a sentence. */
  readonly idleHint: string;
}

/** One of `plan.runs`, or a copy that has its position there. */
export type PlannedRun = Run & { readonly planned?: number };

/** What one workload does to a path that the tool opens, creates or deletes by its name. */
export interface NamedFile {
  readonly path: string;
  /** The files in a `folder` are only read. */
  readonly role: 'data' | 'side' | 'folder';
  readonly isWritten: boolean;
  /** A regular file is made if it is missing, and made anew if it is shorter than `bytes`. */
  readonly isCreated: boolean;
  readonly bytes: number | undefined;
  /** A regular file may be deleted, or made anew, however long it is. */
  readonly isLostAtAnyLength: boolean;
  readonly makesFolders: boolean;
  readonly isBuffered: boolean;
  readonly remedyIfMissing: string;
  readonly span: Span;
  readonly sizeSpan: Span;
}

/** A `run` can be started alone, and owns the points whose `rd` is its name. */
type DefinitionRole = 'run' | 'workload' | 'storage';

export interface DefinitionRef {
  readonly section: string;
  readonly name: string;
}

/** A sentence or a table. Text and Markdown each lay it out in their own way. */
export type TextBlock = string | Table;

/** Some points of one record. */
export interface PointGroup {
  readonly record: RunRecord;
  readonly points: readonly Point[];
  /** Lists the points that the same engine measured on the same storage, newest first. */
  readonly listPeers: (point: Point) => readonly Point[];
}

/** For a language whose points do a fixed amount of work, and have figures of their own. */
export interface CustomResults {
  /** What its records measure, as a clause that says why others cannot be compared with them. */
  readonly measures: string;
  /** In place of the points and the duration of a plan: "SW, SR, SL · 10 GiB". */
  readonly extentText: (runs: readonly Run[]) => string;
  /** Where the result of the whole file stands, and its name in `point.rd`. */
  readonly findWholeResult: (
    plan: Plan,
  ) => { readonly name: string; readonly span: Span } | undefined;
  /** A record's points that belong to a name, and what has changed in the plan since. */
  readonly selectPoints: (
    record: RunRecord,
    wanted: { readonly plan: Plan; readonly name: string; readonly isOwnFile: boolean },
  ) => { readonly points: readonly Point[]; readonly changes: readonly string[] } | undefined;
  /** A point's main figure: "149 MiB/s". */
  readonly figureText: (point: Pick<Point, 'name' | 'metrics'>) => string;
  /** The name of the point that tells how fast a disk writes. */
  readonly writeTest: string;
  /** What a point's name stands for: "Sequential write". */
  readonly explainName: (name: string) => string | undefined;
  /** The latest figures of a run, which has moved `bytes` so far. */
  readonly progressText: (run: Run, latest: Metrics, bytes: number) => string;
  readonly inlineText: (group: PointGroup) => string;
  /** The figures that a point gives to further lines, such as the steps of a job. */
  readonly listLineFigures: (
    plan: Plan,
    point: Point,
  ) => { readonly span: Span; readonly text: string }[];
  readonly details: (group: PointGroup) => TextBlock[];
  /** What the hover adds about how the points were measured. */
  readonly hoverNotes: (group: PointGroup) => string[];
}
