import { trimmed } from './vdbenchText';

const DOUBLE = /^[+-]?(NaN|Infinity|(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?[fFdD]?)$/;
const SUFFIXED = /^(.*)([kmgth%])b?$/is;

const FACTORS: Readonly<Record<string, number>> = {
  k: 1024,
  m: 1024 ** 2,
  g: 1024 ** 3,
  t: 1024 ** 4,
  h: 3600,
  '%': -1,
};

/** A quick test, which most names and paths fail. `N` and `I` begin NaN and Infinity. */
export function mayBeNumber(text: string): boolean {
  const first = text.charAt(0);
  return first !== '/' && (first < 'A' || first === 'N' || first === 'I');
}

/** A number as Java reads one: a trailing `d` or `f` is allowed and means nothing. */
export function plainNumber(text: string): number | undefined {
  if (/^\d+$/.test(text)) return Number(text);
  const bare = trimmed(text);
  return DOUBLE.test(bare) ? Number(bare.replace(/[fFdD]$/, '')) : undefined;
}

/** `k`, `m`, `g`, `t`, `h` or `%`, if the text ends like a number with a suffix. */
export function suffixOf(text: string): string | undefined {
  return SUFFIXED.exec(text)?.[2]?.toLowerCase();
}

/** The meaning of `m` depends on how the keyword was typed, not on which keyword it is. */
export function suffixedNumber(text: string, typedKeyword: string): number | undefined {
  if (!/\d/.test(text)) return undefined;
  const match = SUFFIXED.exec(text.toLowerCase());
  const amount = plainNumber(match?.[1] ?? '');
  const suffix = match?.[2];
  if (amount === undefined || suffix === undefined) return undefined;
  const isMinutes = suffix === 'm' && /^(el|in|pa|wa|reset)/.test(typedKeyword);
  return amount * (isMinutes ? 60 : (FACTORS[suffix] ?? 1));
}

export function anyNumber(text: string, typedKeyword = ''): number | undefined {
  return plainNumber(text) ?? suffixedNumber(text, typedKeyword);
}
