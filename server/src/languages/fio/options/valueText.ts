// A value in plain units, and as a job file would spell it.
import type { Plain } from '#common/plan/plan';
import { counted, durationText, grouped, sizeText } from '#common/words';
import type { KbBase } from './numbers';
import type { ValueType } from './option';

const DIRECTIONS = ['reads', 'writes', 'trims'];
const TIME_UNITS = Object.entries({ d: 8.64e10, h: 3.6e9, m: 6e7, s: 1e6, ms: 1e3, us: 1 });

/** "8 KiB (8,192 bytes)", "1 min 30 s", "4 KiB for reads, 8 KiB for writes and trims". */
export function describeValue(type: ValueType, value: Plain): string {
  if (typeof value === 'boolean') return value ? 'on' : 'off';
  if (typeof value === 'string') return value;
  const unit = type.kind === 'number' ? type.unit : type.kind === 'sizeRanges' ? 'bytes' : 'count';
  const brief = (amount: number | string): string => amountText(Number(amount), unit);
  if (typeof value === 'number') {
    return unit === 'bytes' && value >= 1024
      ? `${brief(value)} (${counted(value, 'byte')})`
      : brief(value);
  }
  if (type.kind === 'fractions') return value.join(', ');
  if (value.length === 2) return value.map(brief).join(' to ');
  const width = value.length / DIRECTIONS.length;
  return DIRECTIONS.map(
    (direction, index) =>
      `${value
        .slice(index * width, (index + 1) * width)
        .map(brief)
        .join(' to ')} for ${direction}`,
  ).join(', ');
}

function amountText(amount: number, unit: string): string {
  if (unit === 'count') return grouped(amount);
  if (unit === 'bytes') return Math.abs(amount) < 1024 ? counted(amount, 'byte') : sizeText(amount);
  if (amount >= 60 && Number.isInteger(amount)) return durationText(amount);
  if (amount >= 1 || amount <= 0) return `${amount} s`;
  const microseconds = Math.round(amount * 1e6);
  return microseconds >= 1000 ? `${microseconds / 1000} ms` : `${microseconds} µs`;
}

/** With the largest suffix that leaves a whole number. */
export function spellSize(bytes: number, base: KbBase): string {
  const suffixes = ['', 'k', 'm', 'g', 't', 'p'];
  const power = bytes === 0 ? 0 : suffixes.findLastIndex((_, index) => bytes % base ** index === 0);
  return `${bytes / base ** power}${suffixes[power]}`;
}

export function spellTime(microseconds: number): string {
  const [unit, factor] = TIME_UNITS.find(([, one]) => microseconds % one === 0) ?? ['us', 1];
  return `${microseconds / factor}${unit}`;
}
