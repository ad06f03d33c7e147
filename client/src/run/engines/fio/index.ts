import type { Engine } from '../engine';
import { launchOf } from './launch';
import { objectionsTo } from './objections';
import { readerOf } from './reader';

/** Before this, fio reports latencies in another form. */
const OLDEST = 3;

export const fioEngine: Engine = {
  name: 'fio',

  availability({ programs: { fio } }) {
    const remedy = 'Install the package fio, or name the program as "fio" in benchlens.json.';
    if (!fio) return { problem: `The target has no fio. ${remedy}` };
    if (fio.version === undefined) {
      const [complaint = ''] = (fio.complaint ?? '').split('\n');
      return { problem: `${fio.path} does not tell its version ("${complaint}"). ${remedy}` };
    }
    if (Number.parseInt(fio.version) >= OLDEST) return { version: fio.version };
    return { problem: `fio ${fio.version} is too old: it must be ${OLDEST}.0 or later. ${remedy}` };
  },

  objections: (job, probe) => objectionsTo(job, probe.programs.fio?.version),
  prepare: launchOf,
  reader: readerOf,
};
