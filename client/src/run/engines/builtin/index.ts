import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../../../../package.json';
import type { Launch } from '#run/targets/target';
import type { Engine, Setup } from '../engine';
import { differencesOf, withQueueingVerdicts } from './differences';
import { objectionsTo, TITLE } from './unsupported';
import { readerOf } from './reader';
import { blockingThreads, queuedThreads } from './threads';
import { workOf } from './translate';
import type { Work } from '#engine/block/work';

const OLDEST_NODE = 20;
const MANY_WORKERS = 8;

interface NodeSettings {
  readonly options: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

export const builtinEngine: Engine = {
  name: 'builtin',

  availability({ programs: { node } }) {
    if (Number.parseInt(node?.version ?? '0') >= OLDEST_NODE) return { version };
    const found = node?.version === undefined ? 'none' : `only ${node.version}`;
    return {
      problem: `${TITLE} needs Node.js ${OLDEST_NODE} or later, and the target has ${found}. Install it, or name it as "node" in benchlens.json.`,
    };
  },

  findUnsupported: objectionsTo,

  prepare(setup) {
    const work = workOf(setup);
    const launch = launchOf(setup, work, settingsFor(work));
    return { ...launch, approximations: differencesOf(setup.job, work) };
  },

  reader: readerOf,

  readReports: ({ points, problems, outputs }, { job }) => ({
    points: withQueueingVerdicts(points, outputs, job),
    problems,
  }),
};

export function launchOf(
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
    // Node.js. What the others name is of no use here, and takes long to load.
    command: {
      argv: [probe.programs.node?.path ?? 'node', ...options, `${folder}/engine.cjs`],
      env: { ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '', NODE_EXTRA_CA_CERTS: '', ...env },
    },
  };
}

function settingsFor({ runs }: Work): NodeSettings {
  const [blocking = 0, queued = 0] = [blockingThreads, queuedThreads].map((threadsIn) =>
    runs.reduce((most, run) => Math.max(most, threadsIn(run)), 0),
  );
  return {
    // The compiler's usual four threads would hardly get a turn among dozens of busy workers.
    options: blocking > MANY_WORKERS ? [`--v8-pool-size=${blocking}`] : [],
    // A thread for each queued I/O, so that none waits for another's end. Some versions would use
    // io_uring instead, which is another way into the kernel than Vdbench's.
    env: queued > 0 ? { UV_THREADPOOL_SIZE: String(queued), UV_USE_IO_URING: '0' } : {},
  };
}
