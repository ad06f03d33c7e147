import type { Link } from '#server/languages/shared/features';
import { spanInLine, spanKey, touches, type Position, type Span } from '#common/span';
import type { Input } from '../model/input';
import { spanOf } from '../syntax/page';
import { cursorAt, isOnWord, nameAt } from './cursor';

/** The file, the procedure, or each assignment of the variable, that is named at a place. */
export function targetsAt(input: Input, at: Position): Span[] {
  const file = input.references.find(({ span }) => touches(span, at))?.file;
  if (file) return [spanInLine(file.path, 1, 1, 1)];
  const cursor = cursorAt(input, at);
  if (!cursor?.card) return [];
  const { card, offset } = cursor;
  const called = isOnWord(card, offset) ? input.procedures.get(card.word) : undefined;
  const name = nameAt(cursor)?.text.toLowerCase() ?? '';
  const definitions = called ?? input.variables().get(name) ?? input.procedures.get(name) ?? [];
  return distinct(definitions.map((definition) => spanOf(definition.name)));
}

export function linksOf({ references }: Input, file: string): Link[] {
  const links = references.flatMap(({ span, file: target }) =>
    target && span.file === file ? [{ span, path: target.path }] : [],
  );
  return [...new Map(links.map((link) => [spanKey(link.span), link])).values()];
}

/** A file that is included twice has its definitions twice. */
function distinct(spans: readonly Span[]): Span[] {
  return [...new Map(spans.map((span) => [spanKey(span), span])).values()];
}
