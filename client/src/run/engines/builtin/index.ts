// Starts the program in client/engine. Vdbench never mixes raw and file system runs in a profile.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Work } from '#engine/main';
import type { Job } from '#run/job';
import type { Launch } from '#run/targets/target';
import { version } from '../../../../../package.json';
import type { Engine, Setup } from '../engine';
import { addQueueingWarnings, nodeSettings, type NodeSettings } from './block/threads';
import { listBlockApproximations, translateBlockJob } from './block/translate';
import { findUnsupportedInBlockJob } from './block/unsupported';
import { addDirectIoWarnings, listDirectIoApproximations } from './directIo';
import { listFileApproximations, translateFileJob } from './filesystem/translate';
import { findUnsupportedInFileJob } from './filesystem/unsupported';
import { createReader } from './reader';
import { TITLE } from './settings';

const OLDEST_NODE = 20;

export const builtinEngine: Engine = {
  name: 'builtin',

  availability({ programs: { node } }) {
    if (Number.parseInt(node?.version ?? '0') >= OLDEST_NODE) return { version };
    const found =
      node?.version === undefined
        ? 'it is not installed on the target'
        : `the target has ${node.version}`;
    return {
      problem: `${TITLE} needs Node.js ${OLDEST_NODE} or later, but ${found}. Install it, or set "node" to its path in benchlens.json.`,
    };
  },

  findUnsupported: (job, probe) =>
    isFileJob(job) ? findUnsupportedInFileJob(job) : findUnsupportedInBlockJob(job, probe),

  prepare(setup) {
    const ofMachine = listDirectIoApproximations(setup);
    if (isFileJob(setup.job)) {
      const work = translateFileJob(setup.job);
      return {
        ...createLaunch(setup, work),
        approximations: [...ofMachine, ...listFileApproximations(setup.job, work)],
      };
    }
    const work = translateBlockJob(setup);
    const launch = createLaunch(setup, work, nodeSettings(work, setup.probe.programs.node));
    return {
      ...launch,
      approximations: [...ofMachine, ...listBlockApproximations(setup.job, work)],
    };
  },

  reader: createReader,

  readReports: ({ points, problems, outputs }, setup) => ({
    points: addDirectIoWarnings(addQueueingWarnings(points, outputs, setup.job), setup),
    problems,
  }),
};

export function createLaunch(
  { probe, folder }: Setup,
  work: Work,
  { options, env }: NodeSettings = { options: [], env: {} },
): Launch {
  const bundled = (name: string): string => readFileSync(join(__dirname, name), 'utf8');
  return {
    files: {
      'engine.cjs': bundled('engine.js'),
      'worker.cjs': bundled('worker.js'),
      'work.json': JSON.stringify(work),
    },
    // Inside the editor, the program is the editor itself, which the first variable turns into
    // Node.js. The other two could name files that are of no use here, and take long to load.
    command: {
      argv: [probe.programs.node?.path ?? 'node', ...options, `${folder}/engine.cjs`],
      env: { ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '', NODE_EXTRA_CA_CERTS: '', ...env },
    },
  };
}

function isFileJob({ runs }: Job): boolean {
  return runs.some(({ parameters }) => parameters.fwds?.length);
}
