// Puts together what the files of one execution say of each run.
import type { Account } from './account';
import { definitionOf, isFill, isFormat, plannedName, type Heading } from './heading';
import { DAY, secondsFrom, stepFrom } from './times';
import { paceOf, type Track } from './tracks';

export interface OutputRun {
  readonly name: string;
  readonly heading: Heading | undefined;
  /** The file that its figures come from, and the run there. */
  readonly account: Account;
  readonly track: Track;
  /** The run in each file that has it. */
  readonly tracks: readonly Track[];
  /** From the most precise file that has it. */
  readonly average: Track['average'];
  /** In seconds. No report prints it, and one without enough rows does not show it. */
  readonly interval: number | undefined;
}

/** `accounts` come in the order of their precision. */
export function runsOf(accounts: readonly Account[]): OutputRun[] {
  const named = ({ tracks }: Account): number => tracks.filter(({ name }) => name).length;
  const [lead] = accounts.toSorted((a, b) => named(b) - named(a) || b.rows - a.rows);
  if (!lead) return [];
  const found = lead.tracks.map((): Telling[] => []);
  for (const account of accounts) {
    const find = finderIn(lead.tracks);
    for (const track of account.tracks) {
      const index = account === lead ? track.index : find(track);
      if (index !== undefined) found[index]?.push({ account, track });
    }
  }
  const runs = found.flatMap((tellings, index) => runOf(tellings, index) ?? []);
  // A format is often too short to show its interval, which is that of its rd.
  return runs.map((run, index) => {
    const next = runs[index + 1];
    const isOwn = isFormat(run.name) && next?.name === definitionOf(run.name);
    return isOwn ? { ...run, interval: next?.interval ?? run.interval } : run;
  });
}

/**
 * Gives the function that is told each run of another file in turn, and answers with its position
 * in `tracks`. The runs of a sweep have one name, and some may have been cut from that file.
 */
export function finderIn(
  tracks: readonly Track[],
): (run: Pick<Track, 'name' | 'from'>) => number | undefined {
  let next = 0;
  return ({ name, from }) => {
    if (name === undefined) return undefined;
    for (let index = next; index < tracks.length; index++) {
      const track = tracks[index];
      if (track?.name !== name || hadEnded(track, from)) continue;
      next = index + 1;
      return index;
    }
    return undefined;
  };
}

/** Whether rows were cut from it. */
export function lacksRows({ intervals, last, average }: Track): boolean {
  return intervals < Math.max(last?.number ?? 0, average?.last ?? 0);
}

interface Telling {
  readonly account: Account;
  readonly track: Track;
}

function runOf(tellings: readonly Telling[], index: number): OutputRun | undefined {
  const [best] = tellings.toSorted(
    ({ track: a }, { track: b }) =>
      Number(b.average !== undefined) - Number(a.average !== undefined) ||
      b.intervals - a.intervals,
  );
  if (!best) return undefined;
  const tracks = tellings.map(({ track }) => track);
  const heading = tracks.find((track) => track.heading)?.heading;
  const name = plannedName(best.track.name ?? `run ${index + 1}`, heading);
  const average = tracks.find((track) => track.average)?.average;
  return { ...best, name, heading, tracks, average, interval: intervalOf(name, tracks) };
}

function intervalOf(name: string, tracks: readonly Track[]): number | undefined {
  const [pace] = tracks
    .flatMap((track) => paceOf(track) ?? [])
    .toSorted((a, b) => b.times - a.times);
  // A fill reports each second, and may be slow to begin.
  if (isFill(name)) return pace && pace.times > 2 ? pace.seconds : 1;
  return tracks.map(intervalByHeading).find(Boolean) ?? pace?.seconds;
}

/** Unlike the times of a few rows, this holds also where a busy machine printed them late. */
function intervalByHeading({ heading, from, average }: Track): number | undefined {
  if (heading?.elapsed === undefined || !average) return undefined;
  const seconds = heading.elapsed + heading.warmup;
  const interval = seconds / average.last;
  const lateBy = stepFrom(from + seconds, average.time);
  const ranToItsEnd = lateBy > -0.5 && lateBy < 60;
  return ranToItsEnd && Number.isInteger(interval) ? interval : undefined;
}

/** A time of day cannot tell this of a run that took half a day or more. */
function hadEnded(track: Track, time: number): boolean {
  const { average } = track;
  if (!average) return false;
  const interval = intervalByHeading(track) ?? paceOf(track)?.seconds ?? 1;
  const since = secondsFrom(average.time, time);
  return average.last * interval < DAY / 2 && since > 0.5 && since < DAY / 2;
}
