// Splits the rows of a report or a live log into runs. It keeps an outline of each run and not its
// rows, since a day has 86,400 of them.
import type { Run } from '#common/plan';
import { parseHeading, parseRunStart, type RunHeading } from './heading';
import { parseMessage } from './messages';
import type { AverageRow, ReportRow } from './rows';
import { FlatfileParser, TableParser, type FlatRow } from './tables';
import { parseTimeOfDay, secondsFrom, stepFrom } from './times';

export type TableLayout = 'flatfile' | 'table';

/** The end of an interval. Number 0 is the start of the run. */
interface IntervalEnd {
  readonly number: number;
  readonly time: number;
}

/** One run in one file. */
export interface RunSection {
  /** Its place among the file's runs. */
  readonly index: number;
  /** Absent where the line that starts it was cut. */
  readonly name: string | undefined;
  readonly heading: RunHeading | undefined;
  /** The time of its first line. */
  readonly from: number;
  /** A flatfile's columns in its first row. */
  cell?: FlatRow['cell'];
  isFileSystem?: boolean;
  intervals: number;
  last: IntervalEnd | undefined;
  beforeLast?: IntervalEnd | undefined;
  average?: AverageRow & { readonly time: number };
  /** How often each number of seconds lay between two rows. */
  readonly spacings: Map<number, number>;
  /** When the sequential passes to the end of the sds were over. */
  passEnd?: number;
  wasStopped?: boolean;
  /** The blocks that passed data validation, by the worker that read them. */
  validated?: Map<string | undefined, number>;
}

/** Is called with each run of a report in turn, and gives its position among the known runs. */
export type RunLocator<Section = Pick<RunSection, 'name' | 'from'>> = (
  section: Section,
) => number | undefined;

export class SectionParser {
  readonly sections: RunSection[] = [];
  readonly #flatfile: FlatfileParser | undefined;
  readonly #table = new TableParser();

  constructor(layout: TableLayout = 'table') {
    this.#flatfile = layout === 'flatfile' ? new FlatfileParser() : undefined;
  }

  /** A row belongs to the last of `sections`. */
  take(line: string): ReportRow | undefined {
    if (this.#flatfile) {
      const flat = this.#flatfile.take(line);
      return flat && this.#add(flat.row, line, flat);
    }
    const row = this.#table.take(line);
    if (row) return this.#add(row, line);
    this.#takeMessage(line);
    return undefined;
  }

  #takeMessage(line: string): void {
    const open = this.sections.at(-1);
    const name = parseRunStart(line);
    if (name !== undefined) {
      // Older logfiles have the line twice.
      const isEcho = open?.name === name && open.intervals === 0 && !open.average;
      if (!isEcho) this.#open(name, line, parseHeading(line));
      return;
    }
    if (!open) return;
    const { kind, fields, worker } = parseMessage(line);
    if (kind === 'validated') {
      // The count has the locale's separator of thousands.
      (open.validated ??= new Map()).set(worker, Number(fields[0]?.replace(/\D/g, '')));
    }
    if (open.average) return;
    if (kind === 'passesEnded') open.passEnd ??= parseTimeOfDay(line);
    if (kind === 'earlyStop') open.wasStopped = true;
  }

  #add(row: ReportRow, line: string, flat?: FlatRow): ReportRow | undefined {
    // An average over no interval is NaN. Any other without figures was cut short.
    const isBroken =
      row.type === 'average' &&
      row.last >= row.first &&
      Number.isNaN(row.figures.rate + row.figures.mibPerSec);
    const time = parseTimeOfDay(line);
    if (isBroken || Number.isNaN(time)) return undefined;

    const end = { number: row.type === 'average' ? row.last : row.number, time };
    const open = this.sections.at(-1);
    const goesOn = open && (!flat || flat.name === open.name) && continues(open, row, end);
    const section = goesOn ? open : this.#open(flat?.name, line, undefined);
    if (flat) section.cell ??= flat.cell;
    if (row.figures.readRate >= 0) section.isFileSystem = true;
    const spacing = section.last && spacingBetween(section.last, end);
    if (spacing) section.spacings.set(spacing, (section.spacings.get(spacing) ?? 0) + 1);
    if (row.type === 'average') {
      section.average = { ...row, time };
    } else {
      section.intervals++;
      section.beforeLast = section.last;
      section.last = end;
    }
    return row;
  }

  #open(name: string | undefined, line: string, heading: RunHeading | undefined): RunSection {
    const from = parseTimeOfDay(line);
    const last = heading && { number: 0, time: from };
    const index = this.sections.length;
    const section = { index, name, heading, from, last, intervals: 0, spacings: new Map() };
    this.sections.push(section);
    return section;
  }
}

/** Absent for a run without data validation, and for one that ended before Vdbench's count. */
export function countValidated({ validated }: RunSection): number | undefined {
  return validated && [...validated.values()].reduce((sum, count) => sum + count, 0);
}

/**
 * The real length in seconds of the interval that ends at `end`, in which the work may have ended.
 * A file system run then prints its row early. A raw run prints it when it is due, but says when
 * its passes were over. `planned` is absent for the fill.
 */
export function measureInterval(
  earlier: IntervalEnd,
  end: IntervalEnd,
  run: { interval: number; passEnd: number | undefined; planned: Run | undefined },
): number {
  const { interval, passEnd = NaN, planned } = run;
  const due = Math.floor(earlier.time) + (end.number - earlier.number) * interval;
  // With a larger difference, the time is after the row was due, or the clock has been set.
  const earlyBy = (time: number, most: number): number =>
    secondsFrom(time, due) < most ? secondsFrom(time, due) : 0;
  const hasOnlyPasses = planned?.workloads.every(({ seekpct }) => seekpct < 0) ?? true;
  const byPasses = hasOnlyPasses ? earlyBy(passEnd, 2 * interval) : 0;
  const byRow = earlyBy(Math.floor(end.time), interval);
  return Number(Math.max(0, interval - Math.max(byPasses, byRow)).toFixed(3));
}

/** The commonest number of seconds between two rows, and how often it was seen. */
export function commonestSpacing(run: RunSection): { seconds: number; times: number } | undefined {
  const [commonest] = [...run.spacings].toSorted(([, a], [, b]) => b - a);
  return commonest && { seconds: commonest[0], times: commonest[1] };
}

/** Where lines were cut from a log, the rows after the cut may be those of a later run. */
function continues(section: RunSection, row: ReportRow, end: IntervalEnd): boolean {
  const { last, average } = section;
  if (average || !last) return false;
  const skipped = end.number - last.number - (row.type === 'interval' ? 1 : 0);
  if (skipped < 0) return false;
  const spacing = commonestSpacing(section);
  if (skipped === 0 || !spacing || spacing.times < 2) return true;
  const due = last.time + (end.number - last.number) * spacing.seconds;
  // A run's last row comes early when its work is done.
  return Math.abs(stepFrom(due, end.time)) <= spacing.seconds + 2;
}

/** Rows are due on whole seconds, and are printed a little after them. */
function spacingBetween(earlier: IntervalEnd, later: IntervalEnd): number | undefined {
  if (later.number <= earlier.number) return undefined;
  const seconds = secondsFrom(Math.floor(earlier.time), Math.floor(later.time));
  return Math.round(seconds / (later.number - earlier.number));
}
