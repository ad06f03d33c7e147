// The built-in engine is two programs. Vdbench never mixes raw and file system runs in a profile.
import type { Job } from '#run/job';
import type { Engine } from '../engine';
import { builtinEngine as rawEngine } from './index';
import { treeEngine } from './filesystem';

export const builtinEngine: Engine = {
  name: rawEngine.name,
  availability: (probe) => rawEngine.availability(probe),
  objections: (job, probe) => engineFor(job).objections(job, probe),
  narrowed: (job) => engineFor(job).narrowed?.(job) ?? job,
  prepare: (setup) => engineFor(setup.job).prepare(setup),
  reader: (setup) => engineFor(setup.job).reader(setup),
  amend: (ending, setup) => engineFor(setup.job).amend?.(ending, setup) ?? ending,
};

function engineFor({ runs }: Job): Omit<Engine, 'name' | 'availability'> {
  return runs.some(({ parameters }) => parameters.fwds?.length) ? treeEngine : rawEngine;
}
