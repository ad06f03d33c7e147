import type { Position } from '#common/span';
import type { Input } from '../model/input';
import type { Card } from '../syntax/card';
import { holds, offsetOf, partOf, type Page, type Stretch } from '../syntax/page';

export interface Cursor {
  readonly page: Page;
  readonly offset: number;
  /** Where two cards touch it, the earlier one, unless that is a brace. */
  readonly card: Card | undefined;
}

export function cursorAt(input: Input, at: Position): Cursor | undefined {
  const page = pageAt(input, at.file);
  if (!page) return undefined;
  const offset = offsetOf(page, at);
  const touched = input.cards.filter((card) => card.page === page && holds(card, offset));
  // A comment after a `\` lies inside the card that goes on below it.
  const comment = touched.find(({ kind, start }) => kind === 'comment' && start < offset);
  const card = comment ?? touched.find(({ kind }) => kind !== 'open' && kind !== 'close');
  return { page, offset, card };
}

export function pageAt({ pages }: Input, file: string): Page | undefined {
  return pages.find(({ path }) => path === file);
}

/** The name under the cursor, where it may be that of a variable or a procedure. */
export function nameAt({ card, offset }: Cursor): Stretch | undefined {
  if (!card || card.kind === 'comment' || card.kind === 'end') return undefined;
  for (const { index, 0: text } of card.text.matchAll(/\w+/g)) {
    const name = partOf(card, index, index + text.length);
    if (!holds(name, offset)) continue;
    const isProse = card.kind === 'title' || card.kind === 'text';
    return isProse && card.text[index - 1] !== '$' ? undefined : name;
  }
  return undefined;
}

export function isOnWord({ start, word }: Card, offset: number): boolean {
  return offset <= start + word.length;
}
