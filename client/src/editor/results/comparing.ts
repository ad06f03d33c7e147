// From the runs that a user chose to what the panel shows.
import type { Side } from '../../results/compare/comparison';
import { baselineOf, familyOf, sideOf } from '../../results/compare/sides';
import { newestFirst } from '../../results/record';
import type { Stored } from '../../results/store';
import { runTitle } from '../../report/runEntry';
import type { Subject } from '../panel/panel';
import type { Records } from '../records';
import { allRuns, pickRun } from './choosing';
import type { RunNode } from './tree';

/** These runs, with those that they resume or were resumed by. */
export async function subjectOf(
  records: Records,
  [first, ...others]: readonly RunNode[],
): Promise<Subject | undefined> {
  if (!first) return undefined;
  const all = await neighboursOf(records, first, others);
  const own = new Set([first, ...others].flatMap(({ record }) => familyOf(record, all)));
  const side = { name: runTitle(first.record), records: [...own] };
  return { store: first.store, sides: [idsOf(side)] };
}

/** Of two runs, the baseline or else the older is A. One run is B, and the user picks its A. */
export async function comparisonOf(
  records: Records,
  [first, ...others]: readonly RunNode[],
): Promise<Subject | undefined> {
  if (!first) return undefined;
  const { store, record } = first;
  const all = await neighboursOf(records, first, others);
  const baseline = baselineOf(all, record.profile)?.records.map(({ id }) => id) ?? [];
  const isBaseline = ({ id }: Stored): number => Number(baseline.includes(id));
  const baselineFirst = (a: Stored, b: Stored): number => isBaseline(b) - isBaseline(a);

  let chosen = [first, ...others].map((run) => run.record);
  if (others.length > 0) {
    chosen = chosen.toSorted((a, b) => baselineFirst(a, b) || newestFirst(b, a));
  } else {
    const candidates = oneOfEachLabel(all.filter(({ id }) => id !== record.id))
      .toSorted(baselineFirst)
      .map((other) => ({ store, record: other }));
    const against = await pickRun(candidates, `Compare ${runTitle(record)} against which run?`);
    if (!against) return undefined;
    chosen = [against.record, record];
  }
  return { store, sides: sidesOf(chosen, all).map(idsOf) };
}

/** A labelled run stands for its label, unless it is compared within that. */
function sidesOf(chosen: readonly Stored[], all: readonly Stored[]): Side[] {
  const labelled = oneOfEachLabel(chosen);
  if (labelled.length === 2) {
    return labelled.map((record) => ({ ...sideOf(record, all), name: runTitle(record) }));
  }
  if (chosen.length === 2) {
    return chosen.map((record) => ({ name: record.id, records: familyOf(record, all) }));
  }
  throw new Error('Select two runs, or the runs of two labels, to compare.');
}

function oneOfEachLabel(records: readonly Stored[]): Stored[] {
  const seen = new Set<string>();
  return records.filter(
    ({ label }) => label === undefined || (!seen.has(label) && seen.add(label)),
  );
}

async function neighboursOf(
  records: Records,
  { store }: RunNode,
  others: readonly RunNode[],
): Promise<Stored[]> {
  if (others.some((other) => other.store !== store)) {
    throw new Error(
      'These runs are kept in different .benchlens folders. Copy one into the other.',
    );
  }
  return (await allRuns(records)).filter((run) => run.store === store).map((run) => run.record);
}

function idsOf({ name, records }: Side): Subject['sides'][number] {
  return { name, ids: records.map(({ id }) => id) };
}
