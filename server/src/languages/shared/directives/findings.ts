import type { Span } from '#common/span';
import { error, warning, type FindingCollector, type FindingKind } from '../findings';

/** The findings about `benchlens-…` comments, in every language. */
export const DIRECTIVE_FINDINGS = {
  'misspelt-directive': error(
    '# benchlens-requires iops>=50k',
    'The comment looks like a [directive](questions.md), but is none, so its question would go unanswered. It is a warning where the comment could be ordinary text.',
  ),
  'bad-directive': error(
    '# benchlens-require p99<=5',
    'A condition or an option of a directive cannot be read. A condition is a figure, a comparison and a limit, such as `read.p99<=5ms`. A latency and a throughput need their unit, and a fraction is written with a point.',
  ),
  'misplaced-directive': error(
    '# benchlens-prepare\nrd=default,elapsed=60',
    'A directive stands on a line of its own above the rd or `iotest` card that it is about, in the same file. Only comments and empty lines may lie between them. It is a warning where one of those comments is an rd that was commented out.',
  ),
  'conflicting-directives': error(
    '# benchlens-prepare\n# benchlens-steady\nrd=r,wd=w,iorate=max',
    'An rd takes one of `benchlens-prepare`, `benchlens-steady` and `benchlens-search`, and takes it once. A preparation is not judged, so it takes no `benchlens-require`.',
  ),
  'unsuitable-directive': error(
    '# benchlens-search p99<=2ms\nrd=r,wd=w,iorate=500',
    'The directive cannot work on this rd or card. [Questions](questions.md) lists what each one needs.',
  ),
  'unanswerable-condition': warning(
    '# benchlens-require p99.99<=5ms\nrd=r,wd=w,iorate=100,elapsed=60',
    'The condition will not be judged: it is about reads or writes that the workload never does, or the run has too few I/Os for the percentile. At least 10 I/Os must lie beyond a percentile. In a search, a missing direction is an error.',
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
