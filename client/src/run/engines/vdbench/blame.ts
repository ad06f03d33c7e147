// Puts a failure on the place in the user's profile that caused it.
import type { Span } from '#common/span';
import { shortened } from '#common/words';
import type { Plan } from '#common/plan';
import type { Problem } from '#common/record';
import { findSpan, type JobRun } from '#run/job';
import type { Setup } from '../engine';
import { settingSpan, sizesOf } from '../support';
import { locationsOf, type Location } from './paths';
import { definitionsOf, spanOfPath, suspectIn } from './suspects';

const PAGE = 4096;
const LONGEST = 400;

export interface FailedIo {
  readonly operation: string;
  readonly path: string;
  readonly size: number;
  readonly error: string;
}

export class Blame {
  readonly #setup: Setup;
  readonly #plan: Plan;

  constructor(setup: Setup) {
    this.#setup = setup;
    this.#plan = setup.job.plan;
  }

  /** The script gave up before it started Vdbench. */
  ofFault(code: string, index: number): Problem {
    const location = locationsOf(this.#setup)[index];
    if (code === 'no-utf8') {
      const message =
        'The profile has letters beyond ASCII, and the target lacks the locale C.UTF-8 that Java needs for them.';
      return { code, message };
    }
    if (code === 'old-folder' || !location)
      return { code, message: 'The folder for the reports exists already, so nothing was run.' };
    const message = `No link to ${location.path} can be made in the run's folder.`;
    return { code, message, span: spanOfPath(location, this.#plan) };
  }

  ofEarlyStop(): Problem {
    const message = 'Vdbench was asked through its monitor file to stop early.';
    return { code: 'stopped', message, span: findSpan(this.#plan, 'general', '', 'monitor') };
  }

  ofCorruption(run: JobRun | undefined): Problem {
    const message =
      "Vdbench read data that is not what it wrote. The record's out/errorlog.html lists each block.";
    return { code: 'corruption', message, span: this.spanOfRun(run) };
  }

  ofIoError({ operation, path, size, error }: FailedIo, run: JobRun | undefined): Problem {
    const location = this.#locationIn(path, run);
    const message = this.#withRealPaths(
      `A ${operation} of ${size} bytes failed on ${path}: ${error}.`,
    );
    const { wds = [], fwds = [] } = run?.parameters ?? {};
    const workload = [...wds, ...fwds].find((candidate) => sizesOf(candidate).includes(size));
    if (workload && error.includes('EINVAL') && size % PAGE !== 0) {
      return {
        code: 'unaligned-size',
        message: `${message} Direct I/O needs transfer sizes that are multiples of the device's block size.`,
        span: settingSpan(
          this.#plan,
          run,
          wds.length > 0 ? 'wd' : 'fwd',
          workload.name,
          'xfersize',
        ),
      };
    }
    const code = error.includes('ENOSPC') ? 'no-room' : 'io-error';
    return {
      code,
      message,
      span: location ? spanOfPath(location, this.#plan) : this.spanOfRun(run),
    };
  }

  ofMessage(reason: string, context: readonly string[], run: JobRun | undefined): Problem {
    const location = this.#locationIn(reason, run) ?? this.#locationIn(context.join('\n'), run);
    // The reason is often terse, and a sentence before it names the definition at fault.
    const detail = context.find(
      (text) => text !== reason && /\bf?[sw]d=[^\s']+[:,].*\S/.test(text) && !text.includes("'"),
    );
    const words = [reason, ...(detail === undefined ? [] : [detail])].map((text) =>
      shortened(this.#withRealPaths(text), LONGEST).replace(/\.$/, ''),
    );
    return {
      code: 'engine-failed',
      message: `Vdbench failed: ${words.join('. ')}. The record's engine.log has all that it said.`,
      span: suspectIn({ reason, context, run, location }, this.#setup.job),
    };
  }

  spanOfRun(run: JobRun | undefined): Span | undefined {
    return run && findSpan(this.#plan, 'rd', run.definition);
  }

  /** The longest path, of those that the run uses if it can be told. */
  #locationIn(text: string, run: JobRun | undefined): Location | undefined {
    const used = new Set(run && definitionsOf(run));
    const found = locationsOf(this.#setup)
      .filter(({ spelled }) => text.includes(spelled))
      .toSorted((a, b) => b.spelled.length - a.spelled.length);
    return found.find(({ section, name }) => used.has(`${section} ${name}`)) ?? found[0];
  }

  #withRealPaths(text: string): string {
    const paths = new Map(locationsOf(this.#setup).map(({ spelled, path }) => [spelled, path]));
    return text.replace(/\/[\w./-]*\/(?:lun|anchor)\d+\b/g, (link) => paths.get(link) ?? link);
  }
}
