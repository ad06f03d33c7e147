// Assigns the `! benchlens-…` comments to their `iotest` cards.
import type { Directives } from '#common/plan/directives';
import {
  combineDirectives,
  type DirectiveTarget,
} from '#server/languages/shared/directives/combine';
import type { DirectiveReporter, CommentPart } from '#server/languages/shared/directives/findings';
import {
  looksLikeDirective,
  parseDirective,
  type Directive,
} from '#server/languages/shared/directives/parse';
import { replacement } from '#server/languages/shared/findings';
import type { InputCard } from '../syntax/card';
import { lineAt, lineOf, partOf, spanOf, type TextSlice } from '../syntax/slice';
import type { InputModel } from './input';

/** In the order of the text. */
export function readDirectives(
  { cards, jobs }: InputModel,
  report: DirectiveReporter,
): Directives[] {
  const found: Directives[] = [];
  let waiting: Directive[] = [];
  const assign = (card?: InputCard): void => {
    const job = card && jobs.find((one) => one.card === card);
    const isAbove = waiting.every(({ span }) => span.file === card?.source.path);
    const combined =
      job && isAbove && combineDirectives(waiting, describeSubject(job.name), report);
    if (combined) found.push(combined);
    else for (const directive of waiting) reportMisplaced(directive, report);
    waiting = [];
  };
  for (const card of cards) {
    if (card.kind === 'comment') {
      const directive = looksLikeDirective(card.text) && parseDirective(toPhrase(card), report);
      if (directive && startsLine(card)) waiting.push(directive);
      else if (directive) reportMisplaced(directive, report);
    } else if (card.text.startsWith('#') && looksLikeDirective(card.text)) {
      const sign = spanOf(partOf(card, 0, 1));
      const message = "In a Molpro input, a directive must begin with '!', which starts a comment.";
      report.add('misspelt-directive', sign, message, {
        fix: replacement('Change to !', sign, '!'),
      });
    } else if (waiting.length > 0 && card.kind !== 'open') assign(card);
  }
  assign();
  return found;
}

export function describeSubject(name: string): DirectiveTarget {
  return {
    name,
    loops: [],
    exampleCondition: 'write.throughput>=500MiB/s',
    findObstacle: (directive) =>
      directive === 'steady' || directive === 'search'
        ? `benchlens-${directive} cannot be used here, because an I/O test has no fixed time or rate. Remove it.`
        : undefined,
    does: () => true,
    countIos: () => undefined,
  };
}

export function toPhrase(slice: TextSlice): CommentPart {
  return { text: slice.text, locate: (start, end) => spanOf(partOf(slice, start, end)) };
}

function startsLine({ source, start, text }: InputCard): boolean {
  return lineOf(source, lineAt(source, start)).text.trim() === text.trim();
}

function reportMisplaced({ name, nameSpan }: Directive, report: DirectiveReporter): void {
  const message = `benchlens-${name} must be on a line of its own above an 'iotest' card, with only comments and empty lines between them.`;
  report.add('misplaced-directive', nameSpan, message);
}
