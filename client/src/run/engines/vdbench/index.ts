import { Placement } from '#languages/vdbench/placement';
import { withoutLoginCommands } from '#run/hosts/logins';
import type { Engine } from '../engine';
import { amend } from './readReports';
import { objectionsToAnchors } from './anchors';
import { availability } from './availability';
import { launchOf } from './launch';
import { objectionsTo } from './unsupported';
import { readerOf } from './reader';

export const vdbenchEngine: Engine = {
  name: 'vdbench',
  availability,
  findUnsupported: objectionsTo,
  findPathProblems: objectionsToAnchors,

  findHostProblem({ programs: { vdbench: own } }, { programs: { vdbench } }) {
    if (own?.version === vdbench?.version) return undefined;
    return `Its Vdbench is ${own?.version}, and the target's is ${vdbench?.version}. A master and its workers need the same version.`;
  },

  effectiveJob: (job) =>
    new Placement(job).hasOtherHosts ? withoutLoginCommands(job, { keepsPrograms: true }) : job,
  prepare: launchOf,
  reader: readerOf,
  readReports: amend,
};
