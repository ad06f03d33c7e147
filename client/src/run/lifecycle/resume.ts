import { findVariableNames, LEFT_OUT } from '#common/secrets';
import { listed } from '#common/words';
import type { Plan } from '#common/plan';
import { findSecrets } from '#common/plan/secrets';
import { findResumeChain } from '#results/compare/sides';
import type { Point, RunRecord } from '#common/record';
import { listRouteChanges, type AttachedTarget } from '#results/match/identity';
import type { Store } from '#results/store';
import { Refusal, refusal } from '../job';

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

/**
 * The run that Resume offers to continue, among one profile's records, newest first. A smoke test, or a
 * run of other rds or on another target, does not take its place.
 */
export function findResumable<T extends RunRecord>(records: readonly T[]): T | undefined {
  const isOpen = (record: T, index: number): boolean =>
    isWorthResuming(record) && !records.slice(0, index).some((later) => replaces(later, record));
  const real = records.find((record, index) => !record.request.smoke && isOpen(record, index));
  return real ?? records.slice(0, 1).find(isWorthResuming);
}

function replaces(later: RunRecord, record: RunRecord): boolean {
  if (later.resumes === record.id) return true;
  if (later.imported || later.request.smoke) return false;
  if (later.status !== 'completed' && !isWorthResuming(later)) return false;
  const [covered, wanted] = [later.request.rds, record.request.rds];
  const coversRds = !covered || (wanted?.every((rd) => covered.includes(rd)) ?? false);
  const isSameKind = record.turns ? !!later.turns : !later.turns && later.target === record.target;
  return coversRds && isSameKind;
}

/** The missing points were chosen at `chosenAt`, and another Resume would measure them a second time. */
export function requireNotResumed(
  { resumes, store }: { readonly resumes?: string | undefined; readonly store: Store },
  chosenAt: Date,
): void {
  if (resumes === undefined) return;
  const other = findResumeChain({ id: resumes }, store.list().records).find(
    ({ id, status, startedAt }) =>
      id !== resumes && (status === 'running' || new Date(startedAt) >= chosenAt),
  );
  if (!other) return;
  const message = `The run ${resumes} has already been resumed by the run ${other.id}. Resume that one if it ends early.`;
  throw refusal('already-resumed', message);
}

/** The values that a record has in full. Any other must be given again. */
export function reusableVariables({ variables }: RunRecord): Record<string, string> {
  return Object.fromEntries(
    Object.entries(variables).filter(([, value]) => !value.includes(LEFT_OUT)),
  );
}

/** Names the variables, so that the editor and the command line can each say how to set them. */
export class MissingSecrets extends Refusal {
  readonly names: readonly string[];

  constructor(id: string, names: readonly string[]) {
    const needed = listed(names.map((name) => `$${name}`));
    const remedy = `Set ${names.length === 1 ? 'that variable' : 'those variables'}, and resume the run again.`;
    const message = `The run ${id} needs ${needed} again, because secrets are not stored with a result. ${remedy}`;
    super([{ code: 'needs-secret', message }]);
    this.names = names;
  }
}

/** `unset` are the variables that the profile uses now, and that have no value. */
export function requireSecrets(record: RunRecord, unset: readonly string[]): void {
  const lacking = [...new Set(unset)].filter((name) => record.variables[name]?.includes(LEFT_OUT));
  if (lacking.length > 0) throw new MissingSecrets(record.id, lacking);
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
  const message = `The run ${record.id} cannot be resumed, because the following has changed: ${listed(changes)}. Undo the change, or start a new run.`;
  throw refusal('changed-since-run', message);
}

/** The points of a record, of those that it resumes, and of those that have resumed it since. */
export function pointsSoFar(record: RunRecord, store: Store): Point[] {
  return findResumeChain(record, store.list().records).flatMap(({ points }) => points);
}
