// From the runs that a user chose to what the panel shows.
import type { Side } from '#results/compare/comparison';
import { findBaseline, findResumeChain, selectSides } from '#results/compare/sides';
import { newestFirst } from '#common/record';
import type { Stored } from '#results/store';
import { runTitle } from '#report/runEntry';
import { toSubjectSide, type PanelSubject } from '../panel/subject';
import type { Records } from '../records';
import { listAllRuns, pickRun } from './choosing';
import type { RunNode } from './tree';

/** A side for each label or result among these runs, the oldest first. */
export async function buildSubject(
  records: Records,
  [first, ...others]: readonly RunNode[],
): Promise<PanelSubject | undefined> {
  if (!first) return undefined;
  const all = await listStoreRecords(records, first, others);
  const chosen = [first, ...others].map(({ record }) => record).toSorted(oldestFirst);
  return { store: first.store, sides: selectSides(chosen, all).map(toSubjectSide) };
}

/** Of two runs, the baseline or else the older is A. One run is B, and the user picks its A. */
export async function buildComparisonSubject(
  records: Records,
  [first, ...others]: readonly RunNode[],
): Promise<PanelSubject | undefined> {
  if (!first) return undefined;
  const { store, record } = first;
  const all = await listStoreRecords(records, first, others);
  const baseline = findBaseline(all, record.profile)?.records.map(({ id }) => id) ?? [];
  const isBaseline = ({ id }: Stored): number => Number(baseline.includes(id));
  const baselineFirst = (a: Stored, b: Stored): number => isBaseline(b) - isBaseline(a);

  let chosen = [first, ...others].map((run) => run.record);
  if (others.length > 0) {
    chosen = chosen.toSorted((a, b) => baselineFirst(a, b) || oldestFirst(a, b));
  } else {
    const candidates = oneOfEachLabel(all.filter(({ id }) => id !== record.id))
      .toSorted(baselineFirst)
      .map((other) => ({ store, record: other }));
    const against = await pickRun(candidates, `Compare ${runTitle(record)} against which run?`);
    if (!against) return undefined;
    chosen = [against.record, record];
  }
  return { store, sides: requireTwoSides(chosen, all).map(toSubjectSide) };
}

/** A labelled run stands for its label, unless it is compared within that. */
function requireTwoSides(chosen: readonly Stored[], all: readonly Stored[]): Side[] {
  const sides = selectSides(chosen, all);
  if (sides.length === 2) return sides;
  if (chosen.length === 2) {
    return chosen.map((record) => ({ name: record.id, records: findResumeChain(record, all) }));
  }
  throw new Error('Select two runs, or the runs of two labels, to compare.');
}

function oneOfEachLabel(records: readonly Stored[]): Stored[] {
  const seen = new Set<string>();
  return records.filter(
    ({ label }) => label === undefined || (!seen.has(label) && seen.add(label)),
  );
}

async function listStoreRecords(
  records: Records,
  { store }: RunNode,
  others: readonly RunNode[],
): Promise<Stored[]> {
  if (others.some((other) => other.store !== store)) {
    throw new Error(
      'These runs are kept in different .benchlens folders. Copy one into the other.',
    );
  }
  return (await listAllRuns(records)).filter((run) => run.store === store).map((run) => run.record);
}

function oldestFirst(a: Stored, b: Stored): number {
  return newestFirst(b, a);
}
