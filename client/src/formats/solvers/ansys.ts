import { parseFigure } from '../text';
import {
  createSolverImporter,
  describeMemoryFit,
  quoteError,
  sumIfKnown,
  type ParsedJob,
} from './job';
import type { LineScan, LineMatch } from './scan';

const OUTPUT =
  /T\s+H\s+E\s+A\s+N\s+S\s+Y\s+S|(?:ANSYS|MAPDL)\s+COMMAND\s+LINE\s+ARGUMENTS|(?:S\s+Y\s+S|P\s+D\s+L)\s+S\s+T\s+A\s+T\s+I\s+S|Elapsed\s+Time\s+\(sec\)\s*=.{1,40}Date\s*=|CURRENT\s+JOBNAME=/;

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

export const ansysImporter = createSolverImporter({
  title: "ANSYS Mechanical APDL's .out",
  isCompanion: ({ head }) => /=\s+multifrontal\s+statistics\s+=/.test(head),
  companionReason:
    "contains only ANSYS's solver statistics, not the job's time. Import the job's .out file.",
  output: OUTPUT,
  patterns: PATTERNS,
  parseJob,
});

function parseJob(found: AnsysScan): ParsedJob {
  const ioBytes = sumIfKnown(found.bytes('written'), found.bytes('read'));
  const errors = found.all('error').map(messageText);
  const stops = errors.filter((error) => PLANNED_STOP.test(error)).length;
  const error = errors.find((text) => !PLANNED_STOP.test(text));
  const isCounted = (found.figure('errors') ?? 0) > stops;
  const counted = isCounted
    ? 'ANSYS reported errors in the job. Search its .out file for ERROR.'
    : undefined;
  const [solutionSec, licenceSec] = [found.figure('solution'), found.figure('licence')];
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
      { code: 'solution', title: 'computing the solution', seconds: solutionSec, isPart: true },
      { code: 'licence', title: 'waiting for a licence', seconds: licenceSec, isPart: true },
    ],
    // The solver's "effective I/O rate" is left out: in core, it is the speed of memory.
    volumes: {
      'Memory used': found.bytes('used'),
      'Written to disk': found.bytes('written'),
      'Read from disk': found.bytes('read'),
      'Disk space used': found.bytes('disk'),
    },
    ioBytes,
    diskBytes: found.bytes('disk'),
    fit: findMemoryFit(found, ioBytes),
    environment: { cpus: found.figure('machineCores'), memory: found.bytes('machine') },
    warnings:
      stops > 0
        ? ['The job stopped because it reached its limit on the number of iterations.']
        : [],
  };
}

function findMemoryFit(found: AnsysScan, ioBytes: number | undefined): ParsedJob['fit'] {
  const modes = [
    ...found.all('note').map((note) => /(in|out-of)-core/.exec(messageText(note))?.[1]),
    ...found.all('mode').map(({ match }) => match[1]?.toLowerCase()),
  ];
  if (modes.includes('out-of')) return false;
  return modes.includes('in')
    ? 'its solver ran in core (entirely in memory)'
    : describeMemoryFit('it read and wrote', ioBytes);
}

/** A message begins below a heading that has the time, and ends where the next begins. */
function messageText({ text, following }: LineMatch): string {
  const words = [text.replace(/^\*+ \w+ \*+ CP =.*/, ''), ...following].join(' ');
  return words.replace(/ (?:\*\*\* |\*-|NUMBER OF).*/, '');
}
