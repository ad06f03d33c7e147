// From the ids that the panel is asked to show, to the records as they are at this moment.
import { measuredBy } from '../../report/figures';
import { progressText } from '../../report/recordText';
import { traceOf } from '../../report/view/trace';
import type { LiveView } from '../../report/view/view';
import type { Side } from '../../results/compare/comparison';
import { newestFirst } from '../../results/record';
import { versionOf } from '../../results/recordFiles';
import type { Store, Stored } from '../../results/store';
import { judged } from '../../results/verdicts';
import type { Runs } from '../running/runs';

/** What the panel shows: one side as it is, or two in comparison, A first. */
export interface Subject {
  readonly store: Store;
  readonly sides: readonly { readonly name: string; readonly ids: readonly string[] }[];
  /** The rd to begin with. */
  readonly rd?: string | undefined;
}

/** These are sent each second. */
const MOST_LIVE_INTERVALS = 6000;

/** Changes whenever `sidesOf` would give something else. */
export function stateOf({ store, sides }: Subject, runs: Runs): string {
  return sides
    .flatMap(({ ids }) => ids)
    .map((id) => `${versionOf(store.folderOf(id))} ${runs.get(id)?.finished.length}`)
    .join();
}

export function sidesOf({ store, sides }: Subject, runs: Runs): Side[] {
  return sides.map(({ name, ids }) => {
    const records = ids.flatMap((id) => store.get(id) ?? []).map((record) => soFar(record, runs));
    if (records.length === 0)
      throw new Error(
        `The result ${name} has been deleted, or cannot be read. Choose another in the Results view.`,
      );
    return { name, records: records.toSorted(newestFirst) };
  });
}

export function liveOf({ sides }: Subject, runs: Runs): LiveView | undefined {
  const all = sides.flatMap(({ ids }) => ids.flatMap((id) => runs.get(id) ?? []));
  const going = all.find(({ live }) => live) ?? all[0];
  if (!going) return undefined;
  const { live, active } = going;
  const intervalSec = live?.run?.interval ?? 1;
  return {
    progress: live ? progressText(active.setup, live) : 'waiting for figures',
    source: measuredBy(active.record),
    trace: traceOf(live?.intervals ?? [], { intervalSec, most: MOST_LIVE_INTERVALS }),
  };
}

/** Whoever runs a profile again while its charts are open wants to see the new run. */
export function successorOf(
  { store, sides }: Subject,
  runs: Runs,
  { path, since }: { path?: string | undefined; since: string },
): Subject | undefined {
  const record = runs
    .of(path)
    .map(({ active }) => active.record)
    .find(({ startedAt }) => startedAt > since);
  if (!record || sides.length > 1 || sides[0]?.ids.includes(record.id)) return undefined;
  const resumed = sides[0]?.ids.includes(record.resumes ?? '') ? sides[0].ids : [];
  return { store, sides: [{ name: record.id, ids: [record.id, ...resumed] }] };
}

/** A record gets its points when its run ends. Those that are done can be judged before that. */
function soFar(record: Stored, runs: Runs): Stored {
  const finished = record.status === 'running' && runs.get(record.id)?.finished;
  if (!finished) return record;
  return { ...record, points: judged({ ...record, status: 'completed', points: finished }).points };
}
