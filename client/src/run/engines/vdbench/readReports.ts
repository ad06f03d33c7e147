// What only the reports tell: more exact figures, those of each definition, and the histograms.
import type { Point } from '#common/record';
import {
  collectPart,
  ReportReader,
  splitByDefinition,
  type RunReports,
  type RunTiming,
} from '#formats/vdbench/figures';
import { stripMarkup } from '#formats/vdbench/files';
import { HistogramParser } from '#formats/vdbench/histogram';
import type { RunLocator } from '#formats/vdbench/sections';
import { Placement } from '#languages/vdbench/placement';
import { warmupIntervals } from '#run/collector';
import type { JobRun } from '#run/job';
import type { ReportedOutput, RunOutput, Setup } from '../engine';
import { spreadOverHosts } from '../fio/hosts/spread';
import { findPositions } from '../support';
import { chooseAliases, createRunSequence, listPrintedRuns, splitIntoBatches } from './batches';

export function readReports(output: RunOutput, { job }: Setup): ReportedOutput {
  const { points, problems, outputs } = output;
  const positions = findPositions(points, job);
  const printed = listPrintedRuns(job);
  const timings = points.map(({ intervals, complete }, index): RunTiming => {
    const position = positions[index] ?? -1;
    const interval = printed[position]?.interval ?? 1;
    return {
      interval,
      warmup: warmupIntervals(job.runs[position]),
      secondsOf: (number) => intervals[number - 1]?.elapsedSec ?? interval,
      cutAfter: complete ? undefined : intervals.length,
    };
  });
  const pointAt = new Map(positions.map((position, index) => [position, index]));
  const createLocator = (): RunLocator => {
    const findRun = createRunSequence(job);
    return ({ name }) => {
      const started = findRun(name);
      return started && pointAt.get(started.run);
    };
  };
  const read = <T extends { take(line: string): void }>(name: string, reader: T): T => {
    const lines = outputs.get(`${name}.html`)?.split(/\r?\n/) ?? [];
    for (const line of lines) reader.take(stripMarkup(line));
    return reader;
  };

  const options = { layout: 'flatfile', keepsIntervals: true } as const;
  const flatfile = read('flatfile', new ReportReader(timings, createLocator(), options));
  const histograms = read('histogram', new HistogramParser()).byRun(createLocator());
  const readers = new Map<string, ReportReader>();
  const placement = new Placement(job);
  const aliases = chooseAliases(job);
  const lastRdFrom = job.runs.length - 1 - (splitIntoBatches(job).at(-1)?.curve.length ?? 0);

  const withReports = points.map((logged, index): Point => {
    const flat = flatfile.runs.get(index);
    const hasAllRows =
      flat?.intervals.length === logged.intervals.length && (flat.reported || !logged.reported);
    const exact = hasAllRows && { ...flat.toFigures(), intervals: flat.intervals };
    const point = { ...logged, ...exact, ...histograms.get(index) };
    const position = positions[index] ?? -1;
    const run = job.runs[position];
    if (run?.kind !== 'measure') return point;
    const reports: RunReports = {
      metrics: point.metrics,
      measured: point.intervals.filter(({ warmup }) => !warmup).length,
      find(part, name) {
        const file = (part === 'workloads' && position >= lastRdFrom && aliases.get(name)) || name;
        const reader = readers.get(file) ?? read(file, new ReportReader(timings, createLocator()));
        readers.set(file, reader);
        return reader.runs.get(index);
      },
    };
    const hds = run.parameters.hds?.map(({ name }) => name) ?? [];
    // A host that got no work has a report of zeros, and is not one that lags.
    const hosts =
      hds.length > 1 ? collectPart(reports, 'hosts', hds, listBusyHds(run, placement)) : undefined;
    return { ...point, ...splitByDefinition(reports, run.parameters), hosts };
  });
  return { points: withReports, problems };
}

function listBusyHds(run: JobRun, placement: Placement): string[] {
  if (run.parameters.fwds) return placement.listHostPaths([run]).map(({ hd }) => hd);
  return [...spreadOverHosts(run, placement).keys()];
}
