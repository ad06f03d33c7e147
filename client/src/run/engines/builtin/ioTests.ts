// The built-in engine as it stands in for Molpro's I/O test.
import { groupBy } from '#common/lists';
import { ioTestOf } from '#common/plan';
import { withCacheWarnings } from '#formats/molpro/points';
import type { IoTestRun } from '#engine/iotest/loop';
import type { Problem } from '#common/record';
import { findSpan, type Job } from '#run/job';
import type { Probe } from '#run/targets/target';
import type { Engine, Setup } from '../engine';
import { findScratchDirectory } from '../support';
import { builtinEngine, createLaunch } from './index';
import { noDirectIoOnMacOs } from './settings';

export const builtinIoTestEngine: Engine = {
  ...builtinEngine,

  findUnsupported,

  /** It executes no card, so there is none to ask about. */
  effectiveJob: (job) => ({ ...job, plan: { ...job.plan, commands: [] } }),

  prepare(setup) {
    const hasSteps = setup.job.plan.molpro?.cards.some(
      ({ role, word }) => role === 'step' && word !== 'iotest',
    );
    return {
      ...createLaunch(setup, { type: 'ioTest', tests: listIoTests(setup) }),
      approximations: hasSteps ? ['Only the I/O test ran. The other cards need Molpro.'] : [],
    };
  },

  readReports({ points, problems }, { probe: { memory = 0 } }) {
    const tests = [...groupBy(points, ({ rd, repeat }) => `${repeat} ${rd}`).values()];
    const warned = tests.flatMap((own) => {
      const test = own[0] && ioTestOf(own[0].parameters);
      return test?.cache ? withCacheWarnings(own, test.length * test.jobs < memory) : own;
    });
    return { points: warned, problems };
  },
};

function findUnsupported({ plan, runs }: Job, { platform }: Probe): Problem[] {
  if (runs.some(({ parameters }) => !ioTestOf(parameters))) {
    const message =
      'This input is no I/O test, so it needs Molpro. Attach a target that has it, or name its program as "molpro" in benchlens.json.';
    return [{ code: 'needs-molpro', message, span: plan.places[0]?.span }];
  }
  const direct = runs.find(({ parameters }) => !ioTestOf(parameters)?.cache);
  if (!direct || platform !== 'darwin') return [];
  const span = findSpan(plan, 'iotest', direct.definition, 'cache');
  return [noDirectIoOnMacOs(span, 'Add cache=yes')];
}

function listIoTests(setup: Setup): IoTestRun[] {
  return setup.job.runs.flatMap(({ parameters, definition: card }) => {
    const test = ioTestOf(parameters);
    return test ? [{ ...test, card, scratch: findScratchDirectory(setup, test.scratch) }] : [];
  });
}
