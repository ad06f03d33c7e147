import { groupedBy } from '../../../../../server/src/common/lists';
import { addCounts, metricsOf, type Counts } from '../../../results/counts';
import { warmupIntervals } from '../../collector';
import { spanOf } from '../../job';
import type { Interval, RunEvent, Setup } from '../engine';
import type { LogLine, StreamCounts } from './work';

export function readerOf({ job }: Setup): (text: string) => RunEvent[] {
  let warmup = 0;
  /** The point's intervals, for as long as they are all within its warm-up. */
  let early: Interval[] = [];

  return (text) => {
    const line = parsed(text);
    if (line?.type === 'fault') {
      const { code, message, section, name, key } = line;
      return [{ type: 'problem', code, message, span: spanOf(job.plan, section, name, key) }];
    }
    if (line?.type === 'interval') {
      const { number, seconds, streams, cpuPct } = line;
      const parts = { workloads: sumsBy(streams, 'wd'), storage: sumsBy(streams, 'sd') };
      const interval = { number, seconds, cpuPct, total: addCounts(streams), ...parts };
      if (number <= warmup) early.push(interval);
      else early = [];
      return [{ type: 'interval', ...interval }];
    }
    if (line?.type === 'start') {
      warmup = warmupIntervals(line.run === undefined ? undefined : job.runs[line.run]);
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
