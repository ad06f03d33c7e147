import type { Plain } from '#common/plan/plan';
import { anyNumber, plainNumber, suffixOf, suffixedNumber } from '#common/plan/vdbenchNumbers';
import { counted, grouped, shortened } from '#common/words';
import type { ValueEntry } from '#server/languages/vdbench/syntax/tree';
import type { ReportProblem, Value } from '#server/languages/vdbench/syntax/value';
import type { Unit, ValueType } from '../keyword';

interface NumberOptions {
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
  seconds: 'seconds without a unit, minutes as in 5m, or hours as in 1h',
  percent: 'a number from 0 to 100',
  count: 'a whole number',
  rate: 'a number per second',
  number: 'a number',
};

const VALUE_NAMES: Readonly<Record<Unit, string>> = {
  bytes: 'size',
  seconds: 'time',
  percent: 'percentage',
  count: 'number',
  rate: 'rate',
  number: 'number',
};

const SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600 };

export function number(unit: Unit, options: NumberOptions = {}): ValueType {
  return {
    syntax: NOUNS[unit],
    unit,
    offers: (options.offers ?? []).map((word) => ({ word })),
    read: (value, report) => readNumbers(value, report, unit, options, 1)?.[0],
  };
}

export function numberList(unit: Unit, options: NumberOptions = {}): ValueType {
  return {
    ...number(unit, options),
    syntax: `${NOUNS[unit]}, or a list of them`,
    read: (value, report) => readNumbers(value, report, unit, options),
  };
}

/** A number, or `(number,divisor)`. */
export function dividedNumber(unit: Unit, options: NumberOptions = {}): ValueType {
  return {
    ...number(unit, options),
    syntax: `${NOUNS[unit]}, or (value,divisor)`,
    read(value, report) {
      const [amount, divisor = 1] = readNumbers(value, report, unit, options, 2) ?? [];
      if (amount === undefined) return undefined;
      if (unit === 'count') return Math.trunc(amount / Math.max(1, divisor));
      if (divisor === 0)
        return report('invalid-value', 'The second value is a divisor, so it cannot be 0.');
      return Math.trunc(amount / divisor);
    },
  };
}

/** Keeps a type's description, and passes what it read through a further rule. */
export function refine(
  type: ValueType,
  rule: (numbers: readonly number[], value: Value, report: ReportProblem) => Plain | undefined,
  syntax: string = type.syntax,
): ValueType {
  return {
    ...type,
    syntax,
    read(value, report) {
      const read = type.read(value, report);
      if (read === undefined) return undefined;
      const numbers = [read].flat().filter((entry) => typeof entry === 'number');
      return rule(numbers, value, report);
    },
  };
}

/** The value's numbers, at most `most` of them, with a warning for each that Vdbench misreads. */
export function readNumbers(
  value: Value,
  report: ReportProblem,
  unit: Unit,
  options: NumberOptions = {},
  max: number = Infinity,
): number[] | undefined {
  const { item, numbers } = value;
  if (numbers.length === 0) return reportNotNumeric(value, report, unit);
  if (!checkListIntact(value, report)) return numbers.slice(0, max);
  if (numbers.length > max) {
    const used =
      max === 1 ? 'one value, so only the first is' : `${max} values, so only the first ${max} are`;
    report('list-ignored', `${item.keyword}= takes ${used} used.`);
  }
  const isWhole = options.whole ?? (unit === 'bytes' || unit === 'seconds' || unit === 'count');
  const isDubious = item.entries.map((entry) => warnOfEntry(entry, value, report, unit, options));
  const used = numbers.slice(0, max);
  if (isWhole && unit !== 'bytes' && used.some((amount) => amount % 1 !== 0)) {
    const whole = used.map((amount) => Math.trunc(amount)).join(', ');
    report(
      'fraction-dropped',
      `${item.keyword}= takes whole numbers, so Vdbench reads this as ${shortened(whole)}.`,
    );
  }
  const read = used.map((amount) => (isWhole ? Math.trunc(amount) || 0 : amount));
  if (!isDubious.includes(true)) warnOfRange(read, value, report, unit, options);
  const fault = read
    .map((amount) => findViolatedBound(amount, options))
    .find((text) => text !== undefined);
  return fault === undefined ? read : report('invalid-value', `${item.keyword}= must be ${fault}.`);
}

function reportNotNumeric({ item, raw }: Value, report: ReportProblem, unit: Unit): undefined {
  if (item.isList && raw.length > 0 && 'seekpct'.startsWith(item.keyword)) {
    const keyword = { start: item.start, end: item.keywordEnd };
    const message = 'On an rd, only forseekpct= takes parentheses.';
    return report('invalid-value', message, { at: keyword, write: 'forseekpct' });
  }
  const at = item.entries.find((entry) => !entry.isDash);
  if (!at) return report('invalid-value', `${item.keyword}= has an empty list.`);
  const write = respell(at.text, unit);
  const isRange = !item.isList && /^\d\w*-\d\w*$/.test(at.text);
  const advice = isRange ? ' A range needs parentheses and a step, as in (1-8,1).' : '';
  const fault =
    at.text === ''
      ? 'The value is missing'
      : `'${shortened(at.text)}' is not a valid ${VALUE_NAMES[unit]}`;
  const example = write === undefined ? '' : ` Use ${write}.`;
  const message = `${fault}.${example} ${item.keyword}= takes ${NOUNS[unit]}.`;
  return report('invalid-value', message + advice, { at, write });
}

/** Words among the numbers shift the others out of their places. */
function checkListIntact({ item, numbers, words }: Value, report: ReportProblem): boolean {
  const trails = item.isList && !item.isUnclosed && /\)[^(),]+$/.test(item.text);
  if (words.length === 0 && !trails) return true;
  let cause = 'the list mixes words and numbers';
  if (trails) cause = "the text after the ')' becomes part of the list";
  else if (item.entries[0]?.isDash) cause = "'-' in a list always means a range, not a minus sign";
  report(
    'corrupt-list',
    `Vdbench reads this as (${shortened(numbers.join(','))}), because ${cause}.`,
  );
  return false;
}

function warnOfEntry(
  at: ValueEntry,
  { item }: Value,
  report: ReportProblem,
  unit: Unit,
  options: NumberOptions,
): boolean {
  const { text } = at;
  const amount = anyNumber(text, item.keyword);
  if (amount === undefined) return false;
  const suffix = plainNumber(text) === undefined ? suffixOf(text) : undefined;
  if (suffix === '%' && !options.allowsPercent) {
    const effect = options.ifNegative === undefined ? '' : `, so ${options.ifNegative}`;
    const message = `Vdbench reads ${text} as ${amount}${effect}. Remove the % sign.`;
    report('percent-negates', message, { at, write: text.replace('%', '') });
  } else if (/[df]$/i.test(text)) {
    const write = unit === 'seconds' && /d$/i.test(text) ? `${amount * 24}h` : String(amount);
    const meaning = unit === 'seconds' ? counted(amount, 'second') : amount;
    const message = `Vdbench ignores the last letter, and reads ${text} as ${meaning}.`;
    report('surprising-suffix', message, { at, write });
  } else if (suffix !== undefined && suffix !== '%' && !isUsualSuffix(suffix, unit, item.keyword)) {
    const meaning = unit === 'seconds' ? counted(amount, 'second') : grouped(amount);
    const write = suffix === 'k' ? String(Math.round((amount / 1024) * 1000)) : undefined;
    report('surprising-suffix', `Vdbench reads ${text} as ${meaning}.`, { at, write });
  } else {
    return false;
  }
  return true;
}

function isUsualSuffix(suffix: string, unit: Unit, keyword: string): boolean {
  if (unit !== 'seconds') return (unit === 'bytes' || unit === 'number') && suffix !== 'h';
  return suffix === 'h' || anyNumber(`1${suffix}`, keyword) === 60;
}

function warnOfRange(
  numbers: readonly number[],
  { item }: Value,
  report: ReportProblem,
  unit: Unit,
  options: NumberOptions,
): void {
  const max = options.sensibleMax ?? (unit === 'percent' ? 100 : Number.MAX_VALUE);
  const isChecked = options.allowsPercent ?? (options.min !== undefined || unit === 'number');
  const odd = numbers.find((amount) => !(amount <= max) || (amount < 0 && !isChecked));
  if (odd === undefined) return;
  const effect = odd < 0 && options.ifNegative !== undefined ? `: ${options.ifNegative}` : '';
  const bounds = max === Number.MAX_VALUE ? '0 or more' : `from 0 to ${max}`;
  const message = `${item.keyword}= should be ${bounds}, but Vdbench uses ${odd} without checking it${effect}.`;
  report('out-of-range', message);
}

function findViolatedBound(
  amount: number,
  { min, max, multipleOf }: NumberOptions,
): string | undefined {
  if (min !== undefined && amount < min) return `at least ${grouped(min)}`;
  if (max !== undefined && amount > max) return `at most ${grouped(max)}`;
  if (multipleOf !== undefined && amount % multipleOf !== 0) return `a multiple of ${multipleOf}`;
  return undefined;
}

/** How Vdbench spells what a person meant by `30s`, `4kib` or `10_000`, if that is clear. */
function respell(text: string, unit: Unit): string | undefined {
  if (text.length > 40) return undefined;
  const bare = text.replace(/[\s_'"‘’“”]/g, '').replace(/^=/, '');
  if ((plainNumber(bare) ?? suffixedNumber(bare, '')) !== undefined) return bare;
  if (unit === 'seconds') return respellTime(bare.toLowerCase());
  if (unit === 'bytes') return respellSize(bare.toLowerCase());
  return /^([\d.]+)(:1|ms|iops)$/i.exec(bare)?.[1];
}

function respellTime(text: string): string | undefined {
  const clock = /^(\d+):(\d\d):(\d\d)$/.exec(text);
  const spelled = clock
    ? `${clock[1]}h${clock[2]}m${clock[3]}s`
    : text.replace(/(s)ec(ond)?s?|(m)in(ute)?s?|(h)(ou)?rs?/g, '$1$3$5');
  if (!/^(\d+[hms])+$/.test(spelled)) return undefined;
  let seconds = 0;
  for (const [, amount, unit = 's'] of spelled.matchAll(/(\d+)([hms])/g)) {
    seconds += Number(amount) * (SECONDS[unit] ?? 1);
  }
  return seconds % 60 === 0 && /[hm]/.test(spelled) ? `${seconds / 60}m` : String(seconds);
}

function respellSize(text: string): string | undefined {
  if (/^0x[\da-f]+$/.test(text)) return String(Number(text));
  const match = /^([\d.]+)(?:([kmgt])ib?|b|bytes?)$/.exec(text);
  return match ? `${match[1]}${match[2] ?? ''}` : undefined;
}
