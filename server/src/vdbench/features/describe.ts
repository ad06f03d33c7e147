// Words for hovers, completions, hints and the outline.
import {
  counted,
  durationText,
  grouped,
  shortened,
  sizeText,
  suffixedSize,
} from '../../common/words';
import type { Plain } from '../../plan/plan';
import { keyOf, type Keyword, type Unit } from '../keywords/keyword';
import { itemText, listIn, setting, type Definition, type Item } from '../model/definition';
import { fileCount, shapeOf, treeBytes } from '../model/storage';

type Amount = number | string;

const MOST_AMOUNTS = 24;
const MOST_SUMMARISED_ITEMS = 6;

/** Markdown. */
export function keywordDoc(keyword: Keyword): string {
  if (keyword.refused !== undefined) return `Vdbench refuses this keyword here. ${keyword.refused}`;
  const fallback = defaultText(keyword);
  const facts = [
    `Takes ${keyword.type.syntax.replaceAll('*', '\\*')}.`,
    fallback === undefined ? '' : `Default: ${fallback}.`,
    keyword.since === undefined ? '' : `Since Vdbench ${keyword.since}.`,
  ];
  return `${keyword.doc}\n\n${facts.filter(Boolean).join(' ')}`;
}

export function defaultText({ byDefault, initial, type }: Keyword): string | undefined {
  if (byDefault !== undefined || initial === undefined) return byDefault;
  if (typeof initial === 'boolean') return initial ? 'yes' : 'no';
  if (typeof initial === 'number' && type.unit === 'bytes') return suffixedSize(initial);
  const entries = listIn(initial);
  return entries.length === 1 ? String(entries[0]) : `(${entries.join(',')})`;
}

/** The first items of a definition, on one short line. */
export function itemsSummary(items: readonly Item[]): string {
  // The value of `cloud` holds a password.
  const shown = items.slice(0, MOST_SUMMARISED_ITEMS).filter(({ key }) => key !== 'cloud');
  return shortened(shown.map(itemText).join(',').replace(/\n\s*/g, ''));
}

/** An fsd's file count and size, where they can be known. */
export function treeSummary(fsd: Definition): string | undefined {
  if (fsd.section !== 'fsd' || fsd.isTemplate || fsd.isDamaged) return undefined;
  const shape = shapeOf(fsd);
  const files = fileCount(shape);
  if (!Number.isSafeInteger(files) || files < 0) return undefined;
  const each = setting(fsd, 'count') ? ' in each copy' : '';
  return `${counted(files, 'file')}, ${sizeText(treeBytes(shape))}${each}`;
}

/** A value in plain units: `1.5m` of time is "1 min 30 s". */
export function plainText(value: Plain, keyword: Keyword): string {
  const key = keyOf(keyword);
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  const { unit } = keyword.type;
  const amounts = listIn(value);
  const [first = '', second = ''] = amounts;
  if (amounts.length === 1) return singleText(first, keyword.loop ?? key, unit);
  if (key === 'count') return `${second} copies, numbered from ${first}`;
  if (keyword.loop !== undefined) {
    return `${counted(amounts.length, 'run')}: ${amountsText(amounts, unit)}`;
  }
  const isMix = unit === 'bytes' && key !== 'stride';
  return isMix ? sizeMixText(amounts) : amountsText(amounts, unit);
}

/** The list of an rd with a variable rate. */
export function ratePairsText(value: Plain): string {
  const pairs = pairsOf(listIn(value)).map(
    ([rate, seconds]) => `${amountText(rate, 'rate')} for ${amountText(seconds, 'seconds')}`,
  );
  return joined(pairs);
}

function singleText(amount: Amount, key: string, unit: Unit | undefined): string {
  if (typeof amount === 'string') return amount;
  if (key === 'rdpct') {
    const reads = Math.min(100, Math.max(0, amount));
    return `${reads}% reads, ${Number((100 - reads).toFixed(6))}% writes`;
  }
  if (key === 'seekpct' && amount < 0) return 'one sequential pass';
  const isLarge = unit === 'bytes' && amount >= 1024;
  return isLarge ? `${sizeText(amount)} (${counted(amount, 'byte')})` : amountText(amount, unit);
}

function sizeMixText(amounts: readonly Amount[]): string {
  const [first, second, third] = amounts.map((amount) => amountText(amount, 'bytes'));
  if (amounts.length === 3) return `from ${first} to ${second}, in steps of ${third}`;
  if (amounts.length === 2 && amounts[1] === 0) return `${first} on average`;
  return joined(
    pairsOf(amounts).map(([size, share]) => `${share}% of ${amountText(size, 'bytes')}`),
  );
}

function amountsText(amounts: readonly Amount[], unit: Unit | undefined): string {
  return joined(amounts.map((amount) => amountText(amount, unit)));
}

function amountText(amount: Amount, unit: Unit | undefined): string {
  if (typeof amount === 'string') return amount;
  // The few keywords that take `50%` hold it as -50.
  if (amount < 0 && (unit === 'bytes' || unit === 'rate')) return `${-amount}%`;
  if (unit === 'bytes') return sizeText(amount);
  if (unit === 'seconds') return durationText(amount);
  if (unit === 'rate') return `${grouped(amount)} per second`;
  return unit === 'percent' ? `${amount}%` : grouped(amount);
}

function pairsOf(amounts: readonly Amount[]): [Amount, Amount][] {
  const firsts = amounts.filter((_, index) => index % 2 === 0);
  return firsts.map((first, index) => [first, amounts[2 * index + 1] ?? 0]);
}

function joined(texts: readonly string[]): string {
  const ellipsis = texts.length > MOST_AMOUNTS ? ['…'] : [];
  return [...texts.slice(0, MOST_AMOUNTS), ...ellipsis].join(', ');
}
