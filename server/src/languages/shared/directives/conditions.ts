// Reads conditions such as `iops>=50k, read.p99.9<=5ms`.
import { nearest } from '#common/nearest';
import type { Condition } from '#common/plan/directives';
import type { Span } from '#common/span';
import { shortened } from '#common/words';
import { replacement } from '../findings';
import {
  phraseSpan,
  slicePhrase,
  splitPhrase,
  trimPhrase,
  type DirectiveReporter,
  type CommentPart,
} from './findings';

export interface WrittenCondition {
  readonly condition: Condition;
  readonly span: Span;
}

const NAMED_FIGURES = ['iops', 'throughput', 'mean', 'max'] as const;

const MAX_PERCENTILE = 99.999;

/** Other tools' names for the figures. */
const SYNONYMS: ReadonlyMap<string, string> = new Map([
  ...['bw', 'bandwidth', 'mbps', 'tput'].map((word) => [word, 'throughput'] as const),
  ...['lat', 'latency', 'clat', 'resp', 'avg', 'average'].map((word) => [word, 'mean'] as const),
  ...['rate', 'iorate', 'ops'].map((word) => [word, 'iops'] as const),
  ['median', 'p50'],
  ['maximum', 'max'],
  ['p100', 'max'],
]);

const COMPARISONS: ReadonlyMap<string, Condition['comparison']> = new Map([
  ['<', '<'],
  ['<=', '<='],
  ['≤', '<='],
  ['>', '>'],
  ['>=', '>='],
  ['≥', '>='],
]);

/** A comma between two digits belongs to a number. A blank separates where a condition follows. */
const SEPARATOR = /,(?!\d)|(?<!\d),|;|&&|\band\b|(?<=[\w/]) (?=[a-z][\w.]{0,20} ?[<>≤≥=])/gi;

/** Returns those that could be read. Each of the others has an error. */
export function parseConditions(list: CommentPart, report: DirectiveReporter): WrittenCondition[] {
  const parts = splitPhrase(list, SEPARATOR);
  if (parts.at(-1)?.text === '') {
    const span = list.locate(list.text.length - 1, list.text.length);
    const message =
      'A condition is missing at the end of the line. A directive cannot continue on the next line, so repeat the directive there for more conditions.';
    const fix = /[,;]$/.test(list.text) ? replacement('Remove the separator', span, '') : undefined;
    report.add('bad-directive', span, message, { fix });
  }
  return parts.flatMap((part) => {
    const condition = part.text === '' ? undefined : parseCondition(part, report);
    return condition ? { condition, span: phraseSpan(part) } : [];
  });
}

export function isLatency(figure: Condition['figure']): boolean {
  return figure !== 'iops' && figure !== 'throughput';
}

function parseCondition(phrase: CommentPart, report: DirectiveReporter): Condition | undefined {
  const { text } = phrase;
  const signs = /[<>≤≥=!](?: ?[<>=])?/.exec(text);
  if (!signs || signs.index === 0 || signs.index + signs[0].length === text.length) {
    const message = `'${shortened(text)}' is not a complete condition. Write a figure, a comparison and a limit, such as iops>=50k or p99<=5ms.`;
    report.add('bad-directive', phraseSpan(phrase), message);
    return undefined;
  }
  const end = signs.index + signs[0].length;
  const subject = parseFigure(trimPhrase(slicePhrase(phrase, 0, signs.index)), report);
  if (!subject) return undefined;
  const comparison = COMPARISONS.get(signs[0].replace(' ', ''));
  if (!comparison) {
    const isUpper = /^=[<>]$/.test(signs[0]) ? signs[0] === '=<' : isLatency(subject.figure);
    const message = `'${signs[0]}' is not a valid comparison. Use <=, <, >= or >.`;
    const write = isUpper ? '<=' : '>=';
    report.add('bad-directive', phrase.locate(signs.index, end), message, { write });
    return undefined;
  }
  const limit = parseLimit(trimPhrase(slicePhrase(phrase, end)), subject.figure, report);
  return limit === undefined ? undefined : { text, ...subject, comparison, limit };
}

function parseFigure(
  phrase: CommentPart,
  report: DirectiveReporter,
): Pick<Condition, 'direction' | 'figure'> | undefined {
  const word = phrase.text.toLowerCase();
  const direction = (['read', 'write'] as const).find((one) => word.startsWith(`${one}.`));
  const name = word.slice(direction ? direction.length + 1 : 0);
  const figure = NAMED_FIGURES.find((one) => one === name) ?? parsePercentile(name);
  if (figure !== undefined) return direction ? { direction, figure } : { figure };
  const write = suggestFigure(word);
  const advice = write
    ? `Did you mean ${write}?`
    : `Use iops, throughput, mean, max or a percentile up to p${MAX_PERCENTILE}. For only reads or only writes, put read. or write. before it.`;
  const message = `'${shortened(phrase.text)}' is not a figure that BenchLens can check. ${advice}`;
  report.add('bad-directive', phraseSpan(phrase), message, { write });
  return undefined;
}

function parsePercentile(name: string): number | undefined {
  const percent = /^p\d+(\.\d+)?$/.test(name) ? Number(name.slice(1)) : 0;
  return percent > 0 && percent <= MAX_PERCENTILE ? percent : undefined;
}

function suggestFigure(word: string): string | undefined {
  const [, first = '', rest = ''] = /^([a-z]+)[._\s-]+(.+)$/.exec(word) ?? [];
  const direction = nearest(first, ['read', 'write']);
  const name = direction ? rest : word;
  const percentile = name
    .replace(/^p?([\d.,]+)(th|%)?$/, 'p$1')
    .replace(',', '.')
    .replace(/^p99(\d+)$/, 'p99.$1');
  const figure =
    SYNONYMS.get(name) ?? (parsePercentile(percentile) ? percentile : nearest(name, NAMED_FIGURES));
  return figure && direction ? `${direction}.${figure}` : figure;
}

interface Quantity {
  /** What turns an amount in a unit into the unit of `Condition.limit`. */
  readonly factor: (unit: string) => number | undefined;
  readonly advice: string;
  /** The units to offer in place of one that is missing or unknown. */
  readonly suggest: (unit: string) => readonly string[];
}

const RATE: Quantity = {
  factor(unit) {
    const prefix = /^([km]?) ?(?:iops|\/s)?$/i.exec(unit)?.[1]?.toLowerCase();
    return prefix === undefined ? undefined : 1000 ** ['', 'k', 'm'].indexOf(prefix);
  },
  advice: 'Write IOPS as a plain number, or with k for thousands or M for millions.',
  suggest: () => [],
};

const THROUGHPUT: Quantity = {
  factor(unit) {
    // A small b after a capital, as in Gb/s, stands for bits.
    if (/^[KMGT]i?b|bps$/.test(unit)) return undefined;
    const match = /^(?:([kmgt])(i)?)?b ?(?:\/ ?s(?:ec)?|ps)$/i.exec(unit);
    if (!match) return undefined;
    const power = ['', 'k', 'm', 'g', 't'].indexOf(match[1]?.toLowerCase() ?? '');
    return (match[2] ? 1024 : 1000) ** power / 2 ** 20;
  },
  advice: 'A throughput needs a unit of bytes per second, such as MiB/s, MB/s or GB/s.',
  suggest(unit) {
    if (/bit|^[KMGT]i?b|bps$/.test(unit)) return [];
    const prefix = /^[kmgt]/i.exec(unit)?.[0].toUpperCase() ?? 'M';
    return [`${prefix}iB/s`, `${prefix}B/s`];
  },
};

const MILLISECONDS: ReadonlyMap<string, number> = new Map([
  ['n', 1e-6],
  ['u', 1e-3],
  ['µ', 1e-3],
  ['μ', 1e-3],
  ['m', 1],
  ['', 1000],
]);

const LATENCY: Quantity = {
  factor: (unit) => MILLISECONDS.get(/^(.?)s(?:ecs?)?$/.exec(unit.toLowerCase())?.[1] ?? '?'),
  advice: 'A latency needs the unit us, ms or s.',
  suggest: () => ['ms', 'us'],
};

function parseLimit(
  phrase: CommentPart,
  figure: Condition['figure'],
  report: DirectiveReporter,
): number | undefined {
  const span = phraseSpan(phrase);
  const refuse = (message: string, ...choices: string[]): undefined => {
    const fixes = choices.map((choice) => replacement(`Change to ${choice}`, span, choice));
    report.add('bad-directive', span, message, { fixes });
    return undefined;
  };
  const quantity = isLatency(figure) ? LATENCY : figure === 'iops' ? RATE : THROUGHPUT;
  const [, digits, unit = ''] = /^(\.?\d(?:[.,'’_\s]?\d)*)\s*(.*)$/.exec(phrase.text) ?? [];
  const quoted = `'${shortened(phrase.text)}'`;
  if (digits === undefined) return refuse(`${quoted} is not a number. ${quantity.advice}`);
  const factor = quantity.factor(unit);
  // Nobody asks for thousandths of an I/O per second: 50.000 is 50,000 in many countries.
  const isGrouped = quantity === RATE && factor === 1 && /^\d+\.\d{3}$/.test(digits);
  if (isGrouped || Number.isNaN(Number(digits))) {
    const whole = /^[1-9]\d{0,2}(\D\d{3})+$/.test(digits) ? [digits.replace(/\D/g, '')] : [];
    const fraction = /^\d+,\d+$/.test(digits) ? [digits.replace(',', '.')] : [];
    const readings = quantity === LATENCY ? [...fraction, ...whole] : [...whole, ...fraction];
    const message = `${quoted} is ambiguous. Write a fraction with a decimal point, and a large number without separators.`;
    return refuse(message, ...readings.map((amount) => amount + unit));
  }
  if (factor === undefined) {
    const fault =
      unit === '' ? `${quoted} has no unit.` : `'${shortened(unit)}' is not a valid unit here.`;
    const choices = quantity.suggest(unit).map((better) => digits + better);
    return refuse(`${fault} ${quantity.advice}`, ...choices);
  }
  // Rounding keeps 1.1k from becoming 1100.0000000000002.
  const limit = Number((Number(digits) * factor).toPrecision(15));
  return limit > 0 && Number.isFinite(limit) ? limit : refuse('A limit must be a number above 0.');
}
