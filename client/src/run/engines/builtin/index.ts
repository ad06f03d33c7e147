import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../../../../package.json';
import { addCounts, type Counts } from '../../../results/counts';
import type { Problem } from '../../../results/record';
import { spanOf, type Job } from '../../job';
import type { Launch, Probe } from '../../targets/target';
import type { Engine, RunEvent, Setup } from '../engine';
import { always, areLinuxFlags, beyondAbilities, isPositive, type Abilities } from '../support';
import { workOf } from './translate';
import type { LogLine, StreamCounts, Work } from './work';

const TITLE = 'The built-in engine';

/** Each thread is a worker of about 8 MiB, and beyond this many they hold each other up. */
const MOST_THREADS = 128;
const LARGEST_TRANSFER = 64 * 1024 * 1024;
const OLDEST_NODE = 20;

const ABILITIES: Abilities = {
  general: {},
  rd: {
    iorate: (rate) => rate === 'max' || isPositive(rate),
    elapsed: isPositive,
    interval: isPositive,
    warmup: (seconds) => Number(seconds) >= 0,
  },
  wd: {
    sds: always,
    rdpct: (share) => Number.isFinite(share),
    seekpct: (share) => Number(share) >= 0,
    skew: isPositive,
    xfersize: (sizes) => isTransferMix([sizes].flat().map(Number)),
  },
  sd: {
    lun: always,
    size: isPositive,
    threads: isPositive,
    openflags: areLinuxFlags,
  },
};

export const builtinEngine: Engine = {
  name: 'builtin',

  availability({ programs: { node } }) {
    if (Number.parseInt(node?.version ?? '0') >= OLDEST_NODE) return { version };
    const found = node?.version === undefined ? 'none' : `only ${node.version}`;
    return {
      problem: `${TITLE} needs Node.js ${OLDEST_NODE} or later, and the target has ${found}. Install it, or name it as "node" in benchlens.json.`,
    };
  },

  objections: (job, probe) => [
    ...beyondAbilities(job, ABILITIES, TITLE),
    ...beyondMachine(job, probe),
  ],

  prepare: (setup) => ({ ...launchOf(setup, workOf(setup)), approximations: [] }),

  reader: (setup) => (line) => (line.startsWith('{"type"') ? eventsOf(line, setup) : []),
};

export function launchOf({ probe, folder }: Setup, work: Work): Launch {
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
      env: { ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '', NODE_EXTRA_CA_CERTS: '' },
    },
  };
}

function eventsOf(text: string, { job }: Setup): RunEvent[] {
  let line: LogLine;
  try {
    line = JSON.parse(text);
  } catch {
    // The last line of a run that died may be cut off.
    return [];
  }
  if (line.type === 'fault') {
    const { code, message, section, name, key } = line;
    return [{ type: 'problem', code, message, span: spanOf(job.plan, section, name, key) }];
  }
  if (line.type !== 'interval') return [line];
  const { number, seconds, streams } = line;
  const parts = { workloads: sumsBy(streams, 'wd'), storage: sumsBy(streams, 'sd') };
  return [{ type: 'interval', number, seconds, total: addCounts(streams), ...parts }];
}

function sumsBy(streams: readonly StreamCounts[], key: 'wd' | 'sd'): Record<string, Counts> {
  // A fill has no workload, and the job of an I/O test no sd.
  const names = [...new Set(streams.map((stream) => stream[key]))].filter(Boolean);
  return Object.fromEntries(
    names.map((name) => [name, addCounts(streams.filter((stream) => stream[key] === name))]),
  );
}

function beyondMachine({ plan, runs }: Job, { platform }: Probe): Problem[] {
  for (const {
    definition,
    parameters: { sds },
  } of runs) {
    const threads = sds.reduce((sum, sd) => sum + sd.threads, 0);
    if (threads > MOST_THREADS) {
      const message = `${TITLE} keeps at most ${MOST_THREADS} I/Os outstanding, and this run asks for ${threads}. Lower threads=, or install fio or Vdbench.`;
      return [{ code: 'unsupported', message, span: spanOf(plan, 'rd', definition, 'forthreads') }];
    }
    const direct = sds.find(({ openflags }) => openflags.includes('o_direct'));
    if (direct && platform === 'darwin') {
      const message =
        'Node.js has no direct I/O on macOS. Leave out openflags, which measures the cache too, or attach a Linux target.';
      return [
        { code: 'no-direct-io', message, span: spanOf(plan, 'sd', direct.name, 'openflags') },
      ];
    }
  }
  return [];
}

/** One size, or (size,percent) pairs. Three values are a range, which is Vdbench's alone. */
function isTransferMix(values: readonly number[]): boolean {
  const sizes = values.filter((_, index) => index % 2 === 0);
  return (
    values.length !== 3 &&
    sizes.every((size) => size > 0 && size <= LARGEST_TRANSFER) &&
    values.every((value) => value >= 0)
  );
}
