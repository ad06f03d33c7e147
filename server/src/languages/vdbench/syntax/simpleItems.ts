// Nearly every item is `keyword=word` or `keyword=(word,word)`, with its keyword in lower case.
// Reading those without tokens is several times faster. The grammar gives the same items for them.
import { indentOf } from '#common/plan/vdbenchText';
import type { ValueEntry, ItemSyntax } from './tree';

/** Printable ASCII, except the signs of the language, its quote, and the stand-ins `[^{}`. */
const ORDINARY = String.raw`!#-'*+./-<>-Z\\\]_-z|~`;
const WORD = `[${ORDINARY}]+`;

/** Outside a list, a hyphen makes no range. */
const SIMPLE_ITEM = new RegExp(
  String.raw`[a-z_]+=(?:[${ORDINARY}-]+|\(${WORD}(?:,${WORD})*\))(?=,|$)`,
  'y',
);

/** Items that recur are seen again soon, so a small table finds them. */
const MAX_RECENT_ITEMS = 4096;

/** Most items of a profile recur, with the same text at the same offset. Those share their syntax. */
export class RecentItems {
  readonly #byOffset = new Map<number, Map<string, ItemSyntax>>();
  #count = 0;

  find(text: string, start: number): ItemSyntax | undefined {
    return this.#byOffset.get(start)?.get(text);
  }

  add(text: string, item: ItemSyntax): void {
    if (++this.#count > MAX_RECENT_ITEMS) {
      this.#byOffset.clear();
      this.#count = 0;
    }
    const known = this.#byOffset.get(item.start);
    if (known) known.set(text, item);
    else this.#byOffset.set(item.start, new Map([[text, item]]));
  }
}

/** The simple items that a statement begins with. A comma or the statement's end follows each. */
export function readSimpleItems(text: string, recent: RecentItems | undefined): ItemSyntax[] {
  const items: ItemSyntax[] = [];
  let start = indentOf(text);
  while (start < text.length) {
    SIMPLE_ITEM.lastIndex = start;
    if (!SIMPLE_ITEM.test(text)) break;
    const written = text.slice(start, SIMPLE_ITEM.lastIndex);
    // The first item is mostly a name, which never recurs.
    const table = items.length > 0 ? recent : undefined;
    let item = table?.find(written, start);
    if (!item) {
      item = readSimpleItem(written, start);
      table?.add(written, item);
    }
    items.push(item);
    start = item.end + 1;
  }
  return items;
}

function readSimpleItem(written: string, start: number): ItemSyntax {
  const equals = written.indexOf('=');
  const text = written.slice(equals + 1);
  const valueStart = start + equals + 1;
  const end = start + written.length;
  const isList = text[0] === '(';
  return {
    start,
    end,
    keyword: written.slice(0, equals),
    keywordEnd: valueStart - 1,
    valueStart,
    text,
    isList,
    isUnclosed: false,
    entries: isList
      ? readEntries(text, valueStart)
      : [{ start: valueStart, end, text, isDash: false }],
    meaning: undefined,
  };
}

function readEntries(list: string, listStart: number): ValueEntry[] {
  let end = listStart;
  return list
    .slice(1, -1)
    .split(',')
    .map((text) => {
      const start = end + 1;
      end = start + text.length;
      return { start, end, text, isDash: false };
    });
}
