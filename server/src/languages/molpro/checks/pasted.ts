import { groupedBy } from '#common/lists';
import { pastedIn } from '#common/pasted';
import { UNDECODED } from '#common/source';
import { MOST_FINDINGS, reportUndecoded } from '#server/languages/shared/findings';
import type { MolproReporter } from '../findings';
import type { Input } from '../model/input';
import type { Card } from '../syntax/card';
import { spanBetween, partOf, spanOf, type Page } from '../syntax/page';
import { itemsOf } from '../syntax/settings';

const STRING = /'[^'\r\n]*'|"[^"\r\n]*"/g;

/** In a geometry file: the count and the title line of the XYZ format, and comments. */
const GEOMETRY_PROSE = /^\s*\d+[ \t;]*(?:\r\n?|\n).*|!.*/g;

/** Outside comments, titles and strings, Molpro's language is ASCII. */
export function checkPasted({ cards, pages }: Input, report: MolproReporter): void {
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

/** Bytes that are not UTF-8 are harmless only in comments, titles and free text. */
export function checkDecoded({ cards, references }: Input, report: MolproReporter): void {
  for (const card of cards.filter(({ text }) => text.includes(UNDECODED))) {
    const index = (isProse(card) ? blanked(card) : card.text).indexOf(UNDECODED);
    if (index >= 0) reportUndecoded(spanOf(partOf(card, index, index + 1)), report);
  }
  for (const { card, file, span } of references) {
    const geometry = card.kind === 'include' ? '' : (file?.text ?? '');
    if (geometry.replace(GEOMETRY_PROSE, '').includes(UNDECODED)) reportUndecoded(span, report);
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
