// Turns the messages of a live Vdbench into the problem that ended the run, at its place in the
// user's profile. The messages have no line numbers, but name parameters, definitions and paths.
import type { Place, Plan } from '#common/plan';
import type { Corruption, Problem } from '#common/record';
import type { Span } from '#common/span';
import { MessageLog, toSentence, type VdbenchMessage } from '#formats/vdbench/messages';
import { hostLostProblem, parseHostProblem } from '#run/hosts/links';
import { findSpan, type JobRun } from '#run/job';
import type { Setup } from '../engine';
import { settingSpan, listTransferSizes, PAGE } from '../support';
import { splitIntoBatches } from './batches';
import { hasOtherHosts } from './hosts';
import { listStoragePaths, type StoragePath } from './paths';

/** What the run's own script prints. */
const SCRIPT_LINE = /^benchlens: (fault|exit) (\S+) ?(\d*)/;
/** What Vdbench says while all is well. */
const ROUTINE =
  /^(input argument|Created output|Starting slave|All slaves|Vdbench dist|Copyright|For doc|Anchor size|Adjusted|at )|exec sh \$GUARD_HOOK/;
const SILENT_WORKER = /unexpected \w+ from slave/;
/** A worker is called by its hd's label and a number. */
const FAILING_WORKER =
  /Slave (\S+)-\d+ (?:aborting|terminated un|prematurely)|from slave: (\S+)-\d+|(\S+)-\d+: .*\berrno: /;

/** Vdbench's status for every failure. Any other from 128 up comes from a signal. */
const FAILED = 157;
const MOST_CONTEXT = 30;

const WRONG_JAVA: Problem = {
  code: 'wrong-java',
  message: `This Vdbench does not run on the target's Java. Install Java 8, or set "java" to its path in benchlens.json.`,
};
const NO_UTF8 =
  'The profile has non-ASCII characters, and Java needs the locale C.UTF-8 for them. Install that locale on the target, or remove those characters.';

/** Words that point at a parameter without naming it. */
const HINTS: Readonly<Record<string, RegExp>> = {
  openflags: /o_direct|directio|open ?flag/i,
  validate: /data validation/i,
};

/** They are in nearly every message, and so point at nothing. */
const REFERENCES = /^(lun|anchor|host|f?[sw]d)$/;
/** They name a parameter only with their `=`. */
const COMMON_WORDS = /^(size|files|format|threads|interval)$/;

export class FailureDetector {
  /** The figures of the run under way are not those of the planned point. */
  isRunInvalid = false;
  readonly #setup: Setup;
  readonly #hasOtherHosts: boolean;
  readonly #log = new MessageLog();
  #locations: readonly StoragePath[] | undefined;
  #run: JobRun | undefined;
  #hasFailed = false;
  /** The latest messages that may tell a cause. */
  #context: string[] = [];
  /** The hd of the first worker that failed, in a run that has other hosts. */
  #hd: string | undefined;
  #hasSilentWorker = false;
  #hasAborted = false;

  constructor(setup: Setup) {
    this.#setup = setup;
    this.#hasOtherHosts = hasOtherHosts(setup);
  }

  get corruption(): Corruption | undefined {
    const { corruption } = this.#log;
    if (corruption?.path === undefined) return corruption;
    return { ...corruption, path: this.#withRealPaths(corruption.path) };
  }

  startRun(run: JobRun | undefined): void {
    this.#run = run;
    this.isRunInvalid = false;
    this.#context = [];
  }

  /** Gives at most one problem in all: the first, since the others follow from it. */
  take(line: string): { kind: VdbenchMessage['kind']; problem?: Problem } {
    if (this.#hasOtherHosts) this.#hd ??= FAILING_WORKER.exec(line)?.slice(1).find(Boolean);
    const message = this.#log.take(line);
    const problem =
      parseHostProblem(line, this.#setup, this.#run) ?? this.#withHost(this.#findProblem(message));
    if (!problem || this.#hasFailed) return message;
    this.#hasFailed = true;
    this.isRunInvalid ||= problem.code === 'host-lost';
    return { ...message, problem };
  }

  /** A lost host and a corruption name their host themselves. */
  #withHost(problem: Problem | undefined): Problem | undefined {
    if (!problem || this.#hd === undefined) return problem;
    const isNamed = problem.code === 'host-lost' || this.#log.corruption?.host !== undefined;
    return isNamed ? problem : { ...problem, message: `On ${this.#hd}: ${problem.message}` };
  }

  #findProblem({ kind, text }: VdbenchMessage): Problem | undefined {
    const { plan } = this.#setup.job;
    const [, word, value = '', index] = SCRIPT_LINE.exec(text) ?? [];
    if (word === 'fault') return this.#describeScriptFault(value, Number(index));
    if (word === 'exit') return this.#describeExit(Number(value));
    if (kind === 'exception') return this.#describeFailure();
    if (kind === 'wrongJava') return WRONG_JAVA;
    if (kind === 'earlyStop') {
      this.isRunInvalid = true;
      const message = 'Vdbench was asked through its monitor file to stop early.';
      return { code: 'stopped', message, span: findSpan(plan, 'general', '', 'monitor') };
    }
    if (kind === 'workerDied' && !this.#hasAborted) return this.#describeDeadWorker();

    this.isRunInvalid ||= kind === 'ioError' || kind === 'corruption';
    this.#hasAborted ||= kind === 'workerAborting' || kind === 'abortFollows';
    this.#hasSilentWorker ||= SILENT_WORKER.test(text);
    if (kind === undefined && text !== '' && !ROUTINE.test(text)) {
      this.#context = [...this.#context, text].slice(-MOST_CONTEXT);
    }
    return undefined;
  }

  /** The script gave up before it started Vdbench. `index` is that of a location. */
  #describeScriptFault(code: string, index: number): Problem {
    if (code === 'no-utf8') return { code, message: NO_UTF8 };
    const location = this.#listStoragePaths()[index];
    if (code === 'old-folder' || !location) {
      return {
        code,
        message:
          'The folder for the reports exists already, so nothing was run. Start the run again.',
      };
    }
    const message = `A link to ${location.path} cannot be created in the run's folder. Check the free space there.`;
    return { code, message, span: findPathSpan(location, this.#setup.job.plan) };
  }

  #describeExit(status: number): Problem | undefined {
    const hasFailed = status !== 0 && (status < 128 || status === FAILED);
    return hasFailed ? this.#describeFailure() : this.#describeDataProblem();
  }

  #describeDeadWorker(): Problem {
    if (this.#hd !== undefined) {
      return hostLostProblem([this.#hd], "Vdbench's worker there died", this.#setup, this.#run);
    }
    const message = "One of Vdbench's workers died. The target may have run out of memory.";
    return { code: 'engine-failed', message, span: findRunSpan(this.#run, this.#setup.job.plan) };
  }

  #describeFailure(): Problem {
    const dataProblem = this.#describeDataProblem();
    if (dataProblem) return dataProblem;
    if (this.#hasSilentWorker && !this.#hasAborted && this.#hd !== undefined) {
      return this.#describeDeadWorker();
    }
    const [run, context, locations] = [this.#run, this.#context, this.#listStoragePaths()];
    const reason = this.#log.cause ?? context.at(-1) ?? 'It gave no reason';
    const location =
      findStoragePath(reason, locations, run) ??
      findStoragePath(context.join('\n'), locations, run);
    // The reason is often terse, and a sentence before it names the definition at fault.
    const detail = context.find(
      (text) => text !== reason && /\bf?[sw]d=[^\s']+[:,].*\S/.test(text) && !text.includes("'"),
    );
    const sentences = [reason, detail ?? []]
      .flat()
      .map((text) => toSentence(this.#withRealPaths(text)));
    return {
      code: 'engine-failed',
      message: `Vdbench failed: ${sentences.join(' ')} Its full output is in the result's engine.log.`,
      span: this.#findFailureSpan(reason, location),
    };
  }

  /** A parameter that the messages name; failing that a path, a definition, or the run. */
  #findFailureSpan(reason: string, location: StoragePath | undefined): Span | undefined {
    const { job } = this.#setup;
    const { plan } = job;
    const [, unknown] = /Unknown keyword: (\w+)/.exec(reason) ?? [];
    if (unknown !== undefined) {
      const items = plan.definitions.flatMap((definition) => definition.items);
      return items.find(({ text }) => text.toLowerCase().startsWith(`${unknown.toLowerCase()}=`))
        ?.span;
    }

    const words = new Set([reason, ...this.#context].join(' ').split(/[\s,;:'"]+/));
    const isNamed = (section: string, name: string): boolean =>
      words.has(`${section}=${name}`) || words.has(`${section}=${name}.`);
    const run = this.#run ?? splitIntoBatches(job).find(({ name }) => isNamed('rd', name))?.main;
    const named = plan.places.filter(
      ({ section, name }) =>
        (section !== 'rd' && isNamed(section, name)) ||
        (section === location?.section && name === location.name),
    );
    const used = new Set((run ? [run] : job.runs).flatMap(listDefinitions));
    const others = plan.places.filter(
      ({ section, name }) => section === 'general' || used.has(`${section} ${name}`),
    );
    const places = [...named, ...others];
    return (
      findSettingSpan(reason, places) ??
      (location && findPathSpan(location, plan)) ??
      findSettingSpan(this.#context.join(' '), places) ??
      named[0]?.span ??
      findRunSpan(run, plan)
    );
  }

  #describeDataProblem(): Problem | undefined {
    const { dataProblem, failedIo, corruption } = this.#log;
    if (!dataProblem) return undefined;
    const [run, { plan }] = [this.#run, this.#setup.job];
    const problem = { code: dataProblem.code, message: this.#withRealPaths(dataProblem.message) };
    if (corruption || !failedIo) return { ...problem, span: findRunSpan(run, plan) };

    const { path, size, error } = failedIo;
    const { wds = [], fwds = [] } = run?.parameters ?? {};
    const workload = [...wds, ...fwds].find((candidate) =>
      listTransferSizes(candidate).includes(size),
    );
    if (workload && error.includes('EINVAL') && size % PAGE !== 0) {
      return {
        code: 'unaligned-size',
        message: `${problem.message} Direct I/O needs transfer sizes that are multiples of the device's block size.`,
        span: settingSpan(plan, run, wds.length > 0 ? 'wd' : 'fwd', workload.name, 'xfersize'),
      };
    }
    const location = findStoragePath(path, this.#listStoragePaths(), run);
    return { ...problem, span: location ? findPathSpan(location, plan) : findRunSpan(run, plan) };
  }

  /** Vdbench knows most luns and some anchors only by their links in the run's folder. */
  #withRealPaths(text: string): string {
    return text.replace(
      /\/[\w./-]*\/(?:lun|anchor)\d+\b/g,
      (link) =>
        this.#listStoragePaths().findLast(({ profilePath }) => profilePath === link)?.path ?? link,
    );
  }

  #listStoragePaths(): readonly StoragePath[] {
    return (this.#locations ??= listStoragePaths(this.#setup));
  }
}

function findPathSpan({ section, name }: StoragePath, plan: Plan): Span | undefined {
  return findSpan(plan, section, name, section === 'sd' ? 'lun' : 'anchor');
}

function findRunSpan(run: JobRun | undefined, plan: Plan): Span | undefined {
  return run && findSpan(plan, 'rd', run.definition);
}

/** The longest path that a text names, and preferably one that the run uses. */
function findStoragePath(
  text: string,
  locations: readonly StoragePath[],
  run: JobRun | undefined,
): StoragePath | undefined {
  const used = new Set(run && listDefinitions(run));
  const found = locations
    .filter(({ profilePath }) => text.includes(profilePath))
    .toSorted((a, b) => b.profilePath.length - a.profilePath.length);
  return found.find(({ section, name }) => used.has(`${section} ${name}`)) ?? found[0];
}

/** Each as `section name`. */
function listDefinitions({ definition, parameters }: JobRun): string[] {
  const { wds, sds, fwds = [], fsds = [] } = parameters;
  const sections = { wd: wds, sd: sds, fwd: fwds, fsd: fsds };
  const used = Object.entries(sections).flatMap(([section, all]) =>
    all.map(({ name }) => `${section} ${name}`),
  );
  return [`rd ${definition}`, ...used];
}

function findSettingSpan(text: string, places: readonly Place[]): Span | undefined {
  const settings = places.flatMap((place) => Object.entries(place.settings));
  return settings.find(([key]) => mentions(text, key))?.[1];
}

function mentions(text: string, key: string): boolean {
  if (REFERENCES.test(key)) return false;
  const name = key.replace(/^for(?!mat)/, '');
  const pattern = new RegExp(`\\b${name}${COMMON_WORDS.test(name) ? '=' : '\\b'}`, 'i');
  return pattern.test(text) || (HINTS[key]?.test(text) ?? false);
}
