// The second pass over the files of an imported execution, which gives each run its figures. Where
// there is no plan, it infers the run's parameters from the output.
import { groupBy } from '#common/lists';
import { fingerprint, type Run, type Loops, type Parameters } from '#common/plan';
import type { Point } from '#common/record';
import type { TextSource } from '../importer';
import {
  collectPart,
  ReportReader,
  splitByDefinition,
  type PointPart,
  type RowAccumulator,
  type RunReports,
  type RunTiming,
} from './figures';
import { findPartReports, findReport, feedLines, type PartReport } from './files';
import { definitionOf, isFormat, curveRateOf } from './heading';
import { HistogramParser } from './histogram';
import { createRunLocator, type OutputRun } from './runs';
import { countValidated, measureInterval } from './sections';

interface PartRows extends Pick<PartReport, 'part' | 'name'> {
  readonly runs: ReadonlyMap<number, RowAccumulator>;
}

/** The flatfile's columns of what was asked for, with the value that stands for "nothing". */
const REQUESTS = {
  xfersize: undefined,
  threads: undefined,
  rdpct: undefined,
  seekpct: undefined,
  rhpct: 0,
  whpct: 0,
  compratio: 1,
  dedupratio: 0,
};
/** Older versions have a digit less. */
const RATES = new Map([
  [9999988, 'max'],
  [999988, 'max'],
  [9999977, 'curve'],
  [999977, 'curve'],
]);

/** `plan` has the planned run of each of `runs`, and `folder` the other reports. */
export async function buildPoints(
  runs: readonly OutputRun[],
  plan: readonly (Run | undefined)[] | undefined,
  folder: readonly TextSource[],
): Promise<Point[]> {
  const timings = runs.map((run, index) => inferTiming(run, plan?.[index], plan !== undefined));
  const accumulators = await readRuns(runs, timings);
  const parts = await readParts(folder, runs, timings);
  const histograms = new HistogramParser();
  await feedLines(findReport('histogram', folder), histograms);
  const buckets = histograms.byRun(createRunLocator(runs.map(({ section }) => section)));

  const repeats = new Map<string, number>();
  return inferParameters(runs).flatMap((inferred, index) => {
    const [run, rows, planned] = [runs[index], accumulators.get(index), plan?.[index]];
    if (!run || !rows) return [];
    if (run.average) rows.add(run.average);
    const figures = rows.toFigures();
    const { loops, parameters } = planned ?? inferred;
    const print = fingerprint(parameters);
    // Vdbench's `-l` goes through the runs again and again.
    const repeat = (repeats.get(`${run.name} ${print}`) ?? 0) + 1;
    repeats.set(`${run.name} ${print}`, repeat);
    const validatedBlocks = run.sections.map(countValidated).find((count) => count !== undefined);
    const reports: RunReports = {
      metrics: figures.metrics,
      measured: rows.measured,
      find: (part, name) =>
        parts.find((report) => report.part === part && report.name === name)?.runs.get(index),
    };
    return {
      name: run.name,
      rd: planned?.definition ?? definitionOf(run.name),
      kind: isFormat(run.name) ? 'format' : 'measure',
      loops,
      repeat,
      complete: !!run.section.average && !run.sections.some(({ wasStopped }) => wasStopped),
      parameters,
      fingerprint: print,
      ...figures,
      ...(isFormat(run.name) ? {} : splitIntoParts(reports, parts, planned)),
      ...(validatedBlocks !== undefined && { validation: { validatedBlocks } }),
      ...buckets.get(index),
      intervals: rows.intervals,
      verdicts: [],
    };
  });
}

/** `isPlanned`: the execution has a plan. Even then, the fill has no `planned` run. */
function inferTiming(run: OutputRun, planned: Run | undefined, isPlanned: boolean): RunTiming {
  const { name, heading, section } = run;
  const interval = planned?.interval ?? run.interval;
  const warmupSeconds = planned?.warmup ?? heading?.warmup ?? 0;
  const byHeading = Math.max(1, Math.round(warmupSeconds / (interval ?? Infinity)));
  const warmup = isFormat(name) ? 0 : section.average ? section.average.first - 1 : byHeading;
  // A log has the start of the run, and its rows are nearer to their time than a flatfile's.
  const log = run.sections.find(
    (other) => other.heading && other.last?.number === section.last?.number,
  );
  const { last, beforeLast } = log ?? section;
  const from = log ? { number: 0, time: log.from } : section.isFileSystem && beforeLast;
  // Only a plan tells whether any workload went on after the passes had ended.
  const passEnd = log && isPlanned ? run.sections.find((one) => one.passEnd)?.passEnd : undefined;
  const lastSeconds =
    from && last && section.average && interval !== undefined
      ? measureInterval(from, last, { interval, passEnd, planned })
      : undefined;
  return {
    interval,
    warmup,
    secondsOf: (number) => (number === last?.number ? lastSeconds : undefined) ?? interval ?? 1,
    // The file of a run that is still going may have grown since the first pass.
    cutAfter: section.average ? undefined : (last?.number ?? 0),
  };
}

/** Each run's rows come from the file that has it best. */
async function readRuns(
  runs: readonly OutputRun[],
  timings: readonly RunTiming[],
): Promise<Map<number, RowAccumulator>> {
  const accumulators = new Map<number, RowAccumulator>();
  for (const [{ source, layout }, own] of groupBy(runs.entries(), ([, run]) => run.file)) {
    const positions = new Map(own.map(([position, { section }]) => [section.index, position]));
    const options = { layout, keepsIntervals: true };
    const reader = new ReportReader(timings, ({ index }) => positions.get(index), options);
    await feedLines(source, reader);
    for (const [position, rows] of reader.runs) accumulators.set(position, rows);
  }
  return accumulators;
}

async function readParts(
  folder: readonly TextSource[],
  runs: readonly OutputRun[],
  timings: readonly RunTiming[],
): Promise<PartRows[]> {
  const reports = findPartReports(folder);
  const hasHosts = reports.filter(({ part }) => part === 'hosts').length > 1;
  const parts: PartRows[] = [];
  for (const { part, name, source } of reports) {
    if (part === 'hosts' && !hasHosts) continue;
    const reader = new ReportReader(timings, createRunLocator(runs.map(({ section }) => section)));
    await feedLines(source, reader);
    parts.push({ part, name, runs: reader.runs });
  }
  return parts;
}

/** Without a plan, the definitions of a run are those whose reports show I/O. */
function splitIntoParts(
  run: RunReports,
  parts: readonly PartRows[],
  planned: Run | undefined,
): Pick<Point, PointPart> {
  const busy = (part: PointPart): Point[PointPart] => {
    const names = parts.filter((report) => report.part === part).map(({ name }) => name);
    return collectPart(run, part, names, []);
  };
  const definitions = planned
    ? splitByDefinition(run, planned.parameters)
    : { workloads: busy('workloads'), storage: busy('storage') };
  return { ...definitions, hosts: busy('hosts') };
}

/**
 * The run's name is among its parameters. So little else is known that runs of different
 * workloads would otherwise pass for repeats of one.
 */
function inferParameters(runs: readonly OutputRun[]): Pick<Run, 'loops' | 'parameters'>[] {
  const inferred = inferLoops(runs);
  const seen = new Map<string, number>();
  return runs.map((run, index) => {
    const loops = isFormat(run.name) ? {} : (run.heading?.loops ?? inferred[index] ?? {});
    const requests = readRequests(run);
    const key = run.section.isFileSystem || run.heading?.isFileSystem ? 'fwdrate' : 'iorate';
    const rate = curveRateOf(run.name) ?? loops[key] ?? run.heading?.rate ?? requests[key];
    const rd = { run: run.name, ...requests, ...loops, [key]: rate, ...inferTimes(run) };
    // A flatfile does not show every loop, so runs that look alike there need not be alike.
    const position = (seen.get(JSON.stringify(rd)) ?? 0) + 1;
    seen.set(JSON.stringify(rd), position);
    const isUnclear = !run.heading && position > 1;
    return { loops, parameters: { rd: isUnclear ? { ...rd, position } : rd, wds: [], sds: [] } };
  });
}

function inferTimes({ name, heading, section, interval }: OutputRun): Parameters['rd'] {
  const known = { interval: interval ?? 1, warmup: heading?.warmup ?? 0 };
  if (isFormat(name)) return known;
  if (heading) return { ...known, elapsed: heading.elapsed };
  if (!section.average || interval === undefined) return known;
  // Without `warmup=`, the first interval is left out of the average, but counts as elapsed.
  const { first, last } = section.average;
  const warmup = first > 2 ? (first - 1) * interval : 0;
  return { interval, warmup, elapsed: last * interval - warmup };
}

function readRequests({ sections, average }: OutputRun): Loops {
  const { cell, isFileSystem } = sections.find((section) => section.cell) ?? {};
  if (!cell) return {};
  // Of a list of sizes it has the first, which must not pass for the only one.
  const measured = average?.figures.bytesPerIo || cell('bytes/io');
  const isList = measured > 0 && Math.abs(measured / cell('xfersize') - 1) > 0.02;
  const columns = Object.entries(REQUESTS)
    // A file system run has the size that it measured under this name.
    .filter(([name]) => !(isFileSystem && name === 'xfersize'))
    .filter(([name, nothing]) => cell(name) >= 0 && cell(name) !== nothing)
    .map(([name]) => [name === 'xfersize' && isList ? 'firstXfersize' : name, cell(name)] as const);
  const rate = cell('reqrate');
  const rates = rate >= 0 ? { [isFileSystem ? 'fwdrate' : 'iorate']: RATES.get(rate) ?? rate } : {};
  return { ...Object.fromEntries(columns), ...rates };
}

/** A flatfile names no loops. They are the columns that differ between the runs of one name. */
function inferLoops(runs: readonly OutputRun[]): Loops[] {
  const loopsByName = new Map<string, string[]>();
  for (const [name, own] of groupBy(runs, (run) => run.name)) {
    const all = own.map(readRequests);
    // The rate of a curve's point follows from what the curve measured.
    const keys = Object.keys(Object.assign({}, ...all)).filter(
      (key) => !(key.endsWith('rate') && curveRateOf(name)),
    );
    const firstChange = (key: string): number => all.findIndex((one) => one[key] !== all[0]?.[key]);
    const changing = keys.filter((key) => firstChange(key) > 0);
    const outermostFirst = changing.toSorted((a, b) => firstChange(b) - firstChange(a));
    loopsByName.set(name, outermostFirst);
  }
  return runs.map((run) => {
    const entries = Object.entries(readRequests(run));
    const keys = loopsByName.get(run.name) ?? [];
    return Object.fromEntries(keys.flatMap((key) => entries.filter(([other]) => other === key)));
  });
}
