// The built-in engine is two programs. Vdbench never mixes raw and file system runs in a profile.
import type { Job } from '#run/job';
import type { Engine } from '../engine';
import { builtinEngine as rawEngine } from './index';
import { treeEngine } from './filesystem';

export const builtinEngine: Engine = {
  name: rawEngine.name,
  availability: (probe) => rawEngine.availability(probe),
  findUnsupported: (job, probe) => engineFor(job).findUnsupported(job, probe),
  effectiveJob: (job) => engineFor(job).effectiveJob?.(job) ?? job,
  prepare: (setup) => engineFor(setup.job).prepare(setup),
  reader: (setup) => engineFor(setup.job).reader(setup),
  readReports: (ending, setup) => engineFor(setup.job).readReports?.(ending, setup) ?? ending,
};

function engineFor({ runs }: Job): Omit<Engine, 'name' | 'availability'> {
  return runs.some(({ parameters }) => parameters.fwds?.length) ? treeEngine : rawEngine;
}
