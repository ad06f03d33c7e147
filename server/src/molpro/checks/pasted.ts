import { pastedIn } from '../../common/pasted';
import type { Report } from '../findings';
import type { Input } from '../model/input';
import type { Card } from '../syntax/card';
import { partOf, spanOf, type Stretch } from '../syntax/page';
import { itemsOf } from '../syntax/settings';

/** Outside comments, titles and strings, Molpro's language is ASCII. */
export function checkPasted({ cards, pages }: Input, report: Report): void {
  if (pages.every(({ text }) => !/[^\0-\x7f]/.test(text))) return;
  for (const card of cards) {
    for (const part of partsRead(card)) {
      const [first] = pastedIn(part.text.replace(STRING, (text) => ' '.repeat(text.length)));
      if (!first) continue;
      const span = spanOf(partOf(part, first.index, first.index + 1));
      report.add('odd-character', span, 'This is not the blank or the sign that it looks like.');
    }
  }
}

const STRING = /'[^'\r\n]*'|"[^"\r\n]*"/g;

function partsRead(card: Card): Stretch[] {
  if (card.kind === 'comment') return itemsOf(card).flatMap(({ value }) => value ?? []);
  return ['title', 'text', 'end', 'row'].includes(card.kind) ? [] : [card];
}
