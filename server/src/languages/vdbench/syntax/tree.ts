import type { Severity } from '#common/finding';
import type { FindingCode } from '../findings';
import type { ItemMeaning } from '../model/meaning';

// What one statement says. Offsets count from the start of the statement, so that the same
// syntax serves wherever the statement moves.

export interface Extent {
  readonly start: number;
  readonly end: number;
}

/** One value of a list, or a whole value that is no list. */
export interface ValueEntry extends Extent {
  /** Without quotes. */
  readonly text: string;
  readonly isDash: boolean;
}

export interface ItemSyntax extends Extent {
  /** As typed, in lower case. */
  readonly keyword: string;
  readonly keywordEnd: number;
  readonly valueStart: number;
  /** The whole value, without quotes. Empty where the item has a syntax error. */
  readonly text: string;
  readonly isList: boolean;
  readonly isUnclosed: boolean;
  readonly entries: readonly ValueEntry[];
  /** Only `readItemCached` uses this. A WeakMap would cost the garbage collector far more. */
  meaning: ItemMeaning | undefined;
}

/** A finding that is not yet placed in a file. */
export interface ItemProblem extends Extent {
  readonly code: FindingCode;
  readonly message: string;
  readonly severity?: Severity | undefined;
  /** An error if a run uses the item, and a warning otherwise. */
  readonly onlyIfUsed?: true | undefined;
  readonly fix?: LocalFix | undefined;
}

interface LocalFix extends Extent {
  readonly title: string;
  readonly text: string;
}

export interface StatementSyntax {
  /** The statement's lines, joined by line feeds. */
  readonly text: string;
  readonly items: readonly ItemSyntax[];
  /** What follows the first blank of each line. */
  readonly remarks: readonly Extent[];
  readonly problems: readonly ItemProblem[];
  /** Opening less closing parentheses. */
  readonly nesting: number;
  readonly endsWithComma: boolean;
  /** A measure of the work that the statement takes. A problem counts as several. */
  readonly tokenCount: number;
}
