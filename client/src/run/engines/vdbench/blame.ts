// Puts a failure on the place in the user's profile that caused it.
import type { Span } from '../../../../../server/src/common/span';
import type { Named, Plan } from '../../../../../server/src/plan';
import type { Problem } from '../../../results/record';
import { spanOf, type JobRun } from '../../job';
import type { Setup } from '../engine';
import { settingSpan, sizesOf } from '../support';
import { batchesOf } from './batches';
import { locationsOf, type Location } from './paths';

const PAGE = 4096;

/** Words in a message that point at a parameter, besides its own name. */
const HINTS: Readonly<Record<string, RegExp>> = {
  openflags: /o_direct|directio|open ?flag/i,
  size: /too small|lun size|file size/i,
};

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
    const reason =
      code === 'replaced'
        ? 'has been replaced since it was checked, so it is not touched'
        : 'cannot be created';
    return { code, message: `${location.path} ${reason}.`, span: this.#spanOfPath(location) };
  }

  ofEarlyStop(): Problem {
    const message = 'Vdbench was asked through its monitor file to stop early.';
    return { code: 'stopped', message, span: spanOf(this.#plan, 'general', '', 'monitor') };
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
    return { code, message, span: location ? this.#spanOfPath(location) : this.spanOfRun(run) };
  }

  ofMessage(text: string, run: JobRun | undefined): Problem {
    const message = `Vdbench failed: ${this.#withRealPaths(text)}`;
    return { code: 'engine-failed', message, span: this.#spanOfMessage(text, run) };
  }

  spanOfRun(run: JobRun | undefined): Span | undefined {
    return run && spanOf(this.#plan, 'rd', run.definition);
  }

  /** A parameter that the message names, on a definition that it names; else less of either. */
  #spanOfMessage(text: string, run: JobRun | undefined): Span | undefined {
    const { definitions, places } = this.#plan;
    const [, unknown] = /Unknown keyword: (\w+)/.exec(text) ?? [];
    const misspelled = definitions
      .flatMap(({ items }) => items)
      .find((item) => item.text.toLowerCase().startsWith(`${unknown?.toLowerCase()}=`));
    if (unknown !== undefined && misspelled) return misspelled.span;

    const location = this.#locationIn(text, run);
    const rd = batchesOf(this.#setup.job).find(({ name }) => names(text, 'rd', name))?.main ?? run;
    const named = places.filter(
      ({ section, name }) =>
        (section !== 'rd' && names(text, section, name)) ||
        (section === location?.section && name === location.name),
    );
    const used = new Set((rd ? [rd] : this.#setup.job.runs).flatMap(definitionsOf));
    const others = places.filter(
      ({ section, name }) => section === 'general' || used.has(`${section} ${name}`),
    );
    const mentioned = [...named, ...others].flatMap(({ settings }) =>
      Object.entries(settings).filter(([key]) => mentions(text, key)),
    );
    const [, span] = mentioned[0] ?? [];
    return span ?? (location && this.#spanOfPath(location)) ?? named[0]?.span ?? this.spanOfRun(rd);
  }

  /** The longest path, of those that the run uses if it can be told. */
  #locationIn(text: string, run: JobRun | undefined): Location | undefined {
    const used = new Set(run && definitionsOf(run));
    const found = locationsOf(this.#setup)
      .filter(({ spelled }) => text.includes(spelled))
      .toSorted((a, b) => b.spelled.length - a.spelled.length);
    return found.find(({ section, name }) => used.has(`${section} ${name}`)) ?? found[0];
  }

  #spanOfPath({ section, name }: Location): Span | undefined {
    return spanOf(this.#plan, section, name, section === 'sd' ? 'lun' : 'anchor');
  }

  #withRealPaths(text: string): string {
    const paths = new Map(locationsOf(this.#setup).map(({ spelled, path }) => [spelled, path]));
    return text.replace(/\/[\w./-]*\/(?:lun|anchor)\d+\b/g, (link) => paths.get(link) ?? link);
  }
}

/** As `section name`. */
function definitionsOf({ definition, parameters }: JobRun): string[] {
  const { wds, sds, fwds = [], fsds = [] } = parameters;
  const sections: [string, readonly Named[]][] = Object.entries({
    wd: wds,
    sd: sds,
    fwd: fwds,
    fsd: fsds,
  });
  const used = sections.flatMap(([section, all]) => all.map(({ name }) => `${section} ${name}`));
  return [`rd ${definition}`, ...used];
}

function names(text: string, section: string, name: string): boolean {
  return text
    .split(/[\s,;:'"]+/)
    .some((word) => word.replace(/\.$/, '').toLowerCase() === `${section}=${name}`.toLowerCase());
}

/** The names of paths and of other definitions are in nearly every message, and blame nothing. */
function mentions(text: string, key: string): boolean {
  if (/^(lun|anchor|host|f?[sw]d)$/.test(key)) return false;
  const name = key === 'format' ? key : key.replace(/^for/, '');
  const isCommonWord = /^(size|files|format|threads)$/.test(name);
  return (
    new RegExp(`\\b${name}${isCommonWord ? '=' : '\\b'}`, 'i').test(text) ||
    !!HINTS[key]?.test(text)
  );
}
