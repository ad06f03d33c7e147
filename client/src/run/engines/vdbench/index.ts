import { Placement } from '#languages/vdbench/placement';
import { withoutLoginCommands } from '#run/hosts/logins';
import type { Engine } from '../engine';
import { readReports } from './readReports';
import { findAnchorProblems, availability, findUnsupported } from './unsupported';
import { prepareLaunch } from './launch';
import { createReader } from './reader';

export const vdbenchEngine: Engine = {
  name: 'vdbench',
  availability,
  findUnsupported,
  findPathProblems: findAnchorProblems,

  findHostProblem({ programs: { vdbench: own } }, { programs: { vdbench } }) {
    if (own?.version === vdbench?.version) return undefined;
    return `Its Vdbench is ${own?.version}, and the target's is ${vdbench?.version}. A master and its workers need the same version.`;
  },

  effectiveJob: (job) =>
    new Placement(job).hasOtherHosts ? withoutLoginCommands(job, { keepsPrograms: true }) : job,
  prepare: prepareLaunch,
  reader: createReader,
  readReports,
};
