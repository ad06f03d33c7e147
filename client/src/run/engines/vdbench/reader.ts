// Turns Vdbench's standard output and standard error, as they come mixed in the log, into events.
import { RowAccumulator } from '#formats/vdbench/figures';
import {
  countValidated,
  measureInterval,
  SectionParser,
  type RunSection,
} from '#formats/vdbench/sections';
import { warmupIntervals } from '#run/collector';
import type { JobRun } from '#run/job';
import type { RunEvent, Setup } from '../engine';
import { createRunSequence } from './batches';
import { FailureDetector } from './failures';
import { skipsRounds } from './hooks';

/** Vdbench's answers to the monitor file. The same request by its shutdown file names that file. */
const SKIPPED = /User requested early (shutdown of this run|Vdbench termination)\./;

export function createReader(setup: Setup): (line: string) => readonly RunEvent[] {
  const findRun = createRunSequence(setup.job);
  const parser = new SectionParser();
  const failures = new FailureDetector(setup);
  /** The latest run that Vdbench has started, and whether the job has it. */
  let current: { section: RunSection; isPlanned: boolean } | undefined;
  /** Present until the average of a planned run. The rows of any other run are ignored. */
  let rows: RowAccumulator | undefined;

  const maySkip = skipsRounds(setup.job);

  const start = (section: RunSection): RunEvent[] => {
    const started = findRun(section.name);
    const planned = started?.run === undefined ? undefined : setup.job.runs[started.run];
    current = { section, isPlanned: started !== undefined };
    rows = started && createAccumulator(section, started.interval, planned);
    failures.startRun(planned);
    return started ? [{ type: 'start', run: started.run, ioInterface: 'threads' }] : [];
  };

  const takeMessage = (line: string): RunEvent[] => {
    if (maySkip && SKIPPED.test(line)) {
      rows = undefined;
      if (current) current.isPlanned = false;
      return [{ type: 'skipped' }];
    }
    const { kind, problem } = failures.take(line);
    if (problem) return [{ type: 'problem', ...problem }];
    const isValidation = kind === 'validated' || kind === 'corruption' || kind === 'ioError';
    if (!isValidation || !current?.isPlanned) return [];
    const [validatedBlocks, { corruption }] = [countValidated(current.section), failures];
    if (validatedBlocks === undefined && !corruption) return [];
    return [{ type: 'validation', validation: { validatedBlocks, corruption } }];
  };

  return (line) => {
    const row = parser.take(line);
    const section = parser.sections.at(-1);
    if (section?.heading && section !== current?.section) return start(section);
    if (!row) return takeMessage(line);
    if (!rows) return [];
    const interval = rows.add(row);
    if (interval) return [{ type: 'interval', ...interval }];
    const { reported, lacksIntervals } = rows;
    rows = undefined;
    // Vdbench prints an average also after failed I/Os, which it counts, and after an early stop.
    return failures.isRunInvalid ? [] : [{ type: 'done', reported, lacksIntervals }];
  };
}

function createAccumulator(
  section: RunSection,
  interval: number,
  planned: JobRun | undefined,
): RowAccumulator {
  const secondsOf = (number: number): number => {
    const { from, last, passEnd } = section;
    if (last?.number !== number) return interval;
    return measureInterval({ number: 0, time: from }, last, { interval, passEnd, planned });
  };
  return new RowAccumulator({ interval, warmup: warmupIntervals(planned), secondsOf });
}
