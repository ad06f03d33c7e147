// The plan: all that a language hands to the code that runs and shows a measurement.
import type { Span } from '../span';
import type { Directives } from './directives';
import type { FioPlan, JobParameters } from './fio';
import type { MolproInput } from './molpro';

export type Plain = number | string | boolean | readonly (number | string)[];

/** Effective values by keyword. A rarely used one is left out while it has its initial value. */
export type Settings = Readonly<Record<string, Plain | undefined>>;

export interface Named extends Settings {
  readonly name: string;
}

/** A size, or (size, percent) pairs. */
type Sizes = number | readonly number[];

/** These may stand among the general parameters, and on an sd or fsd. */
export interface DedupSettings extends Settings {
  readonly dedupratio?: number;
  readonly dedupunit?: number;
  /** A count, or a share of the blocks: `5%`, or the same as a negative number. */
  readonly dedupsets?: number | string;
}

export interface GeneralParameters extends DedupSettings {
  /** In imported fio output, the value of `verify`. */
  readonly validate?: readonly string[] | string;
  readonly journal?: readonly string[];
  readonly formatsds?: boolean;
  readonly formatxfersize?: number;
  readonly concatenatesds?: boolean;
}

export interface HdParameters extends Named {
  /** Absent in imported output. */
  readonly system?: string;
}

export interface WdParameters extends Named {
  readonly sds: readonly string[];
  readonly rdpct: number;
  /** Negative for `eof`. */
  readonly seekpct: number;
  /** The variant of `seekpct`: `seqnz`, or `poisson` and its midpoint. */
  readonly seek?: readonly (number | string)[];
  /** Three values are (min, max, align). */
  readonly xfersize: Sizes;
  /** The share of the run's I/Os, where any workload of the run asks for one. */
  readonly skew?: number;
  readonly rhpct?: number;
  readonly whpct?: number;
  readonly iorate?: number;
  readonly priority?: number;
  readonly threads?: number;
  readonly streams?: number;
  /** (min, max) in bytes. */
  readonly stride?: readonly number[];
  /** (low, high), in percent or in bytes. */
  readonly range?: readonly number[];
  readonly host?: readonly string[];
}

export interface SdParameters extends Named, DedupSettings {
  readonly lun: string;
  /** Where there are several, each for other hosts. */
  readonly luns?: readonly string[];
  readonly size?: number;
  readonly threads: number;
  readonly openflags: readonly string[];
  readonly offset?: number;
  readonly align?: number;
  readonly hitarea?: number;
  readonly range?: readonly number[];
  readonly host?: readonly string[];
}

export interface FwdParameters extends Named {
  readonly fsds: readonly string[];
  readonly operations: readonly string[];
  readonly xfersize: Sizes;
  readonly threads: number;
  readonly rdpct?: number;
  readonly skew?: number;
  readonly openflags?: readonly string[];
  readonly fileio?: readonly string[];
  readonly fileselect?: readonly string[];
  /** A count of I/Os or, if negative, a percentage of the file. */
  readonly stopafter?: number;
  /** The fsd that a copy or move goes to. */
  readonly target?: string;
  readonly host?: readonly string[];
}

export interface FsdParameters extends Named, DedupSettings {
  readonly anchor: string;
  readonly depth: number;
  readonly width: number;
  readonly files: number;
  /** (size, 0) is an average. */
  readonly sizes: Sizes;
  readonly openflags: readonly string[];
  readonly distribution?: string;
  /** (file mask, directory mask). */
  readonly mask?: readonly string[];
  /** Bytes or, if negative, a percentage of `basesize`. */
  readonly totalsize?: number;
  readonly basesize?: number;
  readonly wss?: number;
  readonly shared?: boolean;
  readonly host?: readonly string[];
}

export interface RdParameters extends Settings {
  /** Absent where the run goes on until its work is done. */
  readonly elapsed?: number;
  readonly interval: number;
  readonly warmup: number;
  /** A number, `max`, `curve`, `50%`, or (rate, seconds) pairs. File runs have `fwdrate`. */
  readonly iorate?: Plain;
  readonly fwdrate?: Plain;
  readonly distribution?: readonly string[];
  readonly maxdata?: number;
  readonly maxdataread?: number;
  readonly maxdatawritten?: number;
  readonly stopcurve?: number;
  readonly compratio?: number;
  /** Only in a format run. */
  readonly format?: readonly string[];
  /** The conditions of a search, which sets the rate and so changes the I/O. */
  readonly search?: string;

  // Only in output that was imported without its profile, and so has no wds.
  readonly run?: string;
  readonly threads?: number;
  readonly rdpct?: number;

  // Only in a Molpro run: see `IoTest`.
  readonly test?: string;
  readonly length?: number;
  readonly transfer?: number;
  readonly seeks?: number;
  readonly jobs?: number;
  readonly scratch?: string;
  readonly cache?: boolean;
  /** The digest of an input that has no `iotest` card. */
  readonly input?: string;
  readonly molproArgs?: readonly string[];
}

/** Everything that decides what a run measures. The commands in it lack their secrets. */
export interface Parameters {
  readonly rd: RdParameters;
  readonly wds: readonly WdParameters[];
  readonly sds: readonly SdParameters[];
  readonly fwds?: readonly FwdParameters[];
  readonly fsds?: readonly FsdParameters[];
  readonly hds?: readonly HdParameters[];
  readonly general?: GeneralParameters;
  /** The fsds that a copy or move goes to. */
  readonly targets?: readonly FsdParameters[];
  /** Only in a run of a fio job file, whose `wds` and `sds` are empty. */
  readonly jobs?: readonly JobParameters[];
  /** The fingerprint of the run before, where the rate is a percentage of what that measures. */
  readonly base?: string;
}

export type Loops = Readonly<Record<string, number | string>>;

export interface Run {
  /** The name that Vdbench gives the run, such as `sweep_(50%)` or `format_for_sweep`. */
  readonly rd: string;
  /** The name of the rd that it comes from. */
  readonly definition: string;
  readonly kind: 'measure' | 'format';
  readonly elapsed: number | null;
  readonly interval: number;
  readonly warmup: number;
  readonly pause: number;
  /** Outermost first. */
  readonly loops: Loops;
  readonly workloads: readonly Workload[];
  readonly parameters: Parameters;
  readonly fingerprint: string;
}

export interface Workload extends Pick<WdParameters, 'sds' | 'rdpct' | 'seekpct' | 'xfersize'> {
  readonly wd: string;
}

/** Something that a run changes, or may change. */
export interface Write {
  readonly path: string;
  /** The sd or fsd, or the keyword that names the path. */
  readonly name: string;
  /**
   * `data`: the workloads write to it. `create`: written only if it is missing or short.
   * `format`: overwritten or deleted first. `side`: a journal, marker or control file.
   * `scratch`: a directory that gets new files, for as long as the run lasts.
   */
  readonly kind: 'data' | 'create' | 'format' | 'side' | 'scratch';
  /** What happens to it, where `kind` does not say enough: "written, then deleted". */
  readonly detail?: string;
  /** The length that the run gives it, if it is shorter. */
  readonly bytes?: number;
  /** The rds that do it. */
  readonly rds: readonly string[];
  readonly span: Span;
}

export interface Command {
  /**
   * A `card` is one of Molpro's, of which nobody can say that it executes nothing. A `library` is
   * loaded into the engine. `remote` is I/O on data that lies where no check of a path sees it.
   */
  readonly kind: 'shell' | 'java' | 'card' | 'library' | 'remote';
  /** As it is shown: without its secrets. */
  readonly command: string;
  /** The keyword that names it. */
  readonly keyword: string;
  /** The rd that runs it. Absent for one that any execution runs. */
  readonly rd?: string;
  readonly span: Span;
}

/** A setting whose effects `writes` and `commands` cannot hold. Its rd must not be run. */
export interface UnlistedEffect {
  /** Such as `read_iolog` or `ioengine=sg`. */
  readonly name: string;
  /** One or two sentences. */
  readonly reason: string;
  readonly rd: string;
  readonly span: Span;
}

/** Where a definition and each of its effective settings are written. */
export interface Place {
  readonly section: string;
  readonly name: string;
  /** The item that names it. */
  readonly span: Span;
  /** The last line of its items, in the same file. */
  readonly lastLine: number;
  readonly settings: Readonly<Record<string, Span>>;
}

/** A definition as Vdbench ends up reading it: includes, variables and host markers are resolved. */
export interface FlatDefinition {
  readonly section: string;
  readonly name: string;
  readonly isTemplate: boolean;
  /** The item that names it comes first, except in the general parameters. */
  readonly items: readonly FlatItem[];
}

export interface FlatItem {
  /**
   * `keyword=value`, with no blank, no quotes but round a last tab, and every list closed. A word can
   * hold a `(` that would take in the rest of its line, so each item needs a line of its own.
   */
  readonly text: string;
  /** The parameter that it sets. Empty for the item that names a definition. */
  readonly key: string;
  readonly span: Span;
}

export type Language = 'vdbench' | 'molpro' | 'fio';

export interface Plan {
  readonly language: Language;
  readonly file: string;
  readonly runs: readonly Run[];
  /** Elapsed and warm-up time, with all rounds and trials, and without pauses and formats. */
  readonly totalSeconds: number;
  readonly writes: readonly Write[];
  readonly commands: readonly Command[];
  readonly unlisted?: readonly UnlistedEffect[];
  readonly places: readonly Place[];
  /** In the order of the text. */
  readonly definitions: readonly FlatDefinition[];
  /** The `*pdm` comment lines that Vdbench obeys. */
  readonly directives: readonly string[];
  /** For each rd that has `# benchlens-…` directives, in the order of the text. */
  readonly rdDirectives?: readonly Directives[];
  /** The text of the profile and of each file that it includes, as planned. */
  readonly sources: readonly { readonly path: string; readonly text: string }[];
  readonly variables: Readonly<Record<string, string>>;
  /** The secret variables that the profile uses, also those without a value. */
  readonly secretVariables?: readonly string[];
  readonly molpro?: MolproInput;
  readonly fio?: FioPlan;
}

export interface Obstacle {
  readonly code: string;
  readonly message: string;
  readonly span: Span;
}

/** A plan exists only for a profile that can run. */
export type Planning =
  | { readonly plan: Plan }
  | {
      readonly plan?: undefined;
      readonly obstacles: readonly Obstacle[];
      readonly missingVariables: readonly string[];
      readonly secretVariables?: readonly string[];
    };
