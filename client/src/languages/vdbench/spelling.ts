import type { FlatItem, Plain } from '#common/plan';
import { escapeWord, unescapeWord } from '#common/plan/vdbenchText';
import type { Span } from '#common/span';

export function escapeValue(value: Plain): string {
  const entries = [value]
    .flat()
    .map((entry) => (typeof entry === 'string' ? escapeWord(entry) : entry));
  return entries.length === 1 ? String(entries[0]) : `(${entries.join(',')})`;
}

/** The words of an item's value, with the escaped characters restored. */
export function unescapeWords({ text }: FlatItem): string[] {
  const value = text.slice(text.indexOf('=') + 1);
  const words = value.startsWith('(') ? value.replace(/^\(|\)$/g, '').split(',') : [value];
  return words.filter((entry) => entry !== '').map(unescapeWord);
}

export function textsOf(items: readonly FlatItem[]): string[] {
  return items.map(({ text }) => text);
}

export function spanKey(span: Span | undefined): string {
  return `${span?.file}:${span?.line}:${span?.column}`;
}
