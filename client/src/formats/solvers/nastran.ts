import { sizeText } from '#common/words';
import { secondsBetween } from '../dates';
import { parseFigure } from '../text';
import { createSolverImporter, describeMemoryFit, sumIfKnown, type ParsedJob } from './job';
import { parseBytes, type LineScan } from './scan';

const OUTPUT =
  /Nastran\s[^\n]{1,150}Control\s+File:|Day[_\s]Time\s+Elapsed\s+I\/O[_\s]Mb|NSEXIT:\s+EXIT\(|N\s+a\s+s\s+t\s+r\s+a\s+n\s+E\s+X\s+E\s+C/i;

const PATTERNS = {
  release: /^(?:MSC|MD|NX|Simcenter)[ .](?:Nastran|NASTRAN) V?(\d+(?:\.\d+)?)\S* \(/,
  build: /\bV?(\d{1,4}\.\d+)[\d.]* [A-Z]{3} \d\d?, \d{4} [A-Z]{3} \d\d?, \d{4}$/,
  job: /^JID='?(?:.*[\\/])?([^\\/']+?)(?:\.\w+)?'?$/,
  scratch: /^\S*?([^\\/ ]+)\.T\d+_\d+\.SCRATCH\b/,
  memory: /^MEM='?(\d+(?:\.\d+)?) ?([KMGTkmgt]?)([BWbw]?)\b/,
  limit: /^TOTAL .{0,20}MEMORY LIMIT = (\d+) ([KMG]B)/,
  word: /^Bytes per word: (\d+)/,
  machine: /^Physical memory: (\d+) ([KMG]B)/,
  machineCores: /^Number of CPUs: (\d+)/,
  // These may be on the command line, or in a control file, where `$` begins a comment.
  threads: /\b(?:smp|SMP|parallel|PARALLEL|SYSTEM\(107\))=(\d+)(?<!^\$.*)/,
  processes: /\b(?:dmp|DMP|dmparallel|DMPARALLEL)=(\d+)(?<!^\$.*)/,
  unknowns: /^[\d:]+ Finite element model generated (\d+) degrees of freedom/,
  started: /^\w+[ .](?:Nastran|NASTRAN) started (.+)/,
  finished: /^\w+[ .](?:Nastran|NASTRAN) finished (.+)/,
  exit: /^(?:[\d:]+ )?NSEXIT: EXIT\((-?\d+)\)/,
  ending: /^[\d:]+ Analysis complete (-?\d+)/,
  fatal: /^[01 ]*\*\*\* (?:USER|SYSTEM) FATAL MESSAGE(?: \d+)?/,
  // On Unix these are the shell's.
  real: /^Real: ([\d.,]+) seconds|^real (\d+m[\d.,]+)s/,
  user: /^User: ([\d.,]+) seconds|^user (\d+m[\d.,]+)s/,
  system: /^Sys: ([\d.,]+) seconds|^sys (\d+m[\d.,]+)s/,
  // The time of day, the elapsed time, the I/O and the CPU time with their changes, and the module.
  lastRow: /^\d+:\d\d:\d\d (\d+(?::\d\d)+) (\S+) \S+ (\S+) \S+ .*[\d ]EXIT (?:BEGN|END)/,
  usage: { at: /^\(WORDS\) DAY_TIME .*\(([KMG]B)\) DAY_TIME/, following: 1 },
  transferUnit: /^\(BLOCKS\) \(WORDS\) .*\(([KMG]B)\)$/,
  transferred: /^TOTAL: (\d+\.\d+)$/,
};

type NastranScan = LineScan<keyof typeof PATTERNS>;

export const nastranImporter = createSolverImporter({
  title: "Nastran's .f04 and .log",
  // Nastran numbers the files of earlier runs: `wing.f04.1`.
  endings: /\.(?:f04|log|f06)(\.\d+|)$/i,
  // Nastran can exit with 0 after a fatal message, which only its printout has.
  isCompanion: ({ name }) => /\.f06(\.\d+)?$/i.test(name),
  companionReason:
    "is Nastran's printout, which lacks the job's time. Import the job's .f04 or .log file.",
  output: OUTPUT,
  patterns: PATTERNS,
  parseJob,
});

function parseJob(found: NastranScan): ParsedJob {
  const [elapsed, io, cpu] = found.groups('lastRow');
  const [threads, processes] = [found.figure('threads'), found.figure('processes')];
  const memory = found.bytes('machine');
  const limitBytes = parseMemoryLimit(found);
  const diskBytes = parseDiskUsage(found);
  const ioBytes = parseBytes(io);
  const databaseBytes = parseBytes(found.text('transferred'), found.text('transferUnit'));
  // The system's cache has what the job leaves of the machine's memory.
  const cacheBytes = memory && limitBytes && memory - limitBytes;
  return {
    engine: 'nastran',
    version: found.text('release') ?? found.text('build'),
    model: found.text('job') ?? found.text('scratch'),
    hasEnded:
      found.has('lastRow') || (found.has('exit') && (found.has('real') || found.has('finished'))),
    failure: findFailure(found),
    size: { 'degrees of freedom': found.figure('unknowns') },
    cores: threads || processes ? (threads || 1) * (processes || 1) : undefined,
    memoryLimit: limitBytes ? sizeText(limitBytes) : undefined,
    durations: [
      {
        code: 'timeline',
        title: "the elapsed time in the .f04's last row",
        seconds: parseSeconds(elapsed),
        cpuSec: parseFigure(cpu),
      },
      {
        code: 'real',
        title: "the .log's real time, including the licence checkout",
        seconds: parseSeconds(found.text('real')),
        cpuSec: sumIfKnown(parseSeconds(found.text('user')), parseSeconds(found.text('system'))),
      },
      {
        code: 'log',
        title: 'the time from start to finish in the .log',
        seconds: secondsBetween(found.text('started'), found.text('finished')),
      },
    ],
    volumes: {
      "I/O, by the .f04's timeline": ioBytes,
      'I/O to the database files': databaseBytes,
      'Disk space used': diskBytes,
    },
    ioBytes,
    diskBytes,
    fit:
      describeMemoryFit('its files took', diskBytes, cacheBytes) ??
      describeMemoryFit('it read and wrote', ioBytes),
    environment: { cpus: found.figure('machineCores'), memory },
  };
}

/** Of `1:05`, `1m5.0` or `65.0`. */
function parseSeconds(time = ''): number | undefined {
  const parts = time.split(/[:m]/).toReversed();
  return sumIfKnown(...parts.map((part, place) => (parseFigure(part) ?? NaN) * 60 ** place));
}

/** An amount without a B is one of words. */
function parseMemoryLimit(found: NastranScan): number | undefined {
  if (found.has('limit')) return found.bytes('limit');
  const [amount, prefix, unit] = found.groups('memory');
  const factor = unit?.toUpperCase() === 'B' ? 1 : found.figure('word');
  const count = parseBytes(amount, prefix || 'B');
  return count && factor && count * factor;
}

/** The row has the memory's mark, its time and module, and then the same for the disk. */
function parseDiskUsage(found: NastranScan): number | undefined {
  const [row = ''] = found.all('usage').at(-1)?.following ?? [];
  return parseBytes(/(\d+\.\d+) \d+:\d\d:\d\d/.exec(row)?.[1], found.text('usage'));
}

function findFailure(found: NastranScan): string | undefined {
  const [fatal] = found.all('fatal');
  if (fatal) return `Nastran says: ${fatal.match[0]?.replace(/^[01 *]+/, '')}`;
  const code = Number(found.text('exit') ?? 0) || Number(found.text('ending') ?? 0);
  return code === 0 ? undefined : `Nastran ended the job with status ${code}.`;
}
