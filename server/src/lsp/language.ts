// What the server needs of a language.
import type { Completions } from '../languages/shared/completion';
import type { Fold, Hover, Link, OutlineEntry } from '../languages/shared/features';
import type { Finding, Fix } from '#common/finding';
import type { SourceFile } from '#common/source';
import type { Position, Span } from '#common/span';
import type { Section as MolproSection } from '../languages/molpro/features';
import type { Planning } from '#common/plan/plan';
import type { Options, Profile } from '../languages/vdbench';
import type { Section as VdbenchSection } from '../languages/vdbench/keywords/keyword';

export type Outlined = OutlineEntry<VdbenchSection | MolproSection>;

/** Each language takes the options that mean something to it. */
export type Analyse = (root: SourceFile, options: Options) => Analysed;

export interface Analysed {
  readonly root: string;
  /** The files that were read as a part of the text. */
  readonly sources: readonly string[];
  /** Further places that were looked at: a change to any of them can change the answers. */
  readonly tried: readonly string[];
  findingsIn(file: string, disabled: readonly string[]): Finding[];
  fixesFor(finding: Finding): Fix[];
  plan(): Planning;
  /** Absent where the file is unreadable or past a limit. */
  readonly editing: Editing | undefined;
  /** For the features that only Vdbench has. */
  readonly profile?: Profile | undefined;
}

export interface Editing {
  completionsAt(at: Position): Completions;
  hoverAt(at: Position): Hover | undefined;
  targetsAt(at: Position): readonly Span[];
  outlineOf(file: string): readonly Outlined[];
  foldsOf(file: string): readonly Fold[];
  linksOf(file: string): readonly Link[];
  /** Changes that are on offer in some lines, with no finding behind them. */
  rewritesIn?(lines: Span): readonly Fix[];
}
