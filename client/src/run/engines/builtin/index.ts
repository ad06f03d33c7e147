import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../../../../package.json';
import type { Launch } from '../../targets/target';
import type { Engine, Setup } from '../engine';
import { differencesOf, withQueueingVerdicts } from './differences';
import { objectionsTo, TITLE } from './objections';
import { readerOf } from './reader';
import { staffOf } from './staff';
import { workOf } from './translate';
import type { Work } from './work';

const OLDEST_NODE = 20;

export const builtinEngine: Engine = {
  name: 'builtin',

  availability({ programs: { node } }) {
    if (Number.parseInt(node?.version ?? '0') >= OLDEST_NODE) return { version };
    const found = node?.version === undefined ? 'none' : `only ${node.version}`;
    return {
      problem: `${TITLE} needs Node.js ${OLDEST_NODE} or later, and the target has ${found}. Install it, or name it as "node" in benchlens.json.`,
    };
  },

  objections: objectionsTo,

  prepare(setup) {
    const work = workOf(setup);
    const launch = launchOf(setup, work, queueSettings(work));
    return { ...launch, approximations: differencesOf(setup.job, work) };
  },

  reader: readerOf,

  amend: ({ points, problems, outputs }, { job }) => ({
    points: withQueueingVerdicts(points, outputs, job),
    problems,
  }),
};

export function launchOf(
  { probe, folder }: Setup,
  work: Work,
  env: Record<string, string> = {},
): Launch {
  const bundled = (name: string): string => readFileSync(join(__dirname, name), 'utf8');
  return {
    files: {
      'engine.cjs': bundled('engine.js'),
      'worker.cjs': bundled('worker.js'),
      'work.json': JSON.stringify(work),
    },
    // Inside the editor, the program is the editor itself, which the first variable turns into
    // Node.js. What the others name is of no use here, and takes long to load.
    command: {
      argv: [probe.programs.node?.path ?? 'node', `${folder}/engine.cjs`],
      env: { ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '', NODE_EXTRA_CA_CERTS: '', ...env },
    },
  };
}

/** Node.js gets a thread for each queued I/O, so that none waits for another's end. */
function queueSettings({ runs }: Work): Record<string, string> {
  const most = runs
    .map(({ pools }) => staffOf(pools).reduce((sum, { queued }) => sum + queued, 0))
    .reduce((a, b) => Math.max(a, b), 0);
  // Some versions would use io_uring instead, which is another way into the kernel than Vdbench's.
  return most > 0 ? { UV_THREADPOOL_SIZE: String(most), UV_USE_IO_URING: '0' } : {};
}
