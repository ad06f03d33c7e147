// The second reading of an execution's files, which gives each run its figures.
import { fingerprint, type Run } from '#common/plan';
import { groupedBy } from '#common/lists';
import type { IntervalMetrics, Metrics, Point } from '#common/record';
import type { TextSource } from '../importer';
import { trackerFor } from './account';
import { bucketsIn, shareOf, talliesIn } from './details';
import { definitionOf, isFormat } from './heading';
import { inferParameters } from './parameters';
import { stripMarkup, findReport, findPartReports, type PointPart } from './reports';
import type { OutputRun } from './runs';
import { intervalMetricsOf, Tally, timingOf, type Timing } from './tally';

interface Measured {
  readonly run: OutputRun;
  readonly planned: Run | undefined;
  readonly timing: Timing;
  readonly tally: Tally;
  readonly intervals: IntervalMetrics[];
  readonly shares: Record<PointPart, Map<string, Metrics>>;
}

/** `plan` has the planned run of each of `runs`, and `folder` the other reports. */
export async function pointsOf(
  runs: readonly OutputRun[],
  plan: readonly (Run | undefined)[] | undefined,
  folder: readonly TextSource[],
): Promise<Point[]> {
  const all = runs.map((run, index): Measured => {
    const planned = plan?.[index];
    const timing = timingOf(run, planned, plan !== undefined);
    const shares = { workloads: new Map(), storage: new Map(), hosts: new Map() };
    return { run, planned, timing, tally: new Tally(timing), intervals: [], shares };
  });
  await addRows(all);
  await addShares(all, folder);
  const histograms = await bucketsIn(findReport('histogram', folder), runs);

  const times = new Map<string, number>();
  return inferParameters(runs).flatMap((described, index) => {
    const measured = all[index];
    if (!measured) return [];
    const { run, planned, tally, intervals } = measured;
    const { loops, parameters } = planned ?? described;
    const print = fingerprint(parameters);
    // Vdbench's `-l` goes through the runs again and again.
    const repeat = (times.get(`${run.name} ${print}`) ?? 0) + 1;
    times.set(`${run.name} ${print}`, repeat);
    return {
      name: run.name,
      rd: planned?.definition ?? definitionOf(run.name),
      kind: isFormat(run.name) ? 'format' : 'measure',
      loops,
      repeat,
      complete: !!run.section.average && !run.sections.some(({ wasStopped }) => wasStopped),
      parameters,
      fingerprint: print,
      ...tally.figures,
      ...(isFormat(run.name) ? {} : sharesOf(measured)),
      histogram: histograms.get(index),
      intervals,
      verdicts: [],
    };
  });
}

async function addRows(all: readonly Measured[]): Promise<void> {
  for (const [{ source, kind }, own] of groupedBy(all, ({ run }) => run.file)) {
    const byIndex = new Map(own.map((measured) => [measured.run.section.index, measured]));
    const parser = trackerFor(kind);
    for await (const line of source.lines()) {
      const { section, row } = parser.take(stripMarkup(line)) ?? {};
      const measured = section && byIndex.get(section.index);
      if (row?.type !== 'interval' || !measured) continue;
      const { run, timing, tally, intervals } = measured;
      // The file of a run that is still going has grown since its first reading.
      if (intervals.length === run.section.intervals) continue;
      tally.take(row);
      intervals.push(intervalMetricsOf(row.number, row.figures, timing));
    }
  }
  for (const { run, tally } of all) if (run.average) tally.take(run.average);
}

async function addShares(all: readonly Measured[], folder: readonly TextSource[]): Promise<void> {
  const reports = findPartReports(folder);
  const hasHosts = reports.filter(({ part: share }) => share === 'hosts').length > 1;
  const runs = all.map(({ run }) => run);
  const timings = all.map(({ timing }) => timing);
  for (const { part: share, name, source } of reports) {
    if (share === 'hosts' && !hasHosts) continue;
    const tallies = await talliesIn(source, runs, timings);
    all.forEach(({ tally, shares }, index) => {
      const metrics = shareOf(tallies.get(index), tally);
      if (metrics) shares[share].set(name, metrics);
    });
  }
}

function sharesOf({ planned, tally, shares }: Measured): Pick<Point, PointPart> {
  const { wds, sds, fwds = wds, fsds = sds } = planned?.parameters ?? {};
  const figuresOf = (share: PointPart, used?: readonly { name: string }[]): Point[PointPart] => {
    const names = used?.map(({ name }) => name);
    const [only] = names?.length === 1 && 'iops' in tally.figures.metrics ? names : [];
    // One that is alone in its run has the run's figures, and often no report.
    const known =
      only === undefined ? [...shares[share]] : [[only, tally.figures.metrics] as const];
    const entries = known
      // A report lists every run, with zeros where its definition took no part.
      .filter(([name, { iops }]) => names?.includes(name) ?? iops !== 0)
      .map(([name, metrics]) => [name, share === 'hosts' ? metrics : withoutCpu(metrics)] as const);
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  };
  return {
    workloads: figuresOf('workloads', fwds),
    storage: figuresOf('storage', fsds),
    hosts: figuresOf('hosts'),
  };
}

/** The load of the CPU is the machine's, and no definition's. */
function withoutCpu({ cpuPct: _machine, ...metrics }: Metrics): Metrics {
  return metrics;
}
