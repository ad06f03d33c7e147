// The first reading of a file: all that it tells, but for the figures of each interval.
import { createHash } from 'node:crypto';
import type { Source } from '../importer';
import { Circumstances } from './circumstances';
import { Ending } from './ending';
import { plain, type Kind } from './reports';
import { stepFrom } from './times';
import { Tracker, type Track } from './tracks';

/** One file's account of an execution. */
export interface Account {
  readonly source: Source;
  readonly kind: Kind;
  readonly tracks: readonly Track[];
  readonly circumstances: Circumstances;
  readonly ending: Ending;
  readonly rows: number;
  /** Of its rows, whatever the blanks and line breaks. */
  readonly digest: string;
}

/** The files of one execution get their lines within this many seconds of each other. */
const LAG = 5;
/** How long Vdbench may take from its first line to opening its reports. */
const START_UP = 30;

export async function accountOf(source: Source, kind: Kind): Promise<Account> {
  const tracker = trackerFor(kind);
  const circumstances = new Circumstances();
  const ending = new Ending();
  const digest = createHash('sha256');
  let rows = 0;
  for await (const written of source.lines()) {
    const line = plain(written);
    if (tracker.take(line)) {
      rows++;
      digest.update(rows === 1 ? `${line.slice(0, 8)} ${cellsOf(line)}` : cellsOf(line));
      circumstances.takeRow(line);
      ending.takeRow();
    } else {
      circumstances.take(line);
      ending.take(line);
    }
  }
  const { tracks } = tracker;
  return { source, kind, tracks, circumstances, ending, rows, digest: digest.digest('hex') };
}

export function trackerFor(kind: Kind): Tracker {
  return new Tracker(kind === 'flatfile' ? 'flatfile' : 'table');
}

/** The accounts of each execution. One folder may hold the logs or flatfiles of several. */
export function executionsIn(accounts: readonly Account[]): Account[][] {
  const executions: Account[][] = [];
  for (const account of accounts) {
    const own = executions.find((others) => others.every((other) => agree(account, other)));
    if (own) own.push(account);
    else executions.push([account]);
  }
  return executions;
}

function agree(a: Account, b: Account): boolean {
  const [one, other] = [a.tracks[0], b.tracks[0]];
  if (a.kind === b.kind && (a.rows === 0 || a.digest !== b.digest)) return false;
  if (a.ending.isWhole && b.ending.isWhole) {
    const apart = Math.abs(stepFrom(a.circumstances.from, b.circumstances.from));
    if (apart > START_UP) return false;
  }
  if (!one || !other) return true;
  if (one.name !== other.name) return false;
  if (!one.average || !other.average) return true;
  const { time, figures } = one.average;
  // Runs that were started together on several machines differ only in their figures.
  const isOtherRate = Math.abs(figures.rate - other.average.figures.rate) > 1;
  return !isOtherRate && Math.abs(stepFrom(time, other.average.time)) <= LAG;
}

/** Without the time, which differs by milliseconds between the console and the reports. */
function cellsOf(row: string): string {
  return `${row.slice('00:00:00.000'.length).trim().replace(/\s+/g, ' ')}\n`;
}
