// The comments that BenchLens obeys.
import type { CommentPart } from '#server/languages/shared/directives/findings';
import { looksLikeDirective } from '#server/languages/shared/directives/parse';
import { lineSpan, type JobFileLine } from '../syntax/parse';
import { findSweepHead } from './sweeps';
import { findVariableUses, lookUp, substitute, type Variables } from './variables';

export function isDirective(comment: string): boolean {
  return findSweepHead(comment) !== undefined || looksLikeDirective(comment);
}

/** The comment with its variables replaced. Absent while one of them has no value. */
export function toPhrase(line: JobFileLine, variables: Variables): CommentPart | undefined {
  const uses = findVariableUses(line.text);
  if (uses.some(({ name }) => lookUp(variables, name) === undefined)) return undefined;
  const text = substitute(line.text, uses, variables);
  const exact = uses[0]?.start ?? Infinity;
  return {
    text,
    locate: (start, end) =>
      end <= exact ? lineSpan(line, start, end) : lineSpan(line, Math.min(start, exact)),
  };
}
