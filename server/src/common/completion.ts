import type { Span } from './span';

export interface Completion {
  readonly label: string;
  readonly kind: 'keyword' | 'definition' | 'value' | 'name' | 'variable' | 'file' | 'folder';
  /** What is inserted. The label, unless given. */
  readonly text?: string;
  readonly detail?: string;
  /** Markdown. */
  readonly doc?: string | undefined;
  /** Accepting it leaves the cursor where there is more to complete. */
  readonly continues?: true;
}

export interface Choices {
  /** The likeliest first. */
  readonly entries: readonly Completion[];
  /** There are more, so the editor has to ask again as the word changes. */
  readonly isPartial: boolean;
}

export interface Completions extends Choices {
  /** What a completion replaces. */
  readonly span: Span;
}

export const MOST_ENTRIES = 100;

export function all(entries: readonly Completion[]): Choices {
  return { entries, isPartial: false };
}

/** A short list stays whole, since the editor's own fuzzy matching does better than a prefix. */
export function narrowed<T>(
  candidates: readonly T[],
  typed: string,
  nameOf: (candidate: T) => string,
): readonly T[] {
  if (candidates.length <= MOST_ENTRIES) return candidates;
  const start = typed.toLowerCase();
  return candidates.filter((candidate) => nameOf(candidate).toLowerCase().startsWith(start));
}
