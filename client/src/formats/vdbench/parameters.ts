// Infers the parameters of runs from their output, where there is no plan.
import { groupBy } from '#common/lists';
import type { Loops, Parameters, Run } from '#common/plan';
import { curveRateOf, isFormat } from './heading';
import type { OutputRun } from './runs';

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

/**
 * The run's name is among its parameters. So little else is known that runs of different
 * workloads would otherwise pass for repeats of one.
 */
export function inferParameters(runs: readonly OutputRun[]): Pick<Run, 'loops' | 'parameters'>[] {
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
