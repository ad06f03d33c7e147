import { suffixedSize } from '../words';
import type { Loops, Plain } from './index';

const SIZE_KEYS = new Set([
  'xfersize',
  'size',
  'sizes',
  'hitarea',
  'offset',
  'align',
  'totalsize',
  'wss',
  'length',
  'transfer',
  'bs',
  'ba',
  'bsrange',
  'filesize',
  'io_size',
  'offset_increment',
]);

/** A parameter's value as a profile would spell it. */
export function valueText(key: string, value: Plain | undefined): string {
  if (value === undefined) return 'unset';
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value !== 'object') return entryText(key, value);
  const entries = value.map((entry) => entryText(key, entry));
  return entries.length < 2 ? (entries[0] ?? 'none') : `(${entries.join(',')})`;
}

export function loopsText(loops: Loops): string {
  return Object.entries(loops)
    .map(([key, value]) => `${key}=${valueText(key, value)}`)
    .join(' ');
}

function entryText(key: string, entry: number | string): string {
  if (typeof entry === 'string') return entry;
  if (key === 'seekpct' && entry === -1) return 'eof';
  return SIZE_KEYS.has(key) && Number.isInteger(entry)
    ? suffixedSize(entry)
    : String(Number(entry.toFixed(4)));
}
