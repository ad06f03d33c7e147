import { EmbeddedActionsParser, tokenMatcher, type IToken } from 'chevrotain';
import { lazy } from '#server/languages/shared/lazy';
import { classifyCards, type OpeningBracePosition, type InputCard } from './card';
import type { IndexedFile, TextSlice } from './slice';
import * as Tokens from './tokens';

/** A card or a brace, as its tokens. */
export interface TokenGroup {
  readonly form: 'fields' | 'title' | 'text' | 'label' | 'row' | 'end' | 'open' | 'close';
  readonly tokens: IToken[];
}

/** One file's cards, braces and comments, in the order of the text. Cards are made on demand. */
export function* parse(source: IndexedFile): Generator<InputCard> {
  const { tokens, groups: skipped } = Tokens.lexer().tokenize(source.text);
  const comments = skipped['comments'] ?? [];
  const joined = withoutContinuedBreaks(tokens, skipped['continuations'] ?? [], source.text);
  const groups = groupTokens(withoutBreaksInLists(joined));
  let next = 0;
  function* commentsBefore(offset: number): Generator<InputCard> {
    for (let token; (token = comments[next]) && token.startOffset < offset; next++) {
      yield { source, start: token.startOffset, text: token.image, kind: 'comment', word: '!' };
    }
  }
  for (const [index, group] of groups.entries()) {
    const slice = joinTokens(source, group);
    yield* commentsBefore(slice.start);
    yield* classifyCards(slice, group.form, braceAfter(slice, groups[index + 1]));
  }
  yield* commentsBefore(Infinity);
}

/** Blanks stand for what lies between the tokens, so that no offset shifts. */
function joinTokens(source: IndexedFile, { tokens }: TokenGroup): TextSlice {
  const start = tokens[0]?.startOffset ?? 0;
  let text = '';
  for (const { startOffset, image } of tokens) text = text.padEnd(startOffset - start) + image;
  return { source, start, text: text.trimEnd() };
}

function braceAfter(
  { source, start, text }: TextSlice,
  next: TokenGroup | undefined,
): OpeningBracePosition {
  if (next?.form !== 'open') return 'none';
  const between = source.text.slice(start + text.length, next.tokens[0]?.startOffset);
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
    if (token.tokenType === Tokens.OpenList) opened.push(index);
    else if (token.tokenType === Tokens.CloseList) ends.set(opened.pop() ?? index, index);
    else if (tokenMatcher(token, Tokens.Open) || tokenMatcher(token, Tokens.Close)) opened = [];
  });
  if (ends.size === 0) return tokens;
  let listEnd = 0;
  return tokens.filter((token, index) => {
    listEnd = Math.max(listEnd, ends.get(index) ?? 0);
    return index >= listEnd || !tokenMatcher(token, Tokens.Separator);
  });
}

/**
 * The grammar is flat, and every sequence of tokens fits it. Braces and blocks are paired later,
 * across included files and with a stack of their own. So an error affects only its own card,
 * and no input can exhaust the call stack.
 */
class InputParser extends EmbeddedActionsParser {
  constructor() {
    super(Tokens.VOCABULARY, { skipValidations: true, maxLookahead: 1 });
    this.performSelfAnalysis();
  }

  readonly groups = this.RULE('groups', (): TokenGroup[] => {
    const groups: TokenGroup[] = [];
    this.MANY(() => {
      const group = this.OR(this.forms);
      if (group) groups.push(group);
    });
    return groups;
  });

  private readonly forms: { ALT: () => TokenGroup | undefined }[] = [
    { ALT: () => void this.CONSUME(Tokens.Separator) },
    { ALT: () => this.SUBRULE(this.fields) },
    { ALT: () => this.SUBRULE(this.text) },
    { ALT: () => ({ form: 'row', tokens: [this.CONSUME(Tokens.Row)] }) },
    { ALT: () => ({ form: 'open', tokens: [this.CONSUME(Tokens.Open)] }) },
    { ALT: () => ({ form: 'close', tokens: [this.CONSUME(Tokens.Close)] }) },
    { ALT: () => ({ form: 'title', tokens: [this.CONSUME(Tokens.Title)] }) },
    { ALT: () => ({ form: 'label', tokens: [this.CONSUME(Tokens.Label)] }) },
    { ALT: () => ({ form: 'end', tokens: [this.CONSUME(Tokens.End)] }) },
  ];

  private readonly fields = this.RULE('fields', (): TokenGroup => {
    const tokens: IToken[] = [];
    this.AT_LEAST_ONE(() => tokens.push(this.CONSUME(Tokens.Piece)));
    return { form: 'fields', tokens };
  });

  private readonly text = this.RULE('text', (): TokenGroup => {
    const tokens = [this.CONSUME(Tokens.TextWord)];
    this.OPTION(() => tokens.push(this.CONSUME(Tokens.FreeText)));
    return { form: 'text', tokens };
  });
}

const inputParser = lazy(() => new InputParser());

function groupTokens(tokens: IToken[]): TokenGroup[] {
  const parser = inputParser();
  parser.input = tokens;
  const groups = parser.groups();
  parser.input = [];
  return groups;
}
