import { sumBy } from '#common/lists';
import { sizeText } from '#common/words';
import { secondsBetween } from '../dates';
import { parseFigure } from '../text';
import {
  createSolverImporter,
  describeMemoryFit,
  quoteError,
  sumIfKnown,
  type ParsedJob,
} from './job';
import { parseBytes, type LineScan, type LineMatch } from './scan';

const OUTPUT =
  /\bAbaqus(?:\/Explicit)?\s[^\n]{1,100}\sDate\s+\d(?:\d-\w{3}-\d{4}|\S{5,20}\s+Time\s)|^[\s>]{0,9}Abaqus\s+JOB\s+\S|JOB\s+TIME\s+SUMMARY/im;

/** The width of the field of a wall clock time. */
const CLOCK_WIDTH = 11;

const PATTERNS = {
  page: /^(?:Abaqus|ABAQUS)(?:\/\w+)? (?:VERSION )?(.{1,40}?) (?:Date|DATE) \S+ (?:Time|TIME) \S+/,
  release: /^Abaqus ((?:3DEXPERIENCE |\w+ Edition )?R?\d[\w.-]*)$/,
  job: /^(?:Abaqus|ABAQUS) JOB (\S+)$/,
  completed: /^(?:Abaqus|ABAQUS) JOB \S+ COMPLETED$|^THE ANALYSIS HAS COMPLETED SUCCESSFULLY/,
  launch: /^(?:Begin|End) (?:Analysis Input|Abaqus\/)/,
  stamp: /^(?!Abaqus)[^:=]{6,30} \d{1,2}:\d\d:\d\d(?: [^:=]{1,15})?$/,
  endOfInput: /^END OF USER INPUT PROCESSING/,
  datacheck: /^ANALYSIS DATACHECK COMPLETE/,
  cpu: /^TOTAL CPU TIME \(SEC\) ?= ?(\S+)/,
  user: /^USER TIME \(SEC\) ?= ?(\S+)/,
  system: /^SYSTEM TIME \(SEC\) ?= ?(\S+)/,
  wall: /^WALLCLOCK TIME \(SEC\) ?= ?(\S+)/,
  error: { at: /^\*\*\*ERROR:?/, following: 1 },
  stopped: /^THE ANALYSIS HAS NOT BEEN COMPLETED|^THE PROGRAM HAS DISCOVERED \d+ FATAL ERRORS?/,
  exit: /^(?:Abaqus|ABAQUS)\/Analysis exited with error/,
  variables: /^TOTAL NUMBER OF VARIABLES IN THE MODEL (\d+)/,
  equations: /^NUMBER OF EQUATIONS ?[=:] ?(\d+)/,
  elements: /^NUMBER OF ELEMENTS IS (\d+)/,
  estimate: { at: /^PER ITERATION \((\w+)\) \(\w+\)/, following: 128 },
  layout: /^(\d+) HOSTS?(?::| x) (\d+) MPI RANKS?( PER HOST)? x (\d+) THREADS?/,
  cpus: /^'cpus': ?(\d+),/,
  memory: /^'memory': ?'(\d+(?:\.\d+)?) ?(%|[A-Za-z]*)',/,
};

type AbaqusScan = LineScan<keyof typeof PATTERNS>;

export const abaqusImporter = createSolverImporter({
  title: "Abaqus's .dat, .msg, .sta and .log",
  endings: /\.(?:dat|msg|log|sta|com)()$/i,
  isCompanion: ({ head }) => /^from driverConstants import/m.test(head),
  companionReason:
    "contains only an Abaqus job's settings, not its result. Import the job's folder.",
  output: OUTPUT,
  patterns: PATTERNS,
  parseJob,
});

function parseJob(found: AbaqusScan): ParsedJob {
  const { input, analysis } = parseTimeSummaries(found);
  const { leastBytes, wantedBytes } = parseMemoryEstimate(found);
  const [amount, unit = ''] = found.groups('memory');
  const limitBytes = unit === '%' ? undefined : parseBytes(amount, unit || 'MB');
  const lacksMemory = limitBytes !== undefined && (wantedBytes ?? 0) > limitBytes;
  const hasEnded = found.has('completed') || analysis !== undefined;
  return {
    engine: 'abaqus',
    version: found.text('page') ?? found.text('release'),
    model: found.text('job'),
    hasEnded,
    failure: findFailure(found),
    size: {
      variables: found.figure('variables'),
      equations: parseFigure(found.all('equations')[0]?.match[1]),
      elements: found.figure('elements'),
    },
    cores: found.figure('cpus') ?? countCores(found),
    memoryLimit: limitBytes ? sizeText(limitBytes) : amount && `${amount}%`,
    durations: [
      { code: 'analysis', title: 'the wall-clock time of the analysis', ...analysis },
      {
        code: 'log',
        title: 'the time from the first to the last time stamp of the .log',
        seconds: hasEnded || found.has('exit') ? measureLogSpan(found) : undefined,
      },
      { code: 'input', title: 'input processing', ...input, isPart: true },
    ],
    volumes: { 'Least memory needed': leastBytes, 'Memory to minimise I/O': wantedBytes },
    fit:
      !lacksMemory && describeMemoryFit('to avoid scratch I/O it needed', wantedBytes, limitBytes),
    // Stored records have their ids from the other lines, so no pattern may add to those.
    notInIdentity: /^(?:USER|SYSTEM) TIME .*\n/gm,
  };
}

type Times = { seconds: number | undefined; cpuSec: number | undefined };

/** A `.dat` has a summary for the input processing before that of the analysis. */
function parseTimeSummaries(found: AbaqusScan): { input?: Times; analysis?: Times } {
  const summaries: { input?: Times; analysis?: Times } = {};
  const clocks = found.all('wall');
  for (const wall of clocks.filter((clock) => !isCut(clock))) {
    const isBeside = ({ source, line }: LineMatch): boolean =>
      source === wall.source && line < wall.line;
    const isInput = found.all('endOfInput').some(isBeside) && !clocks.some(isBeside);
    const [total, user, system] = (['cpu', 'user', 'system'] as const).map((name) =>
      parseFigure(found.all(name).findLast(isBeside)?.match[1]),
    );
    // Abaqus/Explicit prints no total.
    const cpuSec = total ?? sumIfKnown(user, system);
    const times = { seconds: parseFigure(wall.match[1]), cpuSec };
    summaries[isInput ? 'input' : 'analysis'] = times;
  }
  return summaries;
}

/** The figure is the last thing in its file, so a cut can leave a smaller one in too short a field. */
function isCut({ openEnd = '' }: LineMatch): boolean {
  const [, field] = /=( {2,}\d+)$/.exec(openEnd) ?? [];
  return field !== undefined && field.length < CLOCK_WIDTH;
}

/** The table has a row for each process, and is printed for each step. */
function parseMemoryEstimate(found: AbaqusScan): { leastBytes?: number; wantedBytes?: number } {
  const tables = found.all('estimate').map(({ match, following }) => {
    const end = following.findIndex((line) => !/^\d+ \S+ \d+ \d+$/.test(line));
    const rows = following.slice(0, Math.max(0, end)).map((line) => line.split(' '));
    const total = (column: number): number =>
      sumBy(rows, (row) => parseBytes(row[column], match[1]) ?? 0);
    return { leastBytes: total(2), wantedBytes: total(3) };
  });
  const largest = tables.toSorted((a, b) => b.wantedBytes - a.wantedBytes)[0];
  return largest?.wantedBytes ? largest : {};
}

function countCores(found: AbaqusScan): number | undefined {
  const [hosts, ranks, perHost, threads] = found.groups('layout');
  // With several hosts, the line does not always say whether its ranks are those of each.
  const factor = perHost || hosts === '1' ? Number(hosts) : NaN;
  return factor * Number(ranks) * Number(threads) || undefined;
}

function measureLogSpan(found: AbaqusScan): number | undefined {
  const log = found.all('launch')[0]?.source;
  const stamps = found.all('stamp').filter(({ source }) => source === log);
  if (stamps.length < 2) return undefined;
  return secondsBetween(stamps[0]?.match[0], stamps.at(-1)?.match[0]);
}

function findFailure(found: AbaqusScan): string | undefined {
  const [error] = found.all('error');
  if (error) return quoteError('Abaqus', [error.text.replace(/^\S+ /, ''), ...error.following]);
  if (found.has('stopped') || found.has('exit')) return 'Abaqus ended the job with errors.';
  return found.has('datacheck')
    ? 'The job was only a data check, so it solved nothing.'
    : undefined;
}
