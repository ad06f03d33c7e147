import { groupedBy } from '#common/lists';
import { warmupIntervals } from '#run/collector';
import { findSpan, type JobRun } from '#run/job';
import type { RunEvent, Setup } from '../engine';
import { addCounts, metricsOf, type Counts, type Interval } from '#common/record/counts';
import type { LogLine, StreamCounts } from '#engine/block/work';

export function readerOf({ job }: Setup): (text: string) => RunEvent[] {
  let run: JobRun | undefined;
  /** The point's intervals, for as long as they hardly go beyond its warm-up. */
  let early: Interval[] = [];

  return (text) => {
    const line = parsed(text);
    if (line?.type === 'fault') {
      const { code, message, section, name, key } = line;
      return [{ type: 'problem', code, message, span: findSpan(job.plan, section, name, key) }];
    }
    if (line?.type === 'interval') {
      const { number, seconds, streams, cpuPct } = line;
      const parts = { workloads: sumsBy(streams, 'wd'), storage: sumsBy(streams, 'sd') };
      const interval = { number, seconds, cpuPct, total: addCounts(streams), ...parts };
      if (isEarly(interval, run)) early.push(interval);
      else early = [];
      return [{ type: 'interval', ...interval }];
    }
    if (line?.type === 'start') {
      run = line.run === undefined ? undefined : job.runs[line.run];
      early = [];
    }
    if (line?.type === 'done' && early.length > 0) return [endedEarly(early)];
    return line ? [line] : [];
  };
}

function parsed(text: string): LogLine | undefined {
  try {
    return text.startsWith('{"type"') ? JSON.parse(text) : undefined;
  } catch {
    // The last line of a run that died may be cut off.
    return undefined;
  }
}

/** A sliver of an interval says too little to be the whole result. */
function isEarly({ number, seconds }: Interval, run: JobRun | undefined): boolean {
  const warmup = warmupIntervals(run);
  if (!run || warmup === 0) return false;
  return number <= warmup || (number === warmup + 1 && seconds < run.interval / 4);
}

/** One pass over a small file is over within the warm-up, and then the whole pass is the result. */
function endedEarly(intervals: readonly Interval[]): RunEvent {
  const seconds = intervals.reduce((sum, interval) => sum + interval.seconds, 0);
  const reported = metricsOf(addCounts(intervals.map(({ total }) => total)), seconds);
  return { type: 'done', reported, lacksIntervals: true };
}

function sumsBy(streams: readonly StreamCounts[], key: 'wd' | 'sd'): Record<string, Counts> {
  // A fill has no workload, and the job of an I/O test no sd.
  const named = streams.filter((stream) => stream[key]);
  const groups = [...groupedBy(named, (stream) => stream[key])];
  return Object.fromEntries(groups.map(([name, own]) => [name, addCounts(own)]));
}
