import { withoutLoginCommands } from '#run/hosts/logins';
import type { Engine } from '../engine';
import { prepareHostsLaunch } from './hosts/launch';
import { createHostsReader } from './hosts/reader';
import { prepareLaunch } from './launch';
import { createReader } from './reader';
import { isOlder, findUnsupported, findUnsupportedOnHosts } from './unsupported';

/** CentOS 7 has this one. Older ones have not been tried. */
const OLDEST = '3.7';

export const fioEngine: Engine = {
  name: 'fio',

  availability({ programs: { fio } }) {
    const remedy = 'Install the fio package, or set "fio" to its path in benchlens.json.';
    if (!fio) return { problem: `fio is not installed on the target. ${remedy}` };
    if (fio.version === undefined) {
      const [complaint = ''] = (fio.complaint ?? '').split('\n');
      return { problem: `${fio.path} does not report its version ("${complaint}"). ${remedy}` };
    }
    if (!isOlder(fio.version, OLDEST)) return { version: fio.version };
    return { problem: `fio ${fio.version} is too old: it must be ${OLDEST} or later. ${remedy}` };
  },

  findUnsupported(job, { programs: { fio } }) {
    const find = job.runs[0]?.parameters.hds ? findUnsupportedOnHosts : findUnsupported;
    return find(job, fio?.version);
  },

  /** The protocol between a client and a server changes with nearly every release. */
  findHostProblem({ programs: { fio: own } }, { programs: { fio } }) {
    if (own?.version === fio?.version) return undefined;
    return `This host has fio ${own?.version}, but the target has ${fio?.version}. Install the same version on both.`;
  },

  effectiveJob: (job) => withoutLoginCommands(job, { keepsPrograms: false }),
  prepare: (setup) => (setup.hosts ? prepareHostsLaunch(setup) : prepareLaunch(setup)),
  reader: (setup) => (setup.hosts ? createHostsReader(setup) : createReader(setup)),
};
