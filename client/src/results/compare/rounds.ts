// The rounds of a comparison in turns, as its records have them.
import { groupBy } from '#common/lists';
import type { RunRecord, RunRequest, Turns } from '#common/record';
import type { StoredRecord } from '../store';
import type { Side } from './comparison';
import type { Pair, PointRun, Sample } from './pairs';

/** The runs of one point that the two sides did in the same round. */
interface PairedRound {
  readonly round: number;
  readonly a: readonly PointRun[];
  readonly b: readonly PointRun[];
}

/** From 1. */
export function roundOf(
  { repeat }: { readonly repeat: number },
  request: RunRequest,
  rounds: number,
): number {
  return Math.ceil((repeat * rounds) / (request.repeat ?? rounds));
}

/** All sides of the comparison that a record belongs to, in their order. `records` come newest first. */
export function findTurnSides({ turns }: RunRecord, records: readonly StoredRecord[]): Side[] {
  return (turns?.sides ?? []).map(({ name }, side) => ({
    name,
    records: records.filter((other) => other.turns?.id === turns?.id && other.turns?.side === side),
  }));
}

/** Present where each side is another side of one comparison in turns, and has no other record. */
export function findSharedTurns(sides: readonly Side[]): Turns | undefined {
  const turns = sides[0]?.records[0]?.turns;
  const positions = sides.map(({ records }) => records[0]?.turns?.side);
  const isShared = sides.every(({ records }, at) =>
    records.every(
      (record) => record.turns?.id === turns?.id && record.turns?.side === positions[at],
    ),
  );
  return isShared && !positions.includes(undefined) && new Set(positions).size === sides.length
    ? turns
    : undefined;
}

/** Whether every side has run to its end. A side that had nothing left needs no record in a resume. */
export function hasAllRounds(sides: readonly Side[]): boolean {
  return sides.every(({ records }) => {
    const planned = records.find(({ resumes }) => resumes === undefined)?.plannedPoints ?? Infinity;
    const done = records
      .flatMap(({ points }) => points)
      .filter(({ kind, complete }) => kind === 'measure' && complete);
    return records[0]?.status === 'completed' || done.length >= planned;
  });
}

/** A round that only one side has is left out. */
export function pairRounds({ a, b }: Pair, { rounds }: Turns): PairedRound[] {
  const byRound = ({ runs }: Sample): Map<number, PointRun[]> =>
    groupBy(runs, ({ record, point }) => roundOf(point, record.request, rounds));
  const ofB = byRound(b);
  return [...byRound(a)].flatMap(([round, own]) => {
    const other = ofB.get(round);
    return other ? { round, a: own, b: other } : [];
  });
}
