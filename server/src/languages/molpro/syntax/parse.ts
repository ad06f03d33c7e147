import { tokenMatcher, type IToken } from 'chevrotain';
import { cardsOf, type Brace, type Card } from './card';
import { parsePhrases, type Phrase } from './grammar';
import type { Page, Stretch } from './page';
import { Close, CloseList, lexer, Open, OpenList, Separator } from './tokens';

/** One file's cards, braces and comments, in the order of the text. Cards are made on demand. */
export function* parse(page: Page): Generator<Card> {
  const { tokens, groups } = lexer().tokenize(page.text);
  const comments = groups['comments'] ?? [];
  const joined = withoutContinuedBreaks(tokens, groups['continuations'] ?? [], page.text);
  const phrases = parsePhrases(withoutBreaksInLists(joined));
  let next = 0;
  function* commentsBefore(offset: number): Generator<Card> {
    for (
      let token = comments[next];
      token && token.startOffset < offset;
      token = comments[++next]
    ) {
      yield { page, start: token.startOffset, text: token.image, kind: 'comment', word: '!' };
    }
  }
  for (const [index, phrase] of phrases.entries()) {
    const stretch = stretchOf(page, phrase);
    yield* commentsBefore(stretch.start);
    yield* cardsOf(stretch, phrase.form, braceAfter(stretch, phrases[index + 1]));
  }
  yield* commentsBefore(Infinity);
}

/** Blanks stand for what lies between the tokens, so that no offset shifts. */
function stretchOf(page: Page, { tokens }: Phrase): Stretch {
  const start = tokens[0]?.startOffset ?? 0;
  let text = '';
  for (const { startOffset, image } of tokens) text = text.padEnd(startOffset - start) + image;
  return { page, start, text: text.trimEnd() };
}

function braceAfter({ page, start, text }: Stretch, next: Phrase | undefined): Brace {
  if (next?.form !== 'open') return 'none';
  const between = page.text.slice(start + text.length, next.tokens[0]?.startOffset);
  return /[\r\n;]/.test(between) ? 'later' : 'at-once';
}

/** A comment may stand between a `\` and the line break that it cancels. */
function withoutContinuedBreaks(tokens: IToken[], continuations: IToken[], text: string): IToken[] {
  const cancelled = new Set<number>();
  const rest = /![^\r\n]*/y;
  for (const { startOffset, image } of continuations) {
    rest.lastIndex = startOffset + image.length;
    if (!/[\r\n]/.test(image) && rest.test(text)) cancelled.add(rest.lastIndex);
  }
  return cancelled.size === 0
    ? tokens
    : tokens.filter((token) => !cancelled.has(token.startOffset));
}

/** Data in `[…]` may span lines. A `[` that is never closed joins nothing. */
function withoutBreaksInLists(tokens: IToken[]): IToken[] {
  const ends = new Map<number, number>();
  let opened: number[] = [];
  tokens.forEach((token, index) => {
    if (token.tokenType === OpenList) opened.push(index);
    else if (token.tokenType === CloseList) ends.set(opened.pop() ?? index, index);
    else if (tokenMatcher(token, Open) || tokenMatcher(token, Close)) opened = [];
  });
  if (ends.size === 0) return tokens;
  let listEnd = 0;
  return tokens.filter((token, index) => {
    listEnd = Math.max(listEnd, ends.get(index) ?? 0);
    return index >= listEnd || !tokenMatcher(token, Separator);
  });
}
