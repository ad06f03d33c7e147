import { splitFields, type InputCard } from '../syntax/card';
import { partOf, type TextSlice } from '../syntax/slice';

/** One amount of a `memory` card, such as `500,m` or `ga=2g`. */
export interface MemoryAmount {
  name?: TextSlice;
  value?: TextSlice;
  unit?: TextSlice;
}

export const WORD_BYTES = 8;

const NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[de][+-]?\d+)?/i;
const FACTORS: Readonly<Record<string, number>> = { k: 1e3, m: 1e6, g: 1e9 };

export function parseAmounts(card: InputCard): MemoryAmount[] {
  const fields = splitFields(card);
  const amounts: MemoryAmount[] = [];
  for (const [index, field] of fields.entries()) {
    if (field.text === '=') continue;
    const last = amounts.at(-1);
    if (fields[index + 1]?.text === '=') amounts.push({ name: field });
    else if (last && !last.value) Object.assign(last, withUnit(field));
    else if (last && !last.unit && /^[a-z]+$/i.test(field.text)) last.unit = field;
    else amounts.push(withUnit(field));
  }
  return amounts;
}

/** A number as Fortran writes one, with `d` or `e` before its exponent. */
export function parseNumber(text: string): number | undefined {
  return NUMBER.exec(text)?.[0] === text ? Number(text.replace(/d/i, 'e')) : undefined;
}

/** Absent without a unit, since versions of Molpro differ on what a bare number counts. */
export function countWords({ value, unit }: MemoryAmount): number | undefined {
  const amount = parseNumber(value?.text ?? '');
  const factor = FACTORS[unit?.text.charAt(0).toLowerCase() ?? ''];
  return amount === undefined || factor === undefined ? undefined : Math.round(amount * factor);
}

function withUnit(field: TextSlice): MemoryAmount {
  const length = NUMBER.exec(field.text)?.[0].length ?? 0;
  if (length === 0 || !/^[a-z]+$/i.test(field.text.slice(length))) return { value: field };
  return { value: partOf(field, 0, length), unit: partOf(field, length) };
}
