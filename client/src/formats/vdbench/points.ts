// The second pass over the files of an imported execution, which gives each run its figures.
import { groupBy } from '#common/lists';
import { fingerprint, type Run } from '#common/plan';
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
import { findPartReports, findReport, readLines, type PartReport } from './files';
import { definitionOf, isFormat } from './heading';
import { HistogramParser } from './histogram';
import { inferParameters } from './parameters';
import { createRunLocator, type OutputRun } from './runs';
import { countValidated, measureInterval } from './sections';

interface PartRows extends Pick<PartReport, 'part' | 'name'> {
  readonly runs: ReadonlyMap<number, RowAccumulator>;
}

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
  await readLines(findReport('histogram', folder), histograms);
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
      histogram: buckets.get(index),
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
    await readLines(source, reader);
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
    await readLines(source, reader);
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
