import { listed } from '../../../server/src/common/words';
import type { Plan } from '../../../server/src/plan';
import { familyOf } from '../results/compare/sides';
import type { Point, RunRecord } from '../results/record';
import { routeChanges, type Destination } from '../results/route';
import type { Store } from '../results/store';
import { refusal } from './job';

export function isResumable({ status, imported }: RunRecord): boolean {
  return !imported && ['interrupted', 'cancelled', 'failed'].includes(status);
}

/** Resuming is offered where it saves time, or where nobody chose to end the run. */
export function isWorthResuming(record: RunRecord): boolean {
  const done = record.points.filter(({ kind, complete }) => kind === 'measure' && complete).length;
  const hasProgress = done > 0 || record.resumes !== undefined || record.status === 'interrupted';
  return isResumable(record) && hasProgress && done < record.plannedPoints;
}

/** The rest of a run must be measured on what its beginning was. */
export function requireSameSetting(
  record: RunRecord,
  { variables }: Plan,
  target: Destination,
): void {
  const values = Object.entries(variables)
    .filter(([name, value]) => (record.variables[name] ?? value) !== value)
    .map(([name]) => `the value of $${name}`);
  const changes = [...values, ...routeChanges(record, target)];
  if (changes.length === 0) return;
  const message = `The run ${record.id} cannot be resumed, since this has changed: ${listed(changes)}.`;
  throw refusal('changed-since-run', message);
}

/** The points of a record, of those that it resumes, and of those that have resumed it since. */
export function pointsSoFar(record: RunRecord, store: Store): Point[] {
  return familyOf(record, store.list().records).flatMap(({ points }) => points);
}
