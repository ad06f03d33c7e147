import type { Version } from '#common/configuration/vdbenchVersions';
import type { Plain } from '#common/plan/plan';
import type { ReportProblem, Value } from '../syntax/value';

/** In the only order that Vdbench accepts. */
export const SECTIONS = ['general', 'hd', 'rg', 'fsd', 'sd', 'wd', 'fwd', 'rd'] as const;

export type Section = (typeof SECTIONS)[number];

/** The sections whose definitions have names. */
export type DefinitionKind = Exclude<Section, 'general'>;

export type Unit = 'bytes' | 'seconds' | 'percent' | 'count' | 'rate' | 'number';

export interface Keyword {
  readonly name: string;
  /** Further spellings, which abbreviate like the name. */
  readonly aliases?: readonly string[];
  /** Takes no abbreviation. */
  readonly exact?: true;
  /** The parameter that it sets, where that is not its name. */
  readonly sets?: string;
  readonly type: ValueType;
  /** The value that applies when the keyword is not given. */
  readonly initial?: Plain;
  /** What applies then, in words, where no value says it. */
  readonly byDefault?: string;
  readonly doc: string;
  readonly since?: Version;
  /** What a second one on a definition does. Unless stated, it replaces the first. */
  readonly repeats?: 'add' | 'fail';
  /** Makes one run for each value. Holds the name under which Vdbench prints the loop. */
  readonly loop?: string;
  /** Has an effect only in this kind of profile. */
  readonly only?: 'raw' | 'file';
  /** Vdbench always refuses it here, for this reason. */
  readonly refused?: string;
  /** Changes nothing about the I/O, so it is no parameter of a result. */
  readonly incidental?: true;
}

export interface ValueType {
  /** What to write, for hovers, messages and the reference page. */
  readonly syntax: string;
  readonly unit?: Unit;
  /** Offered in completion. */
  readonly offers?: readonly SuggestedValue[];
  readonly refersTo?: DefinitionKind;
  /** The value is a shell command, or a list of them. */
  readonly isCommand?: true;
  /** Reports what is wrong with a value, and returns the value as Vdbench reads it. */
  read(value: Value, report: ReportProblem): Plain | undefined;
}

export interface SuggestedValue {
  readonly word: string;
  readonly doc?: string;
  readonly since?: Version;
}

/** What an item reads as where Vdbench acts as if it were not there. */
export const SKIPPED: Plain = [];

export function keyOf(keyword: Keyword): string {
  return keyword.sets ?? keyword.name;
}

export function spellingsOf(keyword: Keyword): readonly string[] {
  return [keyword.name, ...(keyword.aliases ?? [])];
}
