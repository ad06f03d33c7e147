import { groupedBy } from '#common/lists';
import { pastedIn } from '#common/pasted';
import { MOST_FINDINGS } from '#server/languages/shared/report';
import type { Report } from '../findings';
import type { Input } from '../model/input';
import type { Card } from '../syntax/card';
import { spanBetween, type Page } from '../syntax/page';
import { itemsOf } from '../syntax/settings';

const STRING = /'[^'\r\n]*'|"[^"\r\n]*"/g;

/** Outside comments, titles and strings, Molpro's language is ASCII. */
export function checkPasted({ cards, pages }: Input, report: Report): void {
  if (pages.every(({ text }) => !/[\u00a0-\uffff]/.test(text))) return;
  for (const [page, own] of groupedBy(cards, (card) => card.page)) {
    const message = 'This is not the blank or the sign that it looks like.';
    let lastLine = 0;
    for (const { index } of pastedIn(withoutProse(page, own), MOST_FINDINGS)) {
      const span = spanBetween(page, index, index + 1);
      if (span.line !== lastLine) report.add('odd-character', span, message);
      lastLine = span.line;
    }
  }
}

/** As long as the page, with blanks for whatever may be any text. */
function withoutProse({ text }: Page, cards: readonly Card[]): string {
  let kept = '';
  for (const card of cards.filter(isProse)) {
    // A file that is included twice has its cards twice.
    if (card.start < kept.length) break;
    kept += text.slice(kept.length, card.start) + blanked(card);
  }
  return (kept + text.slice(kept.length)).replace(STRING, ({ length }) => ' '.repeat(length));
}

/** A row of two lines is the count and the title of an XYZ geometry. */
function isProse({ kind, text }: Card): boolean {
  if (kind === 'row') return /[\r\n]/.test(text);
  return ['comment', 'title', 'text', 'end'].includes(kind);
}

/** BenchLens itself reads the settings in a comment, and takes any kind of space between them. */
function blanked(card: Card): string {
  const settings = itemsOf(card).reduce(
    (before, { start, text }) => before.padEnd(start - card.start) + text,
    '',
  );
  return settings.padEnd(card.text.length);
}
