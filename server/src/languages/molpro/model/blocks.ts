// Pairs braces, loops, conditions and procedures.
import type { Fix } from '#common/finding';
import { LimitExceeded, replacement } from '#server/languages/shared/findings';
import { lineBreakOf } from '#common/source';
import type { MolproReporter } from '../findings';
import { LIMITS, MOLPRO_LIMITS } from '../limits';
import { wordSpan, type Card, type Kind } from '../syntax/card';
import { lineAt, lineOf, spanBetween, spanOf } from '../syntax/page';

/** The card that closes each opening one. One that is never closed is absent. */
export type Closers = ReadonlyMap<Card, Card>;

const CLOSING_WORDS: Readonly<Partial<Record<Kind, string>>> = {
  do: 'enddo',
  if: 'endif',
  proc: 'endproc',
};

const OPENING_KINDS: Readonly<Partial<Record<Kind, Kind>>> = {
  enddo: 'do',
  endif: 'if',
  else: 'if',
  endproc: 'proc',
};

/** Free text is documented to take its whole line, but people do write cards after it. */
const CARDS_IN_TEXT = /;\s*(do|if|else|end ?do|end ?if|proc|endproc)\b|;[^;]*\{/i;

/** Each family has its own stack, since nothing says that they must nest in each other. */
export function pairBlocks(cards: readonly Card[], report: MolproReporter): Closers {
  const closers = new Map<Card, Card>();
  const hidesCards = cards.some(
    ({ kind, text }) => (kind === 'text' || kind === 'title') && CARDS_IN_TEXT.test(text),
  );
  const sure = hidesCards ? undefined : report;
  const hasDoubtfulIf = cards.some(({ kind }) => kind === 'doubtfulIf');
  pairBraces(cards, closers, sure);
  pairWords(cards, hasDoubtfulIf ? ['do'] : ['do', 'if'], closers, sure);
  if (hasDoubtfulIf) pairWords(cards, ['if'], closers, undefined);
  pairWords(cards, ['proc'], closers, sure);
  return closers;
}

function pairBraces(
  cards: readonly Card[],
  closers: Map<Card, Card>,
  report?: MolproReporter,
): void {
  const opened: Card[] = [];
  for (const [index, card] of cards.entries()) {
    if (card.kind === 'open') push(opened, card);
    if (card.kind !== 'close') continue;
    const opener = opened.pop();
    if (opener) closers.set(opener, card);
    else if (!isPartOfText(card, cards[index - 1])) {
      const fix = replacement("Remove the '}'", spanOf(card), '');
      report?.add('unbalanced-brace', spanOf(card), "This '}' closes nothing.", { fix });
    }
  }
  for (const card of opened) {
    report?.add('unbalanced-brace', spanOf(card), "This '{' is never closed.");
  }
}

function isPartOfText({ page, start }: Card, before: Card | undefined): boolean {
  return before?.kind === 'text' && lineAt(page, before.start) === lineAt(page, start);
}

function pairWords(
  cards: readonly Card[],
  family: readonly Kind[],
  closers: Map<Card, Card>,
  report: MolproReporter | undefined,
): void {
  const opened: Card[] = [];
  const severity = family.includes('proc') ? 'warning' : 'error';
  const unclosed = (card: Card, next: Card | undefined): void => {
    const closing = CLOSING_WORDS[card.kind] ?? '';
    const where = next?.kind === 'end' ? " before the '---', which ends the input" : '';
    const message = `This '${card.word}' has no '${closing}'${where}.`;
    const fix = closingFix(card, closing, next);
    report?.add('unbalanced-block', wordSpan(card), message, { severity, fix });
  };

  for (const card of cards) {
    if (family.includes(card.kind)) push(opened, card);
    if (card.kind === 'do' && family.includes('do')) checkLoopDepth(card, opened, report);
    const wanted = OPENING_KINDS[card.kind];
    if (wanted === undefined || !family.includes(wanted)) continue;
    const index = opened.findLastIndex(({ kind }) => kind === wanted);
    const opener = opened[index];
    if (!opener) {
      const message = `This '${card.word}' belongs to no '${wanted === 'if' ? 'if … then' : wanted}'.`;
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

function checkLoopDepth(
  card: Card,
  opened: readonly Card[],
  report: MolproReporter | undefined,
): void {
  if (opened.filter(({ kind }) => kind === 'do').length !== MOLPRO_LIMITS.loopDepth + 1) return;
  report?.add('bad-loop', wordSpan(card), `Loops nest at most ${MOLPRO_LIMITS.loopDepth} deep.`);
}

function push(opened: Card[], card: Card): void {
  if (opened.push(card) <= LIMITS.depth) return;
  throw new LimitExceeded(wordSpan(card), `Braces and blocks nest at most ${LIMITS.depth} deep.`);
}

/** Closes a block as late as it can be closed: before `next`, or at the end of its file. */
function closingFix({ page }: Card, closing: string, next: Card | undefined): Fix {
  const lineBreak = lineBreakOf(page.text.slice(0, page.lineStarts[1]));
  const title = `Add '${closing}'`;
  if (next?.page === page) {
    return replacement(title, spanBetween(page, next.start, next.start), closing + lineBreak);
  }
  const end = page.text.length;
  const isLineOpen = lineOf(page, page.lineStarts.length).text !== '';
  const text = isLineOpen ? lineBreak + closing : closing + lineBreak;
  return replacement(title, spanBetween(page, end, end), text);
}
