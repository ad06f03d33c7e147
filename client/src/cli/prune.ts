import { dirname } from 'node:path';
import { resolveTypedPath } from '#common/files/disk';
import { counted } from '#common/words';
import { listingText } from '#report/text/record';
import type { StoredRecord } from '#results/store';
import { AGE_FORM, parseAge, planPruning, prune, type PruningPlan } from '#results/store/pruning';
import { activeRuns } from '#run/lifecycle/active';
import { EXIT, failure, usageError, print, printJson, log, type ResultsOptions } from './command';
import { confirmByTyping } from './consent';
import { openStore } from './stored';

interface PruneOptions extends ResultsOptions {
  readonly olderThan?: string;
  readonly keep?: number;
  readonly remove?: boolean;
  readonly yes?: boolean;
}

export async function pruneResults(
  file: string | undefined,
  options: PruneOptions,
): Promise<number> {
  const { olderThan, keep, remove, yes, format } = options;
  if ((olderThan ?? keep) === undefined)
    throw usageError('Choose the results with --older-than AGE, --keep N, or both.');
  const ageMs = olderThan === undefined ? undefined : parseAge(olderThan);
  if (olderThan !== undefined && ageMs === undefined) {
    throw usageError(`--older-than cannot be '${olderThan}'. ${AGE_FORM}`);
  }
  const path = file === undefined ? undefined : resolveTypedPath(file);
  const store = openStore(path && dirname(path));
  const rule = {
    endedBefore: ageMs === undefined ? undefined : Date.now() - ageMs,
    keep,
    profile: path && store.profileName(path),
    isActive: (id: string) => activeRuns.get(id) !== undefined,
  };
  for (const error of store.list().errors) log(`benchlens: ${error}`);
  const plan = planPruning(store, rule);
  const show = format === 'json' ? log : print;
  show(planText(plan));

  let deleted: StoredRecord[] = [];
  if (plan.due.length > 0 && remove) {
    if (!yes && !process.stdin.isTTY) throw failure('Nothing was deleted. To consent, add --yes.');
    if (!yes && !(await confirmByTyping('yes'))) throw failure('Nothing was deleted.');
    deleted = prune(store, rule, plan);
    show(`Deleted ${counted(deleted.length, 'result')}.`);
  } else if (plan.due.length > 0) {
    show('Nothing was deleted. To delete them, add --remove.');
  }
  if (format === 'json') {
    const removed = new Set(deleted.map(({ id }) => id));
    const entries = [...plan.due.map((record) => ({ record, reason: undefined })), ...plan.spared];
    printJson(
      entries.map(({ record: { id, profile, startedAt, label }, reason }) => ({
        id,
        profile,
        startedAt,
        label,
        obstacle: reason,
        removed: removed.has(id),
      })),
    );
  }
  return EXIT.success;
}

function planText({ due, spared }: PruningPlan): string {
  const list = `${counted(due.length, 'result')} would be deleted:\n${listingText(due, Date.now())}`;
  return [
    due.length > 0 ? list : 'All results are kept.',
    ...spared.map(({ record, reason }) => `${record.id} is kept: ${reason}.`),
  ].join('\n');
}
