import type { Span } from '#common/span';
import { error, warning, type FindingCollector, type FindingKind } from '../findings';

/** The findings about `benchlens-…` comments, in every language. */
export const DIRECTIVE_FINDINGS = {
  'misspelt-directive': error(
    '# benchlens-requires iops>=50k',
    'The comment looks like a misspelt [directive](questions.md), so it has no effect. ' +
      'Correct its name. This is a warning if the comment could be ordinary text.',
  ),
  'bad-directive': error(
    '# benchlens-require p99<=5',
    'A condition or an option of a directive cannot be read. A condition is a figure, a ' +
      'comparison and a limit, such as `read.p99<=5ms`. A latency and a throughput need ' +
      'their unit, and a fraction is written with a decimal point.',
  ),
  'misplaced-directive': error(
    '# benchlens-prepare\nrd=default,elapsed=60',
    'A directive must be on its own line above its rd or `iotest` card, in the same file. ' +
      'Only comments and empty lines may be between them. This is a warning if one of those ' +
      'comments is an rd that was commented out.',
  ),
  'conflicting-directives': error(
    '# benchlens-prepare\n# benchlens-steady\nrd=r,wd=w,iorate=max',
    'An rd can have only one of `benchlens-prepare`, `benchlens-steady` and ' +
      '`benchlens-search`, and only once. `benchlens-require` cannot be used with ' +
      '`benchlens-prepare`.',
  ),
  'unsuitable-directive': error(
    '# benchlens-search p99<=2ms\nrd=r,wd=w,iorate=500',
    'The directive cannot work on this rd or card. [Questions](questions.md) lists what ' +
      'each one needs.',
  ),
  'unanswerable-condition': warning(
    '# benchlens-require p99.99<=5ms\nrd=r,wd=w,iorate=100,elapsed=60',
    'The condition cannot be checked. Either it is about reads or writes that the workload ' +
      'never does, or the point has too few I/Os for the percentile. At least 10 I/Os must ' +
      'be slower than the percentile. In a search, a condition on missing reads or writes is ' +
      'an error.',
  ),
} as const satisfies Record<string, FindingKind>;

export type DirectiveReporter = Pick<FindingCollector<keyof typeof DIRECTIVE_FINDINGS>, 'add'>;

export const SILENT: DirectiveReporter = { add: () => undefined };

/** A part of a comment. */
export interface CommentPart {
  readonly text: string;
  /** The place of some characters of `text`. */
  readonly locate: (start: number, end: number) => Span;
}

export function slicePhrase(
  { text, locate }: CommentPart,
  from: number,
  to = text.length,
): CommentPart {
  return { text: text.slice(from, to), locate: (start, end) => locate(from + start, from + end) };
}

export function trimPhrase(phrase: CommentPart): CommentPart {
  const end = phrase.text.trimEnd().length;
  return slicePhrase(phrase, end - phrase.text.trim().length, end);
}

export function phraseSpan({ text, locate }: CommentPart): Span {
  return locate(0, text.length);
}

/** The trimmed parts between the matches of a global pattern. Some may be empty. */
export function splitPhrase(phrase: CommentPart, separator: RegExp): CommentPart[] {
  const parts: CommentPart[] = [];
  let start = 0;
  for (const { index, 0: sign } of phrase.text.matchAll(separator)) {
    parts.push(slicePhrase(phrase, start, index));
    start = index + sign.length;
  }
  return [...parts, slicePhrase(phrase, start)].map(trimPhrase);
}
