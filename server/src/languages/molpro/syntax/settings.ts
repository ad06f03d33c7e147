import type { Card } from './card';
import { partOf, type Stretch } from './page';

/** `key=value` in an `!io_test` comment. */
export interface Item extends Stretch {
  readonly key: Stretch;
  /** Absent where there is no `=`. */
  readonly value: Stretch | undefined;
}

/** Spelled loosely, the marker needs a setting after it, so that prose about IO_TEST stays prose. */
const MARKERS = [/^!io_test(?![^\s,])/, /^!\s*io_test(?=[\s,]+\w+\s*=)/i];

/** A second `!` begins a remark. After `=` and a blank, another `key=` is not the value. */
const ITEM = /!.*|([^\s,=!]+|(?==))(?:(\s*=(?:\s+(?![\s,]|\w+\s*=))?)((?:"[^"]*"?|[^\s,!"])*))?/g;

/** The `!io_test` that a comment begins with, if it holds settings. */
export function markerOf(card: Card): Stretch | undefined {
  if (card.kind !== 'comment') return undefined;
  const marker = MARKERS.map((pattern) => pattern.exec(card.text)?.[0]).find(Boolean);
  return marker === undefined ? undefined : partOf(card, 0, marker.length);
}

export function itemsOf(comment: Card): Item[] {
  const marker = markerOf(comment);
  if (!marker) return [];
  const rest = partOf(comment, marker.text.length);
  return [...rest.text.matchAll(ITEM)].flatMap(({ index, 0: text, 1: key, 2: sign }) => {
    if (key === undefined) return [];
    const item = partOf(rest, index, index + text.length);
    const value = sign === undefined ? undefined : partOf(item, key.length + sign.length);
    return [{ ...item, key: partOf(item, 0, key.length), value }];
  });
}
