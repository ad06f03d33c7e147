import { findVariableNames, LEFT_OUT } from '#common/secrets';
import { listed } from '#common/words';
import type { Plan } from '#common/plan';
import { findSecrets } from '#common/plan/secrets';
import { findResumeChain } from '#results/compare/sides';
import type { Point, RunRecord } from '#common/record';
import { listRouteChanges, type AttachedTarget } from '#results/match/identity';
import type { Store } from '#results/store';
import { refusal } from '../job';

export function isResumable({ status, imported }: RunRecord): boolean {
  return !imported && ['interrupted', 'cancelled', 'failed'].includes(status);
}

/** Resuming is offered where it saves time, or where nobody chose to end the run. */
export function isWorthResuming(record: RunRecord): boolean {
  // Another side of the comparison may lack a turn, even if this one has all of its own.
  if (record.turns) return isResumable(record);
  const done = record.points.filter(({ kind, complete }) => kind === 'measure' && complete).length;
  const hasProgress = done > 0 || record.resumes !== undefined || record.status === 'interrupted';
  return isResumable(record) && hasProgress && done < record.plannedPoints;
}

/** The values that a record has in full. Any other must be given again. */
export function reusableVariables({ variables }: RunRecord): Record<string, string> {
  return Object.fromEntries(
    Object.entries(variables).filter(([, value]) => !value.includes(LEFT_OUT)),
  );
}

/** `unset` are the variables that the profile uses now, and that have no value. */
export function requireSecrets(record: RunRecord, unset: readonly string[]): void {
  const lacking = [...new Set(unset)].filter((name) => record.variables[name]?.includes(LEFT_OUT));
  if (lacking.length === 0) return;
  const names = listed(lacking.map((name) => `$${name}`));
  const flags = lacking.map((name) => `--var ${name}=VALUE`).join(' ');
  throw refusal(
    'needs-secret',
    `The run ${record.id} needs ${names} again, since a record keeps no secret. Add ${flags} to benchlens resume, use Set Variables in the editor, or add it to "variables" in benchlens.json.`,
  );
}

/** The rest of a run must be measured on what its beginning was. A secret may have changed. */
export function requireSameConditions(record: RunRecord, plan: Plan, target: AttachedTarget): void {
  // In a quoted command, a variable without a value is no error, and would reach the shell.
  const used = plan.definitions.flatMap(({ items }) =>
    items.flatMap(({ text }) => findVariableNames(text)),
  );
  const unset = used.filter((name) => !(name in plan.variables));
  requireSecrets(record, unset);
  const values = Object.entries(findSecrets(plan).hideVariables(plan.variables))
    .filter(([name, value]) => (record.variables[name] ?? value) !== value)
    .map(([name]) => `the value of $${name}`);
  const changes = [...values, ...listRouteChanges(record, target)];
  if (changes.length === 0) return;
  const message = `The run ${record.id} cannot be resumed, since this has changed: ${listed(changes)}.`;
  throw refusal('changed-since-run', message);
}

/** The points of a record, of those that it resumes, and of those that have resumed it since. */
export function pointsSoFar(record: RunRecord, store: Store): Point[] {
  return findResumeChain(record, store.list().records).flatMap(({ points }) => points);
}
