// Splits a file's rows into runs. It keeps an outline of each run and not its rows, since a day
// has 86,400 of them: whoever needs those reads the file again.
import { Flatfile, type FlatRow } from './flatfile';
import type { AverageRow, Row } from './rows';
import { startIn, Table } from './table';
import { headingIn, type Heading } from './heading';
import { secondsFrom, stepFrom, timeIn } from './times';

/** The end of an interval. Number 0 is the start of the run. */
export interface Mark {
  readonly number: number;
  readonly time: number;
  readonly line: string;
}

/** One run in one file. */
export interface Track {
  /** Its place among the file's runs. */
  readonly index: number;
  /** Absent where the line that starts it was cut. */
  readonly name: string | undefined;
  readonly heading: Heading | undefined;
  /** The time of its first line. */
  readonly from: number;
  /** A flatfile's columns in its first row. */
  cell?: FlatRow['cell'];
  isFileSystem?: boolean;
  intervals: number;
  last: Mark | undefined;
  beforeLast?: Mark | undefined;
  average?: AverageRow & { readonly time: number };
  /** How often each number of seconds lay between two rows. */
  readonly paces: Map<number, number>;
  /** The line that says that the passes to the end of the sds are over. */
  passEnd?: string;
  wasStopped?: boolean;
}

export interface Entry {
  readonly track: Track;
  readonly row: Row;
}

export class Tracker {
  readonly tracks: Track[] = [];
  readonly #flatfile: Flatfile | undefined;
  readonly #table = new Table();

  constructor(layout: 'flatfile' | 'table') {
    this.#flatfile = layout === 'flatfile' ? new Flatfile() : undefined;
  }

  take(line: string): Entry | undefined {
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
    const open = this.tracks.at(-1);
    const name = startIn(line);
    if (name !== undefined) {
      // Older logfiles have the line twice.
      const isEcho = open?.name === name && open.intervals === 0 && !open.average;
      if (!isEcho) this.#open(name, line, headingIn(line));
    } else if (open && !open.average) {
      if (line.includes('All sequential workloads on all')) open.passEnd ??= line;
      if (line.includes('User requested early')) open.wasStopped = true;
    }
  }

  #add(row: Row, line: string, flat?: FlatRow): Entry | undefined {
    // An average over no interval is NaN. Any other without figures was cut short.
    const isBroken =
      row.type === 'average' &&
      row.last >= row.first &&
      Number.isNaN(row.figures.rate + row.figures.mibPerSec);
    const time = timeIn(line);
    if (isBroken || Number.isNaN(time)) return undefined;

    const mark = { number: row.type === 'average' ? row.last : row.number, time, line };
    const open = this.tracks.at(-1);
    const goesOn = open && (!flat || flat.name === open.name) && follows(open, row, mark);
    const track = goesOn ? open : this.#open(flat?.name, line, undefined);
    if (flat) track.cell ??= flat.cell;
    if (row.figures.readRate >= 0) track.isFileSystem = true;
    const pace = track.last && paceBetween(track.last, mark);
    if (pace) track.paces.set(pace, (track.paces.get(pace) ?? 0) + 1);
    if (row.type === 'average') {
      track.average = { ...row, time };
    } else {
      track.intervals++;
      track.beforeLast = track.last;
      track.last = mark;
    }
    return { track, row };
  }

  #open(name: string | undefined, line: string, heading: Heading | undefined): Track {
    const from = timeIn(line);
    const last = heading && { number: 0, time: from, line };
    const index = this.tracks.length;
    const track = { index, name, heading, from, last, intervals: 0, paces: new Map() };
    this.tracks.push(track);
    return track;
  }
}

/** The commonest number of seconds between two rows, and how often it was seen. */
export function paceOf({ paces }: Track): { seconds: number; times: number } | undefined {
  const [commonest] = [...paces].toSorted(([, a], [, b]) => b - a);
  return commonest && { seconds: commonest[0], times: commonest[1] };
}

/** Where lines were cut from a log, the rows after the cut may be those of a later run. */
function follows(track: Track, row: Row, mark: Mark): boolean {
  const { last, average } = track;
  if (average || !last) return false;
  const skipped = mark.number - last.number - (row.type === 'interval' ? 1 : 0);
  if (skipped < 0) return false;
  const pace = paceOf(track);
  if (skipped === 0 || !pace || pace.times < 2) return true;
  const due = last.time + (mark.number - last.number) * pace.seconds;
  // A run's last row comes early when its work is done.
  return Math.abs(stepFrom(due, mark.time)) <= pace.seconds + 2;
}

/** Rows are due on whole seconds, and are printed a little after them. */
function paceBetween(earlier: Mark, later: Mark): number | undefined {
  if (later.number <= earlier.number) return undefined;
  const seconds = secondsFrom(Math.floor(earlier.time), Math.floor(later.time));
  return Math.round(seconds / (later.number - earlier.number));
}
