// Words for hovers, completions and hints. All of it is Markdown, with users' text made inert.
import { counted, durationText, grouped, sizeText, suffixedSize } from '../../common/words';
import type { Plain } from '../../plan/plan';
import type { Keyword, Unit } from '../keywords/keyword';
import { listIn } from '../model/definition';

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

/** A value in plain units: `1.5m` of time is "1 min 30 s". */
export function amountText(amount: number | string, unit: Unit | undefined): string {
  if (typeof amount === 'string') return amount;
  if (unit === 'bytes' && amount >= 1024) return `${sizeText(amount)} (${counted(amount, 'byte')})`;
  return shortAmountText(amount, unit);
}

export function shortAmountText(amount: number | string, unit: Unit | undefined): string {
  if (typeof amount === 'string') return amount;
  if (unit === 'bytes') return sizeText(amount);
  if (unit === 'seconds') return durationText(amount);
  if (unit === 'rate') return `${grouped(amount)} per second`;
  return unit === 'percent' ? `${amount}%` : grouped(amount);
}

export function plainText(
  value: Plain,
  { key, unit, isLoop }: { key: string; unit: Unit | undefined; isLoop: boolean },
): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  const entries = listIn(value);
  const [first = '', second = '', third = ''] = entries;
  if (key === 'rdpct' && typeof first === 'number') {
    const reads = Math.min(100, Math.max(0, first));
    return `${reads}% reads, ${100 - reads}% writes`;
  }
  if (entries.length === 1) return amountText(first, unit);
  const short = (amount: number | string): string => shortAmountText(amount, unit);
  if (key === 'count') return `${second} copies, numbered from ${first}`;
  if (unit === 'bytes' && !isLoop && key !== 'stride') {
    if (entries.length === 3)
      return `from ${short(first)} to ${short(second)}, in steps of ${short(third)}`;
    if (second === 0) return `${short(first)} on average`;
    const sizes = entries.filter((_, index) => index % 2 === 0);
    return sizes.map((size, index) => `${entries[2 * index + 1]}% of ${short(size)}`).join(', ');
  }
  const shown = entries.slice(0, 24).map(short).join(', ') + (entries.length > 24 ? ', …' : '');
  return isLoop ? `${counted(entries.length, 'run')}: ${shown}` : shown;
}
