import { splitLines } from '../../common/source';
import { touches, type Position } from '../../common/span';
import type { Kind } from '../keywords/keyword';
import { itemSpan, type Definition, type Item } from '../model/definition';
import type { Profile } from '../model/profile';
import { spanOf } from '../syntax/stream';
import type { Entry } from '../syntax/tree';

export interface Spot {
  /** The definition that the position is in, or that an item written there would join. */
  readonly definition: Definition;
  readonly item: Item | undefined;
}

export function spotAt({ general, definitions }: Profile, position: Position): Spot {
  let latest = general;
  for (const definition of [general, ...definitions]) {
    const { head, items } = definition;
    for (let index = head ? -1 : 0; index < items.length; index++) {
      const item = index < 0 ? head : items[index];
      if (!item) continue;
      const { lines } = item.statement;
      if (lines[0].file !== position.file) continue;
      if (lines[0].number > position.line) return { definition: latest, item: undefined };
      // Working out a span is the costly part, and only items near the position need one.
      if (lines[0].number + 1 <= position.line && lines.length === 1) {
        latest = definition;
        continue;
      }
      const span = itemSpan(item);
      if (touches(span, position)) return { definition, item };
      if (
        span.line < position.line ||
        (span.line === position.line && span.column < position.column)
      )
        latest = definition;
    }
  }
  return { definition: latest, item: undefined };
}

export function entryAt({ statement, syntax }: Item, position: Position): Entry | undefined {
  return syntax.entries.find(
    (entry) => !entry.isDash && touches(spanOf(statement, entry), position),
  );
}

export function linesOf({ text }: Profile, file: string): string[] {
  return splitLines(text.sources.find(({ path }) => path === file)?.text ?? '');
}

/** Every item, the naming ones included, that begins in a file. */
export function* itemsIn(
  { general, definitions }: Profile,
  file?: string,
): Generator<{ definition: Definition; item: Item }> {
  for (const definition of [general, ...definitions]) {
    for (const item of definition.head
      ? [definition.head, ...definition.items]
      : definition.items) {
      if (file === undefined || item.statement.lines[0].file === file) yield { definition, item };
    }
  }
}

export function referredKind(item: Item): Kind | undefined {
  return item.keyword?.type.refersTo;
}
