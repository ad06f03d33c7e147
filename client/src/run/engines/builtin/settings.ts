// The settings that raw and file system runs have in common: which are supported, and their translation.
import { relativeRate } from '#common/plan/rates';
import type { Distribution, TotalRate, RunSettings } from '#engine/runtime/protocol';
import { warmupIntervals } from '#run/collector';
import type { JobRun } from '#run/job';
import type { Plain } from '#common/plan';
import { isPositive, type Capabilities } from '../support';

export const TITLE = 'The built-in engine';
export const LARGEST_TRANSFER = 64 * 1024 * 1024;

const HIGHEST_COMPRATIO = 25;
const DISTRIBUTIONS = ['exponential', 'uniform', 'deterministic'] as const;

export const RD_CAPABILITIES: Capabilities['rd'] = {
  elapsed: isPositive,
  interval: isPositive,
  warmup: isAtLeast(0),
  stopcurve: isAtLeast(0),
  maxdata: isPositive,
  maxdataread: isPositive,
  maxdatawritten: isPositive,
  compratio: (ratio) => Number(ratio) >= 1 && Number(ratio) <= HIGHEST_COMPRATIO,
};

export function isAtLeast(least: number): (value: Plain) => boolean {
  return (value) => typeof value === 'number' && value >= least && Number.isFinite(value);
}

/** `toBytes` converts the amount of each `maxdata` setting. */
export function translateSettings(
  run: JobRun,
  toBytes: (amount: number | undefined) => number | undefined,
): Omit<RunSettings, 'written'> {
  const { rd } = run.parameters;
  return {
    repeat: run.repeat,
    isFormat: run.kind === 'format',
    skipFile: run.skipFile,
    intervals: rd.elapsed && Math.round((rd.elapsed + rd.warmup) / rd.interval),
    warmupIntervals: warmupIntervals(run),
    intervalSeconds: rd.interval,
    pauseSeconds: run.pause,
    rate: translateRate(run),
    distribution: translateDistribution(rd.distribution),
    stopAboveMs: relativeRate(run)?.of === 'curve' ? rd.stopcurve : undefined,
    maxData: {
      total: toBytes(rd.maxdata),
      read: toBytes(rd.maxdataread),
      written: toBytes(rd.maxdatawritten),
    },
  };
}

function translateRate(run: JobRun): TotalRate {
  const rate = run.parameters.rd.iorate ?? run.parameters.rd.fwdrate;
  if (typeof rate === 'number') return { type: 'fixed', bySecond: [rate] };
  if (typeof rate === 'object') {
    const bySecond = rate.flatMap((each, index) =>
      index % 2 === 0 ? Array.from({ length: Number(rate[index + 1]) }, () => Number(each)) : [],
    );
    return { type: 'fixed', bySecond };
  }
  const relative = relativeRate(run);
  return relative ? { type: 'relative', ...relative } : { type: 'max' };
}

/** `variable` only says how to read `iorate`. Of the others, the last counts. */
function translateDistribution(words: readonly string[] = []): Distribution {
  if (words.includes('spike')) return 'spike';
  const named = words.flatMap((word) => DISTRIBUTIONS.filter((known) => known === word));
  return named.at(-1) ?? 'exponential';
}
