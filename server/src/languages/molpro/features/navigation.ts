import { uniqueBy } from '#common/lists';
import { spanInLine, spanKey, touches, type Position, type Span } from '#common/span';
import type { InputModel } from '../model/input';
import type { InputCard } from '../syntax/card';
import {
  contains,
  lineOf,
  partOf,
  spanOf,
  type IndexedFile,
  type TextSlice,
} from '../syntax/slice';

export interface CardCursor {
  readonly source: IndexedFile;
  readonly offset: number;
  readonly line: TextSlice;
  /** Where two cards touch it, the earlier one, unless that is a brace. */
  readonly card: InputCard | undefined;
}

/** The file, the procedure, or each assignment of the variable, that is named at a place. */
export function findDefinitions(input: InputModel, at: Position): Span[] {
  const file = input.references.find(({ span }) => touches(span, at))?.file;
  if (file) return [spanInLine(file.path, 1, 1, 1)];
  const cursor = locateCursor(input, at);
  if (!cursor?.card) return [];
  const { card, offset } = cursor;
  const called = isOnWord(card, offset) ? input.procedures.get(card.word) : undefined;
  const name = findNameAt(cursor)?.text.toLowerCase() ?? '';
  const definitions = called ?? input.variables().get(name) ?? input.procedures.get(name) ?? [];
  const spans = definitions.map((definition) => spanOf(definition.name));
  // A file that is included twice has its definitions twice.
  return uniqueBy(spans, spanKey);
}

export function locateCursor(input: InputModel, at: Position): CardCursor | undefined {
  const source = input.sources.find(({ path }) => path === at.file);
  if (!source) return undefined;
  const line = lineOf(source, at.line);
  const offset = line.start + Math.min(at.column - 1, line.text.length);
  const touched = input.cards.filter((card) => card.source === source && contains(card, offset));
  // A comment after a `\` lies inside the card that goes on below it.
  const comment = touched.find(({ kind, start }) => kind === 'comment' && start < offset);
  const card = comment ?? touched.find(({ kind }) => kind !== 'open' && kind !== 'close');
  return { source, offset, line, card };
}

/** The name under the cursor, where it may be that of a variable or a procedure. */
export function findNameAt({ card, offset }: CardCursor): TextSlice | undefined {
  if (!card || card.kind === 'comment' || card.kind === 'end') return undefined;
  for (const { index, 0: text } of card.text.matchAll(/\w+/g)) {
    const name = partOf(card, index, index + text.length);
    if (!contains(name, offset)) continue;
    const isProse = card.kind === 'title' || card.kind === 'text';
    return isProse && card.text[index - 1] !== '$' ? undefined : name;
  }
  return undefined;
}

export function isOnWord({ start, word }: InputCard, offset: number): boolean {
  return offset <= start + word.length;
}
