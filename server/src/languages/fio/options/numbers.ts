// Reads one number as fio does: as much as makes sense to it, and the rest silently not at all.

export type KbBase = 1000 | 1024;

const MICROSECONDS_IN = new Map(Object.entries({ s: 1e6, m: 6e7, h: 3.6e9, d: 8.64e10 }));

/** Any `0x` in the text makes the number hexadecimal. */
export function readInteger(text: string): number | undefined {
  const isHex = /0x/i.test(text);
  const pattern = isHex ? /^[ \t]*([-+]?)(?:0x(?=[\da-f]))?([\da-f]+)/i : /^[ \t]*([-+]?)(\d+)/;
  const [, sign, digits] = pattern.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const amount = Number.parseInt(digits, isHex ? 16 : 10);
  if (sign === '-') return 0 - amount;
  return amount >= 2 ** 63 ? undefined : amount;
}

/** A share comes back as fio stores it: `50%` is -51. */
export function readSize(text: string, base: KbBase): number | undefined {
  const amount = readInteger(text);
  if (amount === undefined) return undefined;
  const suffix = text.replace(/^[-+]*\d*/, '').toLowerCase();
  if (suffix.startsWith('%')) return -1 - amount;
  const power = suffix === '' ? 0 : 'kmgtp'.indexOf(suffix.charAt(0)) + 1;
  // `KiB` has the other base than `k`, so by default it means 1000.
  const other = base === 1024 ? 1000 : 1024;
  return amount * (suffix.startsWith('ib', 1) ? other : base) ** power;
}

/** A unit that fio does not know means microseconds. */
export function readMicroseconds(text: string, isInSeconds: boolean): number | undefined {
  const amount = readInteger(text);
  if (amount === undefined) return undefined;
  const unit = text.replace(/^[-+\d]*/, '').toLowerCase();
  if (!/^[a-z]/.test(unit)) return isInSeconds ? amount * 1e6 : amount;
  return amount * (unit.startsWith('ms') ? 1000 : (MICROSECONDS_IN.get(unit) ?? 1));
}

export function readFraction(text: string): number | undefined {
  const amount = Number.parseFloat(/^[ \t]*[-+.\d]/.test(text) ? text : '');
  return Number.isNaN(amount) ? undefined : amount;
}
