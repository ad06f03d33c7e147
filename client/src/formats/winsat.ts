// Windows translates most of WinSAT's output, but never its flags nor the names of the patterns.
import type { Metrics, Point } from '#common/record';
import type { Benchmark } from '#common/record/benchmark';
import { rounded } from '#common/record/counts';
import {
  readEach,
  benchmarkPoint,
  decideStatus,
  type Importer,
  type TextSource,
  type ParsedRun,
} from './importer';
import { parseFigure, normalizeLine } from './text';

const PATTERN = /\b(Sequential|Random)\s+(\d+[.,]\d+)\s+(Read|Write)\b/;
const RATE = new RegExp(
  String.raw`${PATTERN.source} (\d+(?:[.,]\d+)?) ?(?:M[Bot]|[^\0-\x7f]{2,4}) ?/ ?\S`,
);
const LATENCY = /^(\D.{0,100}?) (\d+[.,]\d{3}) ?(?:ms|[^\0-\x7f]{2,4})(?: \d+[.,]\d)?$/;
const STEP = /['"‘’](-[^'"‘’]*)?['"‘’]$/;
const TIME = /\d\d:\d\d:\d\d[.,]\d\d$/;
const COMMAND = /\bwinsat(?:\.exe)? (?:disk|formal)/i;
const STEP_OF_DISK = /['"‘’][^'\n]{0,40}-(?:(?:seq|ran)\s+-(?:read|write)|flush)\b/;

/** In the order in which they are printed. `after` is the flag of the step that measures one. */
const LATENCIES = [
  { name: 'Read during sequential writes', label: /Sequential Writes/, after: '-seq' },
  { name: 'Latency, 95th percentile', label: /95/, after: '-seq' },
  { name: 'Latency, maximum', label: /Latency: Maximum/, after: '-seq' },
  { name: 'Read during random writes', label: /Random Writes/, after: '-ran' },
];

interface WinsatRun {
  /** The flags of each step. */
  readonly steps: string[][];
  readonly rates: Point[];
  readonly latencies: { label: string; ms: number }[];
  /** The lines that meant something. */
  readonly lines: string[];
  drive?: string | undefined;
  hasBrokenRow?: boolean;
}

export const winsatImporter: Importer = {
  title: 'the output of winsat disk',
  read: (sources) =>
    readEach(sources, async (source) => {
      const { head } = source;
      if (!PATTERN.test(head) && !STEP_OF_DISK.test(head)) return [];
      const runs = await parseRuns(source);
      const results = runs.map(toImportedRun).filter(({ points }) => points.length > 0);
      const begun = runs.filter(
        ({ steps, rates, hasBrokenRow }) => steps.length + rates.length > 0 || hasBrokenRow,
      );
      if (begun.length === results.length) return results;
      const fault =
        'has no result: it is cut short, or the test failed. Run winsat disk again, and copy all of its output.';
      if (results.length === 0) return `is WinSAT's output, but ${fault}`;
      const warning = `Another run in the same text ${fault}`;
      return results.map((run) => ({ ...run, warnings: [...(run.warnings ?? []), warning] }));
    }),
};

async function parseRuns(source: TextSource): Promise<WinsatRun[]> {
  const runs: WinsatRun[] = [];
  const begin = (): WinsatRun => {
    const next = { steps: [], rates: [], latencies: [], lines: [] };
    runs.push(next);
    return next;
  };
  let run = begin();
  for await (const text of source.lines(1024 ** 2)) {
    // A copy from a web page may have lost its line breaks.
    for (const line of normalizeLine(text).split(/ > | (?=\w:\\\S*>)/)) {
      if (line.length > 300) continue;
      const step = STEP.exec(line);
      const rate = parseRateRow(line);
      const hasResults = run.rates.length + run.latencies.length > 0;
      const isRepeated = run.rates.some(({ name }) => name === rate?.name);
      const isFirstStep = step !== null && (hasResults || (!step[1] && run.steps.length > 0));
      if (COMMAND.test(line) || isFirstStep || isRepeated) run = begin();
      if (step || COMMAND.test(line)) run.drive ??= findDrive(line);
      if (addLine(run, line, step?.[1], rate)) run.lines.push(line);
    }
  }
  return runs;
}

/** Says whether the line belongs to the run. */
function addLine(
  run: WinsatRun,
  line: string,
  flags: string | undefined,
  rate: Point | undefined,
): boolean {
  const [, label, ms] = LATENCY.exec(line) ?? [];
  const isUnderWay = run.steps.length + run.rates.length > 0;
  if (flags !== undefined) run.steps.push(flags.toLowerCase().split(' '));
  else if (rate) run.rates.push(rate);
  else if (label && isUnderWay) run.latencies.push({ label, ms: parseFigure(ms) ?? 0 });
  else {
    run.hasBrokenRow ||= /^Disk (Seq|Ran)/.test(line);
    return TIME.test(line) && run.lines.length > 0 && run.lines.length < 100;
  }
  return true;
}

function findDrive(line: string): string | undefined {
  const [, letter, number] = /-drive ([a-z])\b|-n (\d+)/i.exec(line) ?? [];
  return letter ? `${letter.toUpperCase()}:` : number && `disk ${number}`;
}

/** The number after the rate is the experience score, which is no measurement. */
function parseRateRow(line: string): Point | undefined {
  const [, order, size, direction, rate] = RATE.exec(line) ?? [];
  const [kib, mibPerSec] = [parseFigure(size), parseFigure(rate)];
  if (!kib || mibPerSec === undefined) return undefined;
  const rdpct = direction === 'Read' ? 100 : 0;
  const settings = { rdpct, seekpct: order === 'Random' ? 100 : 0, xfersize: kib * 1024 };
  return benchmarkPoint(`${order} ${kib}k ${direction?.toLowerCase()}`, settings, {
    metrics: { iops: rounded((mibPerSec * 1024) / kib), mibPerSec, readPct: rdpct },
    benchmark: { kind: 'winsat', figure: mibPerSec, unit: 'MB/s', derived: ['iops'] },
  });
}

function toImportedRun(run: WinsatRun): ParsedRun {
  const { steps, rates, latencies, lines, drive, hasBrokenRow } = run;
  const flushes = steps.filter((flags) => flags.includes('-flush')).flat();
  const due = LATENCIES.filter(({ after }) => flushes.includes(after));
  const transfers = steps.filter(
    (flags) => (flags.includes('-read') || flags.includes('-write')) && !flags.includes('-hybrid'),
  );
  const isCut = hasBrokenRow || rates.length < transfers.length || latencies.length < due.length;
  const named = latencyPoints(latencies, due.length > 0 ? due : LATENCIES);
  const message = 'The text is cut short, so the results of some tests are missing.';
  const unnamed =
    'Some latencies are left out, because the text does not show which test they belong to.';
  return {
    ...decideStatus([], isCut && message),
    engine: 'winsat',
    engineVersion: 'unknown',
    warnings: named.length < latencies.length ? [unnamed] : [],
    points: [...rates, ...named].map((point) =>
      point.benchmark?.kind === 'winsat'
        ? { ...point, benchmark: { ...point.benchmark, drive } }
        : point,
    ),
    // The words are left out, since each code page spells them in its own way.
    identity: ['winsat', ...lines.map((line) => line.match(/\d+[.,]\d+/g)), drive].join(' '),
    kept: { 'engine.log': `${lines.join('\n')}\n` },
  };
}

/** Translated rows are recognised by their order, which is safe only where none is missing. */
function latencyPoints(rows: WinsatRun['latencies'], due: typeof LATENCIES): Point[] {
  const isEnglish = rows.some(({ label }) => /Average Read Time|Latency:/.test(label));
  const byPlace = !isEnglish && rows.length === due.length;
  return (byPlace ? due : LATENCIES).flatMap(({ name, label }, index) => {
    const row = byPlace ? rows[index] : rows.find((entry) => label.test(entry.label));
    if (!row) return [];
    const benchmark: Benchmark = { kind: 'winsat', figure: row.ms, unit: 'ms', derived: [] };
    const metrics = latencyMetrics(name, row.ms);
    return benchmarkPoint(name, { test: name }, { metrics, benchmark });
  });
}

function latencyMetrics(name: string, ms: number): Metrics {
  if (name.startsWith('Read')) return { latencyMs: ms };
  return name.endsWith('maximum') ? { latencyMaxMs: ms } : {};
}
