import type { Importer, ImportResult } from '../importer';
import { parseFigure } from '../text';
import {
  describeMemoryFit,
  toImportedRun,
  quoteError,
  parseBytes,
  sumIfKnown,
  type ParsedJob,
} from './job';
import { LineScan, type LineMatch } from './scan';

const OUTPUT =
  /T\s+H\s+E\s+A\s+N\s+S\s+Y\s+S|(?:ANSYS|MAPDL)\s+COMMAND\s+LINE\s+ARGUMENTS|(?:S\s+Y\s+S|P\s+D\s+L)\s+S\s+T\s+A\s+T\s+I\s+S|Elapsed\s+Time\s+\(sec\)\s*=.{1,40}Date\s*=|CURRENT\s+JOBNAME=/;
const SOLVER_STATISTICS = /=\s+multifrontal\s+statistics\s+=/;

/** The error with which ANSYS's own benchmark models end, after a fixed number of iterations. */
const PLANNED_STOP = /number of iterations exceeds \d+\. The run is terminated at the user's/;

const PATTERNS = {
  release: /^(?:RELEASE=|Release:) ?(?:Release )?(\d[\d.]*(?: R\d)?)/,
  closingRelease: /^Ansys (?:Release )?(\d[\d.]*(?: R\d)?) Build/,
  job: /^(?:CURRENT JOBNAME=|Job Name: )(\S+)/,
  cores: /^TOTAL OF (\d+) CORES REQUESTED|^Total number of cores requested ?: ?(\d+)/,
  machineCores: /^Total number of cores available ?: ?(\d+)/,
  equations: /^Number of equations = ?(\d+)/,
  note: { at: /^The .{0,30}Solver is currently running/, following: 1 },
  mode: /^(?:Memory Option|Equation solver memory option) ?: ?(?:Optimal )?(In|Out-of)-Core/,
  error: { at: /^\*\*\* (?:ERROR|FATAL)(?: \*\*\*)?/, following: 3 },
  errors: /^NUMBER OF ERROR MESSAGES ENCOUNTERED= ?(\d+)/,
  licence: /^Elapsed time spent obtaining a license ?: ?(\S+) seconds/,
  solution: /^Elapsed time spent computing solution ?: ?(\S+) seconds/,
  used: /^(?:Maximum total memory used|Sum of memory used on all processes) ?: ?(\S+) ([KMGT]B)/,
  machine: /^(?:Maximum total|Total physical|Physical) memory available ?: ?(\S+) ([KMGT]B)/,
  disk: /^Sum of disk space used on all processes ?: ?(\S+) ([KMGT]B)/,
  written: /^Total amount of I\/O written to disk ?: ?(\S+) ([KMGT]B)/,
  read: /^Total amount of I\/O read from disk ?: ?(\S+) ([KMGT]B)/,
  cpu: /^CP Time \(sec\) ?= ?(\S+) Time ?= ?\S+/,
  elapsed: /^Elapsed Time \(sec\) ?= ?(\S+) Date(?: ?= ?\S+)?/,
};

type AnsysScan = LineScan<keyof typeof PATTERNS>;

export const ansysImporter: Importer = {
  title: "ANSYS Mechanical APDL's .out",
  async read(sources) {
    const readings: ImportResult[] = [];
    for (const source of sources) {
      const { head } = source;
      if (OUTPUT.test(head)) {
        readings.push(toImportedRun(parseJob(await LineScan.of([source], PATTERNS)), [source]));
      } else if (SOLVER_STATISTICS.test(head)) {
        const reason = "holds ANSYS's solver statistics, and not the job's time. Import its .out.";
        readings.push({ refused: source, reason, isCompanion: true });
      }
    }
    return readings;
  },
};

function parseJob(found: AnsysScan): ParsedJob {
  const bytes = (name: keyof typeof PATTERNS): number | undefined => {
    const [amount, unit] = found.groups(name);
    return parseBytes(amount, unit);
  };
  const ioBytes = sumIfKnown(bytes('written'), bytes('read'));
  const errors = found.all('error').map(messageText);
  const stops = errors.filter((error) => PLANNED_STOP.test(error)).length;
  const error = errors.find((text) => !PLANNED_STOP.test(text));
  const isCounted = (found.figure('errors') ?? 0) > stops;
  const counted = isCounted ? 'ANSYS counted errors in the job.' : undefined;
  const part = (code: 'solution' | 'licence', title: string): ParsedJob['durations'][number] => ({
    code,
    title,
    seconds: found.figure(code),
    isPart: true,
  });
  return {
    engine: 'ansys',
    version: found.text('release') ?? found.text('closingRelease'),
    model: found.text('job'),
    hasEnded: found.has('elapsed'),
    failure: error === undefined ? counted : quoteError('ANSYS', [error]),
    size: { equations: parseFigure(found.all('equations')[0]?.match[1]) },
    cores: found.figure('cores'),
    durations: [
      {
        code: 'elapsed',
        title: 'the elapsed time of the whole run',
        seconds: found.figure('elapsed'),
        cpuSec: found.figure('cpu'),
      },
      part('solution', 'computing the solution'),
      part('licence', 'waiting for a licence'),
    ],
    // The solver's "effective I/O rate" is left out: in core, it is the speed of memory.
    volumes: {
      'Memory used': bytes('used'),
      'Written to disk': bytes('written'),
      'Read from disk': bytes('read'),
      'Disk space used': bytes('disk'),
    },
    ioBytes,
    diskBytes: bytes('disk'),
    fit: findMemoryFit(found, ioBytes),
    environment: { cpus: found.figure('machineCores'), memory: bytes('machine') },
    warnings: stops > 0 ? ['The job stopped at the number of iterations that it was given.'] : [],
    excerpt: found.excerpt,
  };
}

function findMemoryFit(found: AnsysScan, ioBytes: number | undefined): ParsedJob['fit'] {
  const modes = [
    ...found.all('note').map((note) => /(in|out-of)-core/.exec(messageText(note))?.[1]),
    ...found.all('mode').map(({ match }) => match[1]?.toLowerCase()),
  ];
  if (modes.includes('out-of')) return false;
  return modes.includes('in')
    ? 'its solver ran in core'
    : describeMemoryFit('it read and wrote', ioBytes);
}

/** A message begins below a heading that has the time, and ends where the next begins. */
function messageText({ text, following }: LineMatch): string {
  const words = [text.replace(/^\*+ \w+ \*+ CP =.*/, ''), ...following].join(' ');
  return words.replace(/ (?:\*\*\* |\*-|NUMBER OF).*/, '');
}
