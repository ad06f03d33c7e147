// Splits a file's rows into runs. It keeps an outline of each run and not its rows, since a day
// has 86,400 of them: whoever needs those reads the file again.
import { FlatfileParser, type FlatRow } from './flatfile';
import type { AverageRow, ReportRow } from './rows';
import { parseRunStart, TableParser } from './table';
import { parseHeading, type RunHeading } from './heading';
import { secondsFrom, stepFrom, parseTimeOfDay } from './times';

/** The end of an interval. Number 0 is the start of the run. */
export interface IntervalEnd {
  readonly number: number;
  readonly time: number;
  readonly line: string;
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
  /** The line that says that the passes to the end of the sds are over. */
  passEnd?: string;
  wasStopped?: boolean;
}

export interface SectionRow {
  readonly section: RunSection;
  readonly row: ReportRow;
}

export class SectionParser {
  readonly sections: RunSection[] = [];
  readonly #flatfile: FlatfileParser | undefined;
  readonly #table = new TableParser();

  constructor(layout: 'flatfile' | 'table') {
    this.#flatfile = layout === 'flatfile' ? new FlatfileParser() : undefined;
  }

  take(line: string): SectionRow | undefined {
    if (this.#flatfile) {
      const flat = this.#flatfile.take(line);
      return flat && this.#add(flat.row, line, flat);
    }
    const row = this.#table.take(line);
    if (row) return this.#add(row, line);
    this.#note(line);
    return undefined;
  }

  #note(line: string): void {
    const open = this.sections.at(-1);
    const name = parseRunStart(line);
    if (name !== undefined) {
      // Older logfiles have the line twice.
      const isEcho = open?.name === name && open.intervals === 0 && !open.average;
      if (!isEcho) this.#open(name, line, parseHeading(line));
    } else if (open && !open.average) {
      if (line.includes('All sequential workloads on all')) open.passEnd ??= line;
      if (line.includes('User requested early')) open.wasStopped = true;
    }
  }

  #add(row: ReportRow, line: string, flat?: FlatRow): SectionRow | undefined {
    // An average over no interval is NaN. Any other without figures was cut short.
    const isBroken =
      row.type === 'average' &&
      row.last >= row.first &&
      Number.isNaN(row.figures.rate + row.figures.mibPerSec);
    const time = parseTimeOfDay(line);
    if (isBroken || Number.isNaN(time)) return undefined;

    const mark = { number: row.type === 'average' ? row.last : row.number, time, line };
    const open = this.sections.at(-1);
    const goesOn = open && (!flat || flat.name === open.name) && follows(open, row, mark);
    const section = goesOn ? open : this.#open(flat?.name, line, undefined);
    if (flat) section.cell ??= flat.cell;
    if (row.figures.readRate >= 0) section.isFileSystem = true;
    const spacing = section.last && spacingBetween(section.last, mark);
    if (spacing) section.spacings.set(spacing, (section.spacings.get(spacing) ?? 0) + 1);
    if (row.type === 'average') {
      section.average = { ...row, time };
    } else {
      section.intervals++;
      section.beforeLast = section.last;
      section.last = mark;
    }
    return { section, row };
  }

  #open(name: string | undefined, line: string, heading: RunHeading | undefined): RunSection {
    const from = parseTimeOfDay(line);
    const last = heading && { number: 0, time: from, line };
    const index = this.sections.length;
    const section = { index, name, heading, from, last, intervals: 0, spacings: new Map() };
    this.sections.push(section);
    return section;
  }
}

/** The commonest number of seconds between two rows, and how often it was seen. */
export function commonestSpacing({
  spacings,
}: RunSection): { seconds: number; times: number } | undefined {
  const [commonest] = [...spacings].toSorted(([, a], [, b]) => b - a);
  return commonest && { seconds: commonest[0], times: commonest[1] };
}

/** Where lines were cut from a log, the rows after the cut may be those of a later run. */
function follows(section: RunSection, row: ReportRow, mark: IntervalEnd): boolean {
  const { last, average } = section;
  if (average || !last) return false;
  const skipped = mark.number - last.number - (row.type === 'interval' ? 1 : 0);
  if (skipped < 0) return false;
  const spacing = commonestSpacing(section);
  if (skipped === 0 || !spacing || spacing.times < 2) return true;
  const due = last.time + (mark.number - last.number) * spacing.seconds;
  // A run's last row comes early when its work is done.
  return Math.abs(stepFrom(due, mark.time)) <= spacing.seconds + 2;
}

/** Rows are due on whole seconds, and are printed a little after them. */
function spacingBetween(earlier: IntervalEnd, later: IntervalEnd): number | undefined {
  if (later.number <= earlier.number) return undefined;
  const seconds = secondsFrom(Math.floor(earlier.time), Math.floor(later.time));
  return Math.round(seconds / (later.number - earlier.number));
}
