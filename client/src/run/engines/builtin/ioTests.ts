// The built-in engine as it stands in for Molpro's I/O test.
import type { Engine } from '../engine';
import { addCacheWarnings, findNeedForMolpro, listIoTestApproximations } from '../ioTests';
import { listIoTests, withoutCards } from '../ioTests';
import { addDirectIoWarnings, listDirectIoApproximations } from './directIo';
import { builtinEngine, createLaunch } from './index';

export const builtinIoTestEngine: Engine = {
  ...builtinEngine,
  findUnsupported: (job) => [findNeedForMolpro(job) ?? []].flat(),
  effectiveJob: withoutCards,
  prepare: (setup) => ({
    ...createLaunch(setup, { type: 'ioTest', tests: listIoTests(setup) }),
    approximations: [...listDirectIoApproximations(setup), ...listIoTestApproximations(setup.job)],
  }),
  readReports(output, setup) {
    const { points, problems } = addCacheWarnings(output, setup);
    return { points: addDirectIoWarnings(points, setup), problems };
  },
};
