import type { RunRecord } from '#common/record';
import { specPoints } from '#common/record/benchmark';
import { listed } from '#common/words';
import { loadText, overallResponseMs, validPoints, type LoadPoint } from '#formats/spec/loads';
import { describeDifference } from './figure';
import type { BenchmarkFigure, BenchmarkMatch, Sides } from './figure';

type LoadPoints = readonly LoadPoint[];

export function matchSpec(records: Sides<readonly RunRecord[]>): BenchmarkMatch {
  const all = [...records.a, ...records.b];
  const workloads = all.flatMap(specPoints).map(({ name }) => name);
  refuseUnlike('workloads', workloads);
  const releases = all.map(({ engineVersion }) => engineVersion);
  const knownReleases = releases.filter((release) => release !== 'unknown');
  refuseUnlike('releases', knownReleases);

  const runs = { a: records.a.map(specPoints), b: records.b.map(specPoints) };
  const valid = { a: runs.a.flatMap(validPoints), b: runs.b.flatMap(validPoints) };
  if (valid.a.length === 0 || valid.b.length === 0) {
    throw new Error('One side has no valid load point, so there is nothing to compare.');
  }
  const unit = valid.b[0]?.benchmark.unit ?? '';
  const figure = (
    title: Pick<BenchmarkFigure, 'name' | 'unit' | 'better'>,
    pick: (run: LoadPoints) => number | undefined,
  ): BenchmarkFigure => ({
    ...title,
    a: runs.a.flatMap((run) => pick(run) ?? []),
    b: runs.b.flatMap((run) => pick(run) ?? []),
  });
  const loads = new Set(valid.b.map(({ benchmark }) => benchmark.load));
  const figures = [
    figure({ name: 'Peak load', unit, better: 'higher' }, (run) => findPeak(run)?.benchmark.load),
    figure(
      { name: 'File operations at the peak', unit: 'ops/s', better: 'higher' },
      (run) => findPeak(run)?.metrics.iops,
    ),
    figure({ name: 'Overall response time', unit: 'ms', better: 'lower' }, overallResponseMs),
    ...[...loads].map((load) =>
      figure(
        { name: `Latency at ${loadText({ load, unit })}`, unit: 'ms', better: 'lower' },
        (run) =>
          validPoints(run).find(({ benchmark }) => benchmark.load === load)?.metrics.latencyMs,
      ),
    ),
  ];
  const ranges = describeDifference('valid loads', runs, loadRangeText);
  const isOpen = [...runs.a, ...runs.b].some((run) => run.length > 0 && endsValid(run));
  return {
    figures: figures.filter(({ a, b }) => a.length > 0 && b.length > 0),
    differences: [
      ...ranges,
      ...describeDifference('clients at the peak', runs, (run) => findPeak(run)?.benchmark.clients),
    ],
    notes: [
      'Invalid load points are left out.',
      ranges.length > 0 &&
        'The overall response times cover different loads, so compare the latencies at equal load instead.',
      isOpen && 'Where the highest load that was tried is valid, the true peak may be higher.',
      releases.includes('unknown') &&
        'A summary of this workload does not name its release. Results of 2014 and of 2020 are not comparable.',
    ].filter((note) => note !== false),
  };
}

function refuseUnlike(what: string, names: readonly string[]): void {
  const distinct = [...new Set(names)];
  if (distinct.length < 2) return;
  const reason = 'each has its own mix of operations';
  throw new Error(`The SPEC ${what} ${listed(distinct)} cannot be compared: ${reason}.`);
}

function findPeak(run: LoadPoints): LoadPoint | undefined {
  return validPoints(run).at(-1);
}

function endsValid(run: LoadPoints): boolean {
  return run.every(({ benchmark }) => benchmark.load <= (findPeak(run)?.benchmark.load ?? -1));
}

function loadRangeText(run: LoadPoints): string {
  const loads = validPoints(run).map(({ benchmark }) => benchmark.load);
  return [...new Set([loads[0] ?? 'none', loads.at(-1) ?? 'none'])].join(' to ');
}
