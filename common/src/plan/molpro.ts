// What a plan says of a Molpro input. Each `iotest` card gives a run for each of these tests.
import type { Span } from '../span';

export const IO_TESTS = ['SW', 'SR', 'SL'] as const;

/** The name of the one run of an input that has no `iotest` card. */
export const WHOLE_JOB = 'job';

export type IoTestCode = (typeof IO_TESTS)[number];

/** The effective `!io_test` settings, as a run has them in `parameters.rd`. */
export interface IoTest {
  readonly test: IoTestCode;
  /** Bytes for each job, in whole transfers. */
  readonly length: number;
  readonly transfer: number;
  readonly seeks: number;
  readonly jobs: number;
  /** As it is written. `.` is the input's folder. */
  readonly scratch: string;
  readonly cache: boolean;
}

export interface MolproInput {
  /** Of the cards and of the files that they read. Comments, blanks and case do not count. */
  readonly digest: string;
  /** In the order of the text, with those of included files in their place. */
  readonly cards: readonly Card[];
  /** What must lie beside the input, by the relative name that it uses. */
  readonly files: readonly { readonly name: string; readonly text: string }[];
  /** By each `scratch` that holds a variable without a value. The run's environment must have that. */
  readonly unresolved?: Readonly<Record<string, readonly PathPart[]>>;
}

export interface PathPart {
  readonly text: string;
  /** Present where the text is a reference, such as `$TMPDIR`: the variable's name. */
  readonly variable?: string;
}

export interface Card {
  /** Its first field, in lower case. */
  readonly word: string;
  /** A `step` is a command that computes something, and so gets a column in Molpro's timing. */
  readonly role: 'step' | 'other';
  /** Of its first field. */
  readonly span: Span;
}

export function ioTestOf({ rd }: { rd: Readonly<Record<string, unknown>> }): IoTest | undefined {
  const test = IO_TESTS.find((code) => code === rd.test);
  if (test === undefined) return undefined;
  return {
    test,
    length: Number(rd.length),
    transfer: Number(rd.transfer),
    seeks: Number(rd.seeks),
    jobs: Number(rd.jobs),
    scratch: String(rd.scratch),
    cache: rd.cache === true,
  };
}

/** The variables in a plan's paths that have no value, and so are left to the run's environment. */
export function listEnvironmentVariables(plan: { readonly molpro?: MolproInput }): string[] {
  const parts = Object.values(plan.molpro?.unresolved ?? {}).flat();
  return [...new Set(parts.flatMap(({ variable }) => variable ?? []))];
}
