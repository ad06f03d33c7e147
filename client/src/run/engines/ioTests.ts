// What the engines have in common that run Molpro's I/O test without Molpro.
import { groupBy } from '#common/lists';
import { ioTestOf, type Plan, type Run } from '#common/plan';
import type { Problem } from '#common/record';
import type { IoTestRun } from '#engine/iotest/loop';
import { withCacheWarnings } from '#formats/molpro/points';
import type { Job } from '../job';
import type { ReportedOutput, RunOutput, Setup } from './engine';
import { findScratchDirectory } from './support';

export function findNeedForMolpro({
  plan,
  runs,
}: {
  plan: Plan;
  runs: readonly Run[];
}): Problem | undefined {
  if (runs.every(({ parameters }) => ioTestOf(parameters))) return undefined;
  const message =
    'This input is not an I/O test, so it needs Molpro. Use a target that has Molpro, or set "molpro" to its path in benchlens.json.';
  return { code: 'needs-molpro', message, span: plan.places[0]?.span };
}

/** No card is executed, so there is none to ask about. */
export function withoutCards(job: Job): Job {
  return { ...job, plan: { ...job.plan, commands: [] } };
}

/** One for each of the job's runs. */
export function listIoTests(setup: Setup): IoTestRun[] {
  return setup.job.runs.flatMap(({ parameters, definition: card }) => {
    const test = ioTestOf(parameters);
    return test ? [{ ...test, card, scratch: findScratchDirectory(setup, test.scratch) }] : [];
  });
}

export function listIoTestApproximations({ plan }: Job): string[] {
  const hasSteps = plan.molpro?.cards.some(
    ({ role, word }) => role === 'step' && word !== 'iotest',
  );
  return hasSteps ? ['Only the I/O test ran. The other cards need Molpro.'] : [];
}

export function addCacheWarnings(
  { points, problems }: RunOutput,
  { probe: { memory = 0 } }: Setup,
): ReportedOutput {
  const tests = [...groupBy(points, ({ rd, repeat }) => `${repeat} ${rd}`).values()];
  const warned = tests.flatMap((own) => {
    const test = own[0] && ioTestOf(own[0].parameters);
    return test?.cache ? withCacheWarnings(own, test.length * test.jobs < memory) : own;
  });
  return { points: warned, problems };
}
