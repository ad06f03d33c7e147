// Many editors accept the first offer on Enter. So no list is offered whose first entry would change
// a word that is complete as it stands.
import type { Span } from '#common/span';

export interface Completion {
  readonly label: string;
  readonly kind:
    | 'keyword'
    | 'definition'
    | 'value'
    | 'name'
    | 'variable'
    | 'file'
    | 'folder'
    | 'snippet'
    | 'typed';
  /** What is inserted. The label, unless given. For a snippet, in the protocol's syntax. */
  readonly text?: string;
  /** What is inserted behind the cursor. */
  readonly suffix?: string;
  /** What the editor matches the typed word against, in place of the label. */
  readonly filter?: string;
  readonly detail?: string;
  /** Markdown. */
  readonly doc?: string | undefined;
  /** Accepting it leaves the cursor where there is more to complete. */
  readonly continues?: true;
}

export interface Suggestions {
  /** The likeliest first. */
  readonly entries: readonly Completion[];
  /** The editor has to ask again as the word changes. */
  readonly isPartial: boolean;
  /** What may replace a complete word, for an editor that selects nothing in a list by itself. */
  readonly alternatives?: readonly Completion[];
}

export interface Completions extends Suggestions {
  /** What a completion replaces: the whole word at the cursor. */
  readonly span: Span;
}

/** The two parts of the word at the cursor. */
export interface Word {
  readonly typed: string;
  readonly rest: string;
}

/** An entry of a snippet file. VS Code would offer one that had a `prefix` inside any word. */
interface Snippet {
  readonly label: string;
  readonly description: string;
  readonly isFileTemplate?: boolean;
  readonly body: readonly string[];
}

export const MAX_ENTRIES = 100;

export const NO_SUGGESTIONS: Suggestions = { entries: [], isPartial: true };

export function fullList(entries: readonly Completion[]): Suggestions {
  return { entries, isPartial: false };
}

/** A short list stays whole, since the editor's own fuzzy matching does better than a prefix. */
export function filterByPrefix<T>(
  candidates: readonly T[],
  typed: string,
  nameOf: (candidate: T) => string,
): readonly T[] {
  if (candidates.length <= MAX_ENTRIES) return candidates;
  const start = typed.toLowerCase();
  return candidates.filter((candidate) => nameOf(candidate).toLowerCase().startsWith(start));
}

/** For a value: nothing at the end of a number, a wildcard, or a word that is itself on offer. */
export function unlessComplete({ entries }: Suggestions, { typed, rest }: Word): Suggestions {
  const isOffered = entries.some(({ label }) => label.toLowerCase() === typed.toLowerCase());
  if (rest === '' && (isOffered || /^[-+]?\d|\*$/.test(typed))) {
    const others = entries.filter(({ label, continues }) => label !== typed && !continues);
    if (others.length === 0) return NO_SUGGESTIONS;
    const alternatives = [asTyped(typed), ...others.map((entry) => ({ ...entry, filter: typed }))];
    return { ...NO_SUGGESTIONS, alternatives };
  }
  // A number is an example. It must leave the list at the next key, and not match `10` as `100`.
  const filtered = entries.map((entry) =>
    entry.kind === 'value' && /^\(?\d/.test(entry.label)
      ? { ...entry, filter: typed || ' ' }
      : entry,
  );
  return { entries: filtered, isPartial: true };
}

/** For a word that may be anything, such as a new name: the first offer is to leave it as it is. */
export function withTypedFirst(suggestions: Suggestions, word: Word): Suggestions {
  const { entries } = unlessComplete(suggestions, word);
  const label = word.typed + word.rest;
  if (label === '' || entries.length === 0) return { entries, isPartial: true };
  const others = entries.filter((entry) => entry.label !== label);
  return { entries: [asTyped(label), ...others], isPartial: true };
}

function asTyped(label: string): Completion {
  return { label, kind: 'typed', detail: 'as typed' };
}

/** An entry that ends in `=`, a slash or a blank does not double the one that follows the word. */
export function withoutDoubling(suggestions: Suggestions, next: string): Suggestions {
  if (!/^[=/ ]$/.test(next)) return suggestions;
  const entries = suggestions.entries.map((entry): Completion => {
    const { text = entry.label, continues: _continues, ...rest } = entry;
    return text.endsWith(next) ? { ...rest, text: text.slice(0, -1) } : entry;
  });
  return { ...suggestions, entries };
}

export function snippetEntry({ label, description, body }: Snippet): Completion {
  const text = body.join('\n');
  const doc = `${description}\n\n\`\`\`\n${withoutPlaceholders(text).trimEnd()}\n\`\`\``;
  return { label, kind: 'snippet', text, doc };
}

export function withoutPlaceholders(snippet: string): string {
  return snippet.replace(/\$\{\d+:([^}]*)\}/g, '$1').replaceAll('\\$', '$');
}
