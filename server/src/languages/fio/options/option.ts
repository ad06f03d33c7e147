// The form of an entry in the table of options, and the types of values.

export interface FioOption {
  readonly name: string;
  readonly alias?: string | undefined;
  readonly type: ValueType;
  /** Markdown. */
  readonly doc: string;
  /** The heading that it stands under in the reference. */
  readonly topic: string;
  /** The default, as it would be written. */
  readonly initial?: string;
  /** The first release that has it: 33 for fio 3.33. Absent for one that 3.0 has. */
  readonly since?: number;
  /** Usual values, the likeliest first. */
  readonly examples?: readonly string[];
  /** The engines that have it. Absent for one of fio's own. */
  readonly engines?: readonly string[];
  /** fio reads it before or after the others of its section. */
  readonly order?: 'first' | 'last';
  /**
   * The allow list. `none`: it changes no file but the job's data. `listed`: the plan lists what it
   * changes or executes. A run refuses an option that has neither.
   */
  readonly effects?: 'none' | 'listed';
  /** Why a run refuses it. */
  readonly unlisted?: string;
  /** It names, groups or reports, so it is no part of a point's parameters. */
  readonly isReporting?: boolean;
  /** Only a built-in `profile` reads it, though any job file may have it. */
  readonly isForProfile?: true;
  /** Its value is never shown or stored. */
  readonly isSecret?: true;
}

export type ValueType =
  | { readonly kind: 'flag' | 'boolean' | 'sizeRanges' }
  | NumberType
  | ChoiceType
  | { readonly kind: 'fractions'; readonly most: number; readonly max?: number }
  | {
      readonly kind: 'text';
      readonly form?: 'path' | 'paths' | 'command';
      /** It may stand without a value. */
      readonly isOptional?: true;
      /** Says what is wrong with a value. */
      readonly check?: (text: string) => string | undefined;
    }
  | { readonly kind: 'obsolete'; readonly isRefused: boolean };

export interface NumberType {
  readonly kind: 'number';
  /** For a time: the unit of a bare number. */
  readonly unit: 'count' | 'bytes' | 'seconds' | 'microseconds';
  /** A low and a high value, or one each for reads, writes and trims. */
  readonly slots?: 2 | 3;
  readonly min?: number;
  readonly max?: number;
  readonly is64Bit?: true;
  readonly isPowerOfTwo?: true;
  /** Of several numbers, fio keeps the last one, and not the first. */
  readonly keepsLast?: true;
  /** It also takes `50%`, and a number of zones such as `4z`. */
  readonly takesShare?: true;
}

export interface ChoiceType {
  readonly kind: 'choice';
  /** Each with its meaning, which may be empty. */
  readonly choices: Readonly<Record<string, string>>;
  /** Further spellings, each with the choice that it stands for. */
  readonly synonyms?: Readonly<Record<string, string>>;
  readonly since?: Readonly<Record<string, number>>;
  /** It takes several, with commas between them. */
  readonly isList?: true;
  /** Says what is wrong with the text after a colon. Without this, fio ignores such a text. */
  readonly checkSuffix?: (choice: string, suffix: string | undefined) => string | undefined;
}

export const FLAG: ValueType = { kind: 'flag' };
export const BOOLEAN: ValueType = { kind: 'boolean' };
export const TEXT = { kind: 'text' } as const;
export const PATH: ValueType = { kind: 'text', form: 'path' };
export const COMMAND: ValueType = { kind: 'text', form: 'command' };
export const COUNT: NumberType = { kind: 'number', unit: 'count' };
export const PERCENT: NumberType = { ...COUNT, max: 100 };
export const SMALL_SIZE: NumberType = { kind: 'number', unit: 'bytes' };
export const SIZE: NumberType = { ...SMALL_SIZE, is64Bit: true };
export const SECONDS: NumberType = { kind: 'number', unit: 'seconds', is64Bit: true };
export const MICROSECONDS: NumberType = { kind: 'number', unit: 'microseconds', is64Bit: true };

type OptionDetails = Partial<Omit<FioOption, 'name' | 'alias' | 'type' | 'doc' | 'topic'>>;
type OptionWithoutTopic = Omit<FioOption, 'topic'>;

/** `names` is the name, and after a blank its alias. */
export function option(
  names: string,
  type: ValueType,
  doc: string,
  details?: OptionDetails,
): OptionWithoutTopic {
  const [name = '', alias] = names.split(' ');
  const initial = type.kind === 'flag' || type.kind === 'boolean' ? { initial: '0' } : {};
  return { name, alias, type, doc, ...initial, ...details };
}

/** Gives some options their heading, and the details that they share. */
export function topic(
  title: string,
  shared: OptionDetails,
  entries: readonly OptionWithoutTopic[],
): FioOption[] {
  return entries.map((entry) => ({ topic: title, ...shared, ...entry }));
}

/** Takes the choices with their meanings, or only their names with blanks between them. */
export function oneOf(
  choices: string | ChoiceType['choices'],
  details?: Omit<ChoiceType, 'kind' | 'choices'>,
): ChoiceType {
  if (typeof choices !== 'string') return { kind: 'choice', choices, ...details };
  return oneOf(Object.fromEntries(choices.split(' ').map((name) => [name, ''])), details);
}

export const NEWEST_RELEASE = 42;

export function releaseText(release: number): string {
  return `3.${release}`;
}
