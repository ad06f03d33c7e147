// The built-in engine as it stands in for Molpro's I/O test.
import { ioTestOf } from '#common/plan';
import type { Problem } from '#common/record';
import { findSpan, type Job } from '#run/job';
import type { Probe } from '#run/targets/target';
import type { Engine } from '../engine';
import { addCacheWarnings, findNeedForMolpro, listIoTestApproximations } from '../ioTests';
import { listIoTests, withoutCards } from '../ioTests';
import { builtinEngine, createLaunch } from './index';
import { noDirectIoOnMacOs } from './settings';

export const builtinIoTestEngine: Engine = {
  ...builtinEngine,
  findUnsupported,
  effectiveJob: withoutCards,
  prepare: (setup) => ({
    ...createLaunch(setup, { type: 'ioTest', tests: listIoTests(setup) }),
    approximations: listIoTestApproximations(setup.job),
  }),
  readReports: addCacheWarnings,
};

function findUnsupported(job: Job, { platform }: Probe): Problem[] {
  const needsMolpro = findNeedForMolpro(job);
  if (needsMolpro) return [needsMolpro];
  const direct = job.runs.find(({ parameters }) => !ioTestOf(parameters)?.cache);
  if (!direct || platform !== 'darwin') return [];
  const span = findSpan(job.plan, 'iotest', direct.definition, 'cache');
  return [noDirectIoOnMacOs(span, 'Add cache=yes')];
}
