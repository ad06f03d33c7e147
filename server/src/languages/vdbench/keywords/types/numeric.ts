import { grouped, shortened } from '#common/words';
import { anyNumber, plainNumber, suffixOf } from '#common/plan/vdbenchNumbers';
import type { Entry } from '#server/languages/vdbench/syntax/tree';
import type { Say, Value } from '#server/languages/vdbench/syntax/value';
import type { Offer, Unit, ValueType } from '../keyword';
import { respell } from './respell';

export interface NumberOptions {
  /** Vdbench cuts off a fraction. Sizes, times and counts are whole unless this says otherwise. */
  readonly whole?: boolean;
  /** `n%` has a meaning of its own. */
  readonly allowsPercent?: true;
  /** Vdbench refuses less. */
  readonly min?: number;
  /** Vdbench refuses more. */
  readonly max?: number;
  readonly multipleOf?: number;
  /** Vdbench does not check the value, but more than this makes no sense. */
  readonly sensibleMax?: number;
  /** What a value below zero does. */
  readonly ifNegative?: string;
  readonly offers?: readonly string[];
}

const NOUNS: Readonly<Record<Unit, string>> = {
  bytes: 'a size, such as 4k or 1g',
  seconds: 'seconds, or minutes as in 5m, or hours as in 1h',
  percent: 'a number from 0 to 100',
  count: 'a whole number',
  rate: 'a number per second',
  number: 'a number',
};

export function number(unit: Unit, options: NumberOptions = {}): ValueType {
  return {
    syntax: NOUNS[unit],
    unit,
    offers: offersOf(options.offers),
    read(value, say) {
      const numbers = readNumbers(value, say, unit, options, 1);
      return numbers?.[0];
    },
  };
}

export function numberList(unit: Unit, options: NumberOptions = {}): ValueType {
  return {
    syntax: `${NOUNS[unit]}, or a list of them`,
    unit,
    offers: offersOf(options.offers),
    read: (value, say) => readNumbers(value, say, unit, options),
  };
}

/** A number, or `(number,divisor)`. */
export function dividedNumber(unit: Unit, options: NumberOptions = {}): ValueType {
  return {
    syntax: `${NOUNS[unit]}, or (value,divisor)`,
    unit,
    offers: offersOf(options.offers),
    read(value, say) {
      const [amount, divisor = 1] = readNumbers(value, say, unit, options, 2) ?? [];
      if (amount === undefined) return undefined;
      if (unit === 'count') return Math.trunc(amount / Math.max(1, divisor));
      if (divisor === 0) return say('invalid-value', 'The second value divides, and cannot be 0.');
      return Math.trunc(amount / divisor);
    },
  };
}

/** Keeps a type's description, and passes what it read through a further rule. */
export function refined(
  type: ValueType,
  rule: (numbers: readonly number[], value: Value, say: Say) => ReturnType<ValueType['read']>,
  syntax: string = type.syntax,
): ValueType {
  return {
    ...type,
    syntax,
    read(value, say) {
      const read = type.read(value, say);
      if (read === undefined) return undefined;
      const numbers = [read].flat().filter((entry) => typeof entry === 'number');
      return rule(numbers, value, say);
    },
  };
}

/** The value's numbers, at most `most` of them, with a word about each that will surprise. */
export function readNumbers(
  value: Value,
  say: Say,
  unit: Unit,
  options: NumberOptions = {},
  most: number = Infinity,
): number[] | undefined {
  const { item, numbers } = value;
  if (numbers.length === 0) return notNumbers(value, say, unit);
  if (!isSound(value, say)) return numbers.slice(0, most);
  if (numbers.length > most) {
    const used =
      most === 1 ? 'one value, so only the first is' : `${most} values, so only those are`;
    say('list-ignored', `${item.keyword}= takes ${used} used.`);
  }
  const isWhole = options.whole ?? (unit === 'bytes' || unit === 'seconds' || unit === 'count');
  const isDubious = item.entries.map((entry) => warnOfEntry(entry, value, say, unit, options));
  const used = numbers.slice(0, most);
  if (isWhole && unit !== 'bytes' && used.some((amount) => amount % 1 !== 0)) {
    const whole = used.map((amount) => Math.trunc(amount)).join(', ');
    say(
      'fraction-dropped',
      `${item.keyword}= takes whole numbers, so this is ${shortened(whole)}.`,
    );
  }
  const read = used.map((amount) => (isWhole ? Math.trunc(amount) || 0 : amount));
  if (!isDubious.includes(true)) warnOfRange(read, value, say, unit, options);
  const fault = read.map((amount) => faultOf(amount, options)).find((text) => text !== undefined);
  return fault === undefined ? read : say('invalid-value', `${item.keyword}= must be ${fault}.`);
}

function offersOf(words: readonly string[] = []): Offer[] {
  return words.map((word) => ({ word }));
}

function notNumbers({ item, raw }: Value, say: Say, unit: Unit): undefined {
  if (item.isList && raw.length > 0 && 'seekpct'.startsWith(item.keyword)) {
    const keyword = { start: item.start, end: item.keywordEnd };
    const message = 'On an rd, only forseekpct= takes parentheses.';
    return say('invalid-value', message, { at: keyword, write: 'forseekpct' });
  }
  const at = item.entries.find((entry) => !entry.isDash);
  if (!at) return say('invalid-value', `${item.keyword}= has an empty list.`);
  const write = respell(at.text, unit);
  const isRange = !item.isList && /^\d\w*-\d\w*$/.test(at.text);
  const advice = isRange ? ' A range needs parentheses and a step, as in (1-8,1).' : '';
  const message = `'${shortened(at.text)}' is no number to Vdbench. ${item.keyword}= takes ${NOUNS[unit]}.`;
  return say('invalid-value', message + advice, { at, write });
}

/** Words among the numbers shift the others out of their places. */
function isSound({ item, numbers, words }: Value, say: Say): boolean {
  const trails = item.isList && !item.isUnclosed && /\)[^(),]+$/.test(item.text);
  if (words.length === 0 && !trails) return true;
  let cause = 'the list mixes words with numbers';
  if (trails) cause = "what follows the ')' joins the list";
  else if (item.entries[0]?.isDash) cause = "'-' in a list is the range sign, never a minus";
  say('corrupt-list', `Vdbench reads this as (${shortened(numbers.join(','))}), because ${cause}.`);
  return false;
}

function warnOfEntry(
  at: Entry,
  { item }: Value,
  say: Say,
  unit: Unit,
  options: NumberOptions,
): boolean {
  const { text } = at;
  const amount = anyNumber(text, item.keyword);
  if (amount === undefined) return false;
  const suffix = plainNumber(text) === undefined ? suffixOf(text) : undefined;
  if (suffix === '%' && !options.allowsPercent) {
    const effect = options.ifNegative === undefined ? '' : `, so ${options.ifNegative}`;
    const message = `Vdbench reads ${text} as ${amount}${effect}. Leave out the % sign.`;
    say('percent-negates', message, { at, write: text.replace('%', '') });
  } else if (/[df]$/i.test(text)) {
    const write = unit === 'seconds' && /d$/i.test(text) ? `${amount * 24}h` : String(amount);
    const meaning = unit === 'seconds' ? `${amount} seconds` : amount;
    const message = `The last letter means nothing to Vdbench: ${text} is ${meaning}.`;
    say('surprising-suffix', message, { at, write });
  } else if (suffix !== undefined && suffix !== '%' && !suits(suffix, unit, item.keyword)) {
    const meaning = `${grouped(amount)}${unit === 'seconds' ? ' seconds' : ''}`;
    const write = suffix === 'k' ? String(Math.round((amount / 1024) * 1000)) : undefined;
    say('surprising-suffix', `Vdbench reads ${text} as ${meaning}.`, { at, write });
  } else {
    return false;
  }
  return true;
}

function suits(suffix: string, unit: Unit, keyword: string): boolean {
  if (unit !== 'seconds') return (unit === 'bytes' || unit === 'number') && suffix !== 'h';
  return suffix === 'h' || anyNumber(`1${suffix}`, keyword) === 60;
}

function warnOfRange(
  numbers: readonly number[],
  { item }: Value,
  say: Say,
  unit: Unit,
  options: NumberOptions,
): void {
  const most = options.sensibleMax ?? (unit === 'percent' ? 100 : Number.MAX_VALUE);
  const isChecked = options.allowsPercent ?? (options.min !== undefined || unit === 'number');
  const odd = numbers.find((amount) => !(amount <= most) || (amount < 0 && !isChecked));
  if (odd === undefined) return;
  const effect = odd < 0 && options.ifNegative !== undefined ? `: ${options.ifNegative}` : '';
  const bounds = most === Number.MAX_VALUE ? 'a number from 0 up' : `from 0 to ${most}`;
  const message = `${item.keyword}= should be ${bounds}, but Vdbench takes ${odd} as it is${effect}.`;
  say('out-of-range', message);
}

function faultOf(amount: number, { min, max, multipleOf }: NumberOptions): string | undefined {
  if (min !== undefined && amount < min) return `at least ${grouped(min)}`;
  if (max !== undefined && amount > max) return `at most ${grouped(max)}`;
  if (multipleOf !== undefined && amount % multipleOf !== 0) return `a multiple of ${multipleOf}`;
  return undefined;
}
