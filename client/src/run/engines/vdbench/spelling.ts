import type { Span } from '../../../../../server/src/common/span';
import type { FlatItem, Plain } from '../../../../../server/src/plan';

/** Vdbench turns these back, wherever they stand in a value. */
const STAND_INS: Readonly<Record<string, string>> = { ' ': '[', ',': '^', '=': '{', '-': '}' };

export function valueOf(value: Plain): string {
  const entries = [value].flat().map((entry) => (typeof entry === 'string' ? word(entry) : entry));
  return entries.length === 1 ? String(entries[0]) : `(${entries.join(',')})`;
}

export function word(text: string): string {
  return text.replace(/[ ,=-]/g, (character) => STAND_INS[character] ?? character);
}

export function textsOf(items: readonly FlatItem[]): string[] {
  return items.map(({ text }) => text);
}

export function spanKey(span: Span | undefined): string {
  return `${span?.file}:${span?.line}:${span?.column}`;
}
