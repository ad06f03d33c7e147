// Turns the lines of the engine's log into events.
import { sumBy } from '#common/lists';
import { addCounts, metricsOf, type Interval } from '#common/record/counts';
import { addByLabel } from '#engine/runtime/counters';
import type { LogLine, StreamInterval } from '#engine/runtime/protocol';
import { warmupIntervals } from '#run/collector';
import type { JobRun } from '#run/job';
import type { RunEvent, Setup } from '../engine';
import { settingSpan } from '../support';

export function createReader({ job }: Setup): (text: string) => RunEvent[] {
  let run: JobRun | undefined;
  /** The intervals of a raw point, for as long as they hardly go beyond its warm-up. */
  let early: Interval[] = [];

  return (text) => {
    const line = parseLine(text);
    switch (line?.type) {
      case 'start':
        run = line.run === undefined ? undefined : job.runs[line.run];
        early = [];
        return [{ ...line, ioInterface: 'threads' }];
      case 'interval': {
        if (!('streams' in line)) return [line];
        const interval = addUpStreams(line);
        if (isEarly(interval, run)) early.push(interval);
        else early = [];
        return [{ type: 'interval', ...interval }];
      }
      case 'done':
        run = undefined;
        return [early.length > 0 ? endedEarly(early) : line];
      case 'fault': {
        const { code, message, section, name, key } = line;
        const span = settingSpan(job.plan, run, section, name, key);
        return [{ type: 'problem', code, message, span }];
      }
      case undefined:
        return [];
    }
  };
}

function parseLine(text: string): LogLine | undefined {
  try {
    return text.startsWith('{"type"') ? JSON.parse(text) : undefined;
  } catch {
    // The last line of a run that died may be cut off.
    return undefined;
  }
}

/** A small part of the first measured interval is too little to be the whole result. */
function isEarly({ number, seconds }: Interval, run: JobRun | undefined): boolean {
  const warmup = warmupIntervals(run);
  if (!run || warmup === 0) return false;
  return number <= warmup || (number === warmup + 1 && seconds < run.interval / 4);
}

/** One pass over a small file is over within the warm-up, and then the whole pass is the result. */
function endedEarly(intervals: readonly Interval[]): RunEvent {
  const seconds = sumBy(intervals, (interval) => interval.seconds);
  const reported = metricsOf(addCounts(intervals.map(({ total }) => total)), seconds);
  return { type: 'done', reported, lacksIntervals: true };
}

function addUpStreams({ number, seconds, streams, cpuPct }: StreamInterval): Interval {
  const [workloads, storage] = [addByLabel(streams, 'wd'), addByLabel(streams, 'sd')];
  return { number, seconds, cpuPct, total: addCounts(streams), workloads, storage };
}
