// Reads an option's value as fio's parser does, with all that it lets pass.
import type { Plain } from '#common/plan/plan';
import { grouped, listed } from '#common/words';
import { stripEnd } from '../syntax/parse';
import { readFraction, readInteger, readMicroseconds, readSize, type KbBase } from './numbers';
import type { ChoiceType, NumberType, ValueType } from './option';

/** `problem` completes a sentence that begins with the option's name. */
export type ReadValue =
  | { readonly value: Plain | undefined; readonly problem?: undefined }
  | { readonly value?: undefined; readonly problem: string };

/** `text` is what follows `=`. What it leaves out keeps the value from `before`. */
export function readValue(
  type: ValueType,
  text: string | undefined,
  base: KbBase,
  before?: Plain,
): ReadValue {
  if (type.kind === 'flag' && text === undefined) return { value: true };
  if (type.kind === 'text' && type.isOptional) return { value: text ?? before ?? '' };
  if (!text) return { problem: `needs a value: ${describeType(type)}` };
  switch (type.kind) {
    case 'flag':
    case 'boolean':
      return readSwitch(text, type.kind === 'boolean', before);
    case 'number':
      return readNumbers(type, text, base, before);
    case 'sizeRanges':
      return readRanges(text, base, before);
    case 'choice':
      return readChoice(type, text);
    case 'fractions': {
      const { most, max } = type;
      const value = text
        .split(':', most)
        .flatMap((part) => readFraction(part) ?? [])
        .filter((amount) => max === undefined || (amount >= 0 && amount <= max));
      if (value.length === 0) return { problem: `takes ${describeType(type)}` };
      return { value: most === 1 ? value[0] : value };
    }
    case 'text': {
      const problem = type.check?.(text);
      return problem ? { problem } : { value: text };
    }
    case 'obsolete':
      return { value: undefined };
  }
}

export function describeType(type: ValueType): string {
  switch (type.kind) {
    case 'flag':
      return 'no value, 0 or 1';
    case 'boolean':
      return '0 or 1';
    case 'number':
      return describeNumber(type);
    case 'sizeRanges':
      return 'a range of sizes such as 4k-64k';
    case 'choice':
      return listed(Object.keys(type.choices), 'or', 24);
    case 'fractions': {
      const what = type.most === 1 ? 'a number' : `up to ${type.most} numbers`;
      const range = type.max === undefined ? '' : ` from 0 to ${type.max}`;
      return what + range + (type.most === 1 ? '' : ', with colons between them');
    }
    case 'text':
      return {
        path: 'a path',
        paths: 'paths with colons between them',
        command: 'a command',
        '': 'text',
      }[type.form ?? ''];
    case 'obsolete':
      return 'nothing';
  }
}

function describeNumber({ unit, min, max, isPowerOfTwo, takesShare }: NumberType): string {
  if (unit === 'seconds') return 'a time such as 30s, 10m or 2h';
  if (unit === 'microseconds') return 'a time such as 500us, 10ms or 1s';
  if (takesShare) return 'a size such as 4k or 10g, or a percentage';
  const what = unit === 'bytes' ? 'a size' : 'a whole number';
  if (isPowerOfTwo) return `${what} that is a power of 2`;
  if (max !== undefined) return `${what} from ${grouped(min ?? 0)} to ${grouped(max)}`;
  if (unit === 'bytes' && (min ?? 0) <= 1) return 'a size such as 4k or 1m';
  return min === undefined ? what : `${what} of at least ${grouped(min)}`;
}

/** fio tries the text from each separator on, and is content if one try succeeds. */
function listTries(text: string, separators = ',:-'): string[] {
  if (text.length < 128 && !/[,:-]/.test(text)) return [text];
  const tries = [text];
  for (let rest = text; tries.length < 64; tries.push(rest)) {
    const from = rest;
    const sign = separators.split('').find((one) => from.includes(one));
    if (sign === undefined) break;
    rest = rest.slice(rest.indexOf(sign) + 1);
  }
  return tries.map((one) => one.slice(0, 127).replace(/,.*/s, ''));
}

function readSwitch(text: string, isStrict: boolean, before: Plain | undefined): ReadValue {
  const amounts = listTries(text)
    .map(readInteger)
    .map((amount) => (isStrict && ((amount ?? 0) | 0) > 1 ? undefined : amount));
  if (amounts.every((amount) => amount === undefined)) return { problem: 'takes 0 or 1' };
  return { value: amounts[0] === undefined ? before : amounts[0] !== 0 };
}

function readNumbers(
  type: NumberType,
  text: string,
  base: KbBase,
  before: Plain | undefined,
): ReadValue {
  const refuse = (): ReadValue => ({ problem: `takes ${describeType(type)}` });
  if (text.endsWith('z'))
    return type.takesShare && /^\d+z$/.test(text) ? { value: text } : refuse();
  const amounts = listTries(text).map((part) => readNumber(type, part, base));
  const found = amounts.filter((amount) => amount !== undefined);
  const last = found.at(-1);
  if (last === undefined) return refuse();
  if (type.takesShare && last < 0 && last >= -101) return { value: `${-1 - last}%` };
  if (type.keepsLast || amounts.length === 1) return { value: last };
  if (type.slots === undefined) return { value: amounts[0] ?? before };
  const old = [before ?? 0].flat();
  const slots = Array.from({ length: type.slots }, (_, index) => {
    const isHigh = type.slots === 2 && index === 1;
    const from = isHigh ? amounts.length - 1 : Math.min(index, amounts.length - 1);
    return amounts[from] ?? Number(old[index] ?? old[0]);
  });
  return { value: new Set(slots).size === 1 ? slots[0] : slots };
}

/** Times come back in seconds. */
function readNumber(type: NumberType, text: string, base: KbBase): number | undefined {
  const { unit, min, max, is64Bit, isPowerOfTwo } = type;
  const isTime = unit === 'seconds' || unit === 'microseconds';
  const whole = isTime ? readMicroseconds(text, unit === 'seconds') : readSize(text, base);
  if (whole === undefined) return undefined;
  const signed = is64Bit ? whole : whole | 0;
  // A negative number counts as a very large one, except in comparisons of 32 bits.
  const compared = is64Bit && signed < 0 ? Infinity : signed;
  if (compared < (min ?? -Infinity) || compared > (max ?? Infinity)) return undefined;
  if (isPowerOfTwo && !Number.isInteger(Math.log2(whole))) return undefined;
  const stored = whole < 0 || is64Bit ? signed : signed >>> 0;
  return isTime ? stored / 1e6 : stored;
}

/** (low, high), or that for each of reads, writes and trims. */
function readRanges(text: string, base: KbBase, before: Plain | undefined): ReadValue {
  const ranges = listTries(text, ',').map((part) => {
    const at = part.includes('-') ? part.indexOf('-') : part.indexOf(':');
    const [low, high] = [part.slice(0, at), part.slice(at + 1)].map((one) => readSize(one, base));
    if (at < 0 || low === undefined || high === undefined) return undefined;
    return [Math.min(low, high), Math.max(low, high)];
  });
  if (!ranges.some(Boolean)) return { problem: 'takes a range of sizes such as 4k-64k' };
  const old = [before ?? [0, 0]].flat().map(Number);
  const slots = [0, 1, 2].map((index) => {
    const start = (2 * index) % old.length;
    return ranges[Math.min(index, ranges.length - 1)] ?? old.slice(start, start + 2);
  });
  return { value: new Set(slots.map(String)).size === 1 ? slots[0] : slots.flat() };
}

function readChoice(type: ChoiceType, text: string): ReadValue {
  const { choices, synonyms = {}, isList, checkSuffix } = type;
  const chosen = (isList ? text.split(',') : [text])
    .map((part) => part.replace(/[,:].*/s, ''))
    .map((word) => (Object.hasOwn(synonyms, word) ? (synonyms[word] ?? word) : word))
    .filter((word) => Object.hasOwn(choices, word))
    .join(',');
  if (chosen === '') return { problem: `takes ${describeType(type)}` };
  const colon = text.indexOf(':');
  const suffix = colon < 0 || !checkSuffix ? undefined : cleanText(text.slice(colon + 1));
  const problem = checkSuffix?.(chosen, suffix);
  if (problem) return { problem };
  return { value: suffix === undefined ? chosen : `${chosen}:${suffix}` };
}

/** Some values are trimmed once more, which also cuts a comment sign that a variable brought. */
export function cleanText(text: string): string {
  return stripEnd(text.replace(/^[ \t-\r]+|[#;].*/gs, ''));
}
