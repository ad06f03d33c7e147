// What a run puts into its record's folder, at its start and at its end.
import { basename, join } from 'node:path';
import { makeFolder, writeAtomically } from '../results/atomic';
import type { RunRecord } from '../results/record';
import { Store } from '../results/store';
import type { ActiveRun } from './active';

export function storeStart({ storeRoot, record, setup }: ActiveRun, label?: string): void {
  new Store(storeRoot).create(record, { sources: setup.job.plan.sources, label });
}

export function storeResult(
  { storeRoot, setup }: ActiveRun,
  record: RunRecord,
  outputs: ReadonlyMap<string, Buffer>,
): void {
  const store = new Store(storeRoot);
  // A record that was deleted while its run went on comes back, rather than lose the run.
  store.keepProfile(record.id, setup.job.plan.sources);
  const folder = join(store.folderOf(record.id), 'out');
  if (outputs.size > 0) makeFolder(folder);
  for (const [name, bytes] of outputs) {
    // It lists the target's network addresses and processes.
    if (name !== 'config.html') writeAtomically(join(folder, basename(name)), bytes);
  }
  store.save(record);
}
