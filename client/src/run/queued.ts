// A run that waits for its turn is kept in the state folder, so that the next editor can queue it again.
// Neither a secret nor a consent is kept.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { makeFolder } from '#common/files/atomic';
import type { Plan } from '#common/plan';
import { shortDigest } from '#common/plan/fingerprint';
import { findSecrets } from '#common/plan/secrets';
import type { RunRequest } from '#common/record';
import { Secrets } from '#common/secrets';
import { connectionTo } from '#common/targets';
import { accessDigest, routeDigest } from '#results/match/identity';
import { hideInSources } from './lifecycle/storing';
import { Lease } from './procedures/lease';
import type { PlannedSide } from './procedures/turns';
import { QUEUED_RUNS, StateFiles, stateFolder } from './state';
import { QUEUED_RUN } from './stateShapes';
import type { TargetAddress } from './targets/target';

/** What the user has asked to run. */
export interface Submission {
  /** The profile's document, which may never have been saved. */
  readonly uri: string;
  readonly path: string;
  readonly request: RunRequest;
  /** A run that is no comparison in turns has one. */
  readonly sides: readonly PlannedSide[];
  /** Present for a comparison in turns. */
  readonly rounds?: number | undefined;
  readonly engine?: string | undefined;
  /** The id of the run that it resumes. */
  readonly resumes?: string | undefined;
}

export interface QueuedRun extends Omit<Submission, 'sides'> {
  readonly id: string;
  /** Absent where a side's own values or commands hold a secret. */
  readonly sides: readonly QueuedSide[] | undefined;
}

export interface QueuedSide extends Pick<PlannedSide, 'name' | 'variables' | 'setup'> {
  readonly target: string;
  readonly targetDigest: string;
  /** Absent where it may hold a secret. It is then planned again, and must have the same digest. */
  readonly plan: Plan | undefined;
  readonly planDigest: string;
}

export const queuedRuns = new StateFiles<QueuedRun>(QUEUED_RUNS, QUEUED_RUN);

/** Only the client that holds this lease waits for the run's turn. */
export function createQueueLease(id: string): Lease {
  return new Lease(leaseFolder(id));
}

/** The lease is taken first, so that no other client takes the run for one without a client. */
export function storeQueuedRun(id: string, submission: Submission, lease: Lease): void {
  makeFolder(leaseFolder(id), 0o700);
  if (lease.take()) queuedRuns.set(id, { ...submission, id, sides: keepSides(submission.sides) });
}

export function deleteQueuedRun(id: string): void {
  queuedRuns.delete(id);
  rmSync(leaseFolder(id), { recursive: true, force: true });
}

/** What differs from the time when a side was queued, as the subject of a sentence. */
export function findChange(
  kept: QueuedSide,
  plan: Plan,
  address: TargetAddress,
): string | undefined {
  if (digestTarget(address) !== kept.targetDigest) return `the target ${kept.target}`;
  return digestPlan(plan) === kept.planDigest ? undefined : 'the profile or a variable';
}

function keepSides(sides: readonly PlannedSide[]): QueuedSide[] | undefined {
  const secrets = Secrets.find(
    sides.flatMap(({ setup, address }) => [...setup, address.settings.molproArgs?.join(' ') ?? '']),
  ).with(sides.flatMap(({ plan }) => findSecrets(plan).values));
  const hasOwnSecret = ({ variables, setup }: PlannedSide): boolean =>
    setup.some((command) => secrets.hideInCommand(command) !== command) ||
    JSON.stringify(secrets.hideVariables(variables)) !== JSON.stringify(variables);
  if (sides.some(hasOwnSecret)) return undefined;
  return sides.map(({ name, variables, setup, address, plan }) => ({
    name,
    variables,
    setup,
    target: address.name,
    targetDigest: digestTarget(address),
    plan: secrets.values.length > 0 || plan.secretVariables?.length ? undefined : plan,
    planDigest: digestPlan(plan),
  }));
}

function digestPlan(plan: Plan): string {
  const secrets = findSecrets(plan);
  const texts = hideInSources(plan, secrets).map(({ text }) => text);
  return shortDigest(JSON.stringify([texts, secrets.hideVariables(plan.variables)]));
}

function digestTarget({ settings }: TargetAddress): string {
  const { description, usesSudo = false } = connectionTo({ settings });
  const login = Secrets.find([description]).hide(description);
  const parts = [routeDigest(settings, 'molpro'), accessDigest(settings), login, usesSudo];
  return shortDigest(JSON.stringify(parts));
}

function leaseFolder(id: string): string {
  return join(stateFolder(), QUEUED_RUNS, id);
}
