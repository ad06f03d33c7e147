// What only the reports tell: finer figures, those of each definition, and the histograms.
import type { Named } from '#common/plan';
import type { Metrics, Point } from '#common/record';
import { PointCollector } from '#run/collector';
import { Placement } from '#languages/vdbench/placement';
import type { Job, JobRun } from '#run/job';
import type { RunOutput, Setup } from '../engine';
import { spreadOverHosts } from '../fio/hosts/spread';
import { aliasesOf } from './aliases';
import { batchesOf } from './batches';
import { eventOf } from './events';
import { sectionsInFlatfile } from '#formats/vdbench/flatfile';
import { histogramsIn } from '#formats/vdbench/histogram';
import type { ReportRow, Section } from '#formats/vdbench/rows';
import { sequenceOf, type Started } from './sequence';
import { sectionsIn } from '#formats/vdbench/table';

type ByName = Record<string, Metrics> | undefined;
type Found<T> = T & { readonly started: Started };

export function amend(
  { points, problems, outputs }: RunOutput,
  setup: Setup,
): Pick<RunOutput, 'points' | 'problems'> {
  const { job } = setup;
  const flat = byRun(sectionsInFlatfile(outputs.get('flatfile.html') ?? ''), job);
  const histograms = byRun(histogramsIn(outputs.get('histogram.html') ?? ''), job);
  const reports = new Map<string, Map<number | undefined, Found<Section>>>();
  const reportOf = (name: string): ReadonlyMap<number | undefined, Found<Section>> => {
    const report = reports.get(name) ?? byRun(sectionsIn(outputs.get(`${name}.html`) ?? ''), job);
    reports.set(name, report);
    return report;
  };

  const placement = new Placement(job);
  const aliases = aliasesOf(job);
  const lastRdFrom = job.runs.length - 1 - (batchesOf(job).at(-1)?.curve.length ?? 0);
  const positions = positionsOf(points, job);
  const amended = points.map((heard, index): Point => {
    const run = positions[index];
    const finer = replayed(flat.get(run), heard, setup);
    const point = finer?.intervals.length === heard.intervals.length ? finer : heard;
    const buckets = histograms.get(run)?.buckets ?? [];
    const renamed = run !== undefined && run >= lastRdFrom ? aliases : undefined;
    const figuresOf = (all: readonly Named[], { keepsCpu = false } = {}): ByName => {
      const entries = all.map(({ name }) => {
        // One that is alone in its run has the run's figures, and often no report.
        const report = renamed?.get(name) ?? name;
        const own = all.length === 1 ? point : replayed(reportOf(report).get(run), heard, setup);
        const isComparable = heard.complete || own?.intervals.length === heard.intervals.length;
        const whole = (isComparable && own?.metrics) || {};
        const { cpuPct: _machine, ...metrics } = whole;
        return [name, keepsCpu ? whole : metrics] as const;
      });
      const known = entries.filter(([, metrics]) => 'iops' in metrics);
      return known.length > 0 && heard.kind === 'measure' ? Object.fromEntries(known) : undefined;
    };
    const { wds, sds, fwds = wds, fsds = sds, hds = [] } = heard.parameters;
    const ofHosts = hds.length > 1 ? figuresOf(hds, { keepsCpu: true }) : undefined;
    return {
      ...point,
      workloads: figuresOf(fwds),
      storage: figuresOf(fsds),
      hosts: ofHosts && working(ofHosts, job.runs[run ?? -1], placement),
      histogram: buckets.length > 0 ? buckets : undefined,
    };
  });
  return { points: amended, problems };
}

/** A host that got no work has a report of zeros, and is not one that lags. */
function working(hosts: ByName, run: JobRun | undefined, placement: Placement): ByName {
  const busy = new Set(run && workingHds(run, placement));
  const entries = Object.entries(hosts ?? {}).filter(([name, { iops }]) => iops || busy.has(name));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function workingHds(run: JobRun, placement: Placement): string[] {
  if (run.parameters.fwds) return placement.spotsOf([run]).map(({ hd }) => hd);
  return [...spreadOverHosts(run, placement).keys()];
}

function byRun<T extends { readonly name: string }>(
  sections: readonly T[],
  job: Job,
): Map<number | undefined, Found<T>> {
  const sequence = sequenceOf(job);
  const found = new Map<number | undefined, Found<T>>();
  for (const section of sections) {
    const started = sequence(section.name);
    if (started) found.set(started.run, { ...section, started });
  }
  return found;
}

/** Each point's position in the job. The fill has none. */
function positionsOf(points: readonly Point[], { runs }: Job): (number | undefined)[] {
  let next = 0;
  return points.map(({ rd, name, repeat, fingerprint }) => {
    if (rd === undefined) return undefined;
    const isIt = (run: JobRun): boolean =>
      run.rd === name && run.repeat === repeat && run.fingerprint === fingerprint;
    for (let run = runs[next]; run && !isIt(run); run = runs[next]) next++;
    return next++;
  });
}

/** The point as a report has it, computed as from the log. Nothing, if the report is cut short. */
function replayed(
  section: Found<Section> | undefined,
  heard: Point,
  setup: Setup,
): Point | undefined {
  if (!section) return undefined;
  const { run, interval } = section.started;
  const rows: readonly ReportRow[] = section.rows.filter(
    ({ type }) => heard.complete || type === 'interval',
  );
  const collector = new PointCollector(setup);
  collector.take({ type: 'start', run });
  rows.forEach((row, index) => {
    const actual = heard.intervals[index]?.elapsedSec ?? interval;
    collector.take(eventOf(row, rows, { nominal: interval, actual }));
  });
  const [point] = collector.points;
  return point?.complete === heard.complete ? point : undefined;
}
