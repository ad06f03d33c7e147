// Pairs braces, loops, conditions and procedures.
import type { Fix } from '#common/finding';
import { LimitExceeded, replacement } from '#server/languages/shared/findings';
import { lineBreakOf } from '#common/source';
import type { MolproReporter } from '../findings';
import { LIMITS, MOLPRO_LIMITS } from '../limits';
import { wordSpan, type InputCard, type CardKind } from '../syntax/card';
import { lineAt, lineOf, spanBetween, spanOf } from '../syntax/slice';

type ClosingCards = Map<InputCard, InputCard>;

const CLOSING_WORDS: Readonly<Partial<Record<CardKind, string>>> = {
  do: 'enddo',
  if: 'endif',
  proc: 'endproc',
};

const OPENING_KINDS: Readonly<Partial<Record<CardKind, CardKind>>> = {
  enddo: 'do',
  endif: 'if',
  else: 'if',
  endproc: 'proc',
};

/** Free text is documented to take its whole line, but people do write cards after it. */
const CARDS_IN_TEXT = /;\s*(do|if|else|end ?do|end ?if|proc|endproc)\b|;[^;]*\{/i;

/** Each family has its own stack, since nothing says that they must nest in each other. */
export function pairBlocks(cards: readonly InputCard[], report: MolproReporter): ClosingCards {
  const closers: ClosingCards = new Map();
  const hidesCards = cards.some(
    ({ kind, text }) => (kind === 'text' || kind === 'title') && CARDS_IN_TEXT.test(text),
  );
  const sure = hidesCards ? undefined : report;
  const hasAmbiguousIf = cards.some(({ kind }) => kind === 'ambiguousIf');
  pairBraces(cards, closers, sure);
  pairWords(cards, hasAmbiguousIf ? ['do'] : ['do', 'if'], closers, sure);
  if (hasAmbiguousIf) pairWords(cards, ['if'], closers);
  pairWords(cards, ['proc'], closers, sure);
  return closers;
}

function pairBraces(
  cards: readonly InputCard[],
  closers: ClosingCards,
  report?: MolproReporter,
): void {
  const opened: InputCard[] = [];
  for (const [index, card] of cards.entries()) {
    if (card.kind === 'open') push(opened, card);
    if (card.kind !== 'close') continue;
    const opener = opened.pop();
    if (opener) closers.set(opener, card);
    else if (!isPartOfText(card, cards[index - 1])) {
      const fix = replacement("Remove the '}'", spanOf(card), '');
      report?.add('unbalanced-brace', spanOf(card), "This '}' has no matching '{'.", { fix });
    }
  }
  for (const card of opened) {
    report?.add('unbalanced-brace', spanOf(card), "This '{' is never closed.");
  }
}

function isPartOfText({ source, start }: InputCard, before: InputCard | undefined): boolean {
  return before?.kind === 'text' && lineAt(source, before.start) === lineAt(source, start);
}

function pairWords(
  cards: readonly InputCard[],
  family: readonly CardKind[],
  closers: ClosingCards,
  report?: MolproReporter,
): void {
  const opened: InputCard[] = [];
  const { loopDepth } = MOLPRO_LIMITS;
  const severity = family.includes('proc') ? 'warning' : 'error';
  const unclosed = (card: InputCard, next: InputCard | undefined): void => {
    const closing = CLOSING_WORDS[card.kind] ?? '';
    const where = next?.kind === 'end' ? " before the '---', which ends the input" : '';
    const message = `This '${card.word}' has no matching '${closing}'${where}.`;
    const fix = closingFix(card, closing, next);
    report?.add('unbalanced-block', wordSpan(card), message, { severity, fix });
  };

  for (const card of cards) {
    if (family.includes(card.kind)) push(opened, card);
    if (card.kind === 'do' && opened.filter(({ kind }) => kind === 'do').length === loopDepth + 1) {
      report?.add(
        'bad-loop',
        wordSpan(card),
        `Loops can be nested at most ${loopDepth} levels deep.`,
      );
    }
    const wanted = OPENING_KINDS[card.kind];
    if (wanted === undefined || !family.includes(wanted)) continue;
    const index = opened.findLastIndex(({ kind }) => kind === wanted);
    const opener = opened[index];
    if (!opener) {
      const message = `This '${card.word}' has no matching '${wanted === 'if' ? 'if … then' : wanted}'.`;
      report?.add('unbalanced-block', wordSpan(card), message, { severity });
      continue;
    }
    for (const inner of opened.splice(index + 1)) unclosed(inner, card);
    if (card.kind === 'else') continue;
    closers.set(opener, card);
    opened.pop();
  }
  const last = cards.at(-1);
  for (const card of opened) unclosed(card, last?.kind === 'end' ? last : undefined);
}

function push(opened: InputCard[], card: InputCard): void {
  if (opened.push(card) <= LIMITS.depth) return;
  throw new LimitExceeded(
    wordSpan(card),
    `Braces and blocks can be nested at most ${LIMITS.depth} levels deep.`,
  );
}

/** Closes a block as late as it can be closed: before `next`, or at the end of its file. */
function closingFix({ source }: InputCard, closing: string, next: InputCard | undefined): Fix {
  const lineBreak = lineBreakOf(source.text.slice(0, source.lineStarts[1]));
  const title = `Add '${closing}'`;
  if (next?.source === source) {
    return replacement(title, spanBetween(source, next.start, next.start), closing + lineBreak);
  }
  const end = source.text.length;
  const isLineOpen = lineOf(source, source.lineStarts.length).text !== '';
  const text = isLineOpen ? lineBreak + closing : closing + lineBreak;
  return replacement(title, spanBetween(source, end, end), text);
}
