import { uniqueBy } from '#common/lists';
import { spanInLine, spanKey, touches, type Position, type Span } from '#common/span';
import type { Input } from '../model/input';
import { spanOf } from '../syntax/page';
import { cursorAt, isOnWord, nameAt } from './cursor';

/** The file, the procedure, or each assignment of the variable, that is named at a place. */
export function findDefinitions(input: Input, at: Position): Span[] {
  const file = input.references.find(({ span }) => touches(span, at))?.file;
  if (file) return [spanInLine(file.path, 1, 1, 1)];
  const cursor = cursorAt(input, at);
  if (!cursor?.card) return [];
  const { card, offset } = cursor;
  const called = isOnWord(card, offset) ? input.procedures.get(card.word) : undefined;
  const name = nameAt(cursor)?.text.toLowerCase() ?? '';
  const definitions = called ?? input.variables().get(name) ?? input.procedures.get(name) ?? [];
  // A file that is included twice has its definitions twice.
  return uniqueBy(
    definitions.map((definition) => spanOf(definition.name)),
    spanKey,
  );
}
