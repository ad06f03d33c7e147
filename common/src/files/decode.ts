import { isUtf8 } from 'node:buffer';
import type { Encoding } from '../source';

/** Decodes a file as people save it: UTF-8 or UTF-16 with or without a mark, or an 8-bit code. */
export function decode(bytes: Buffer): { text: string; encoding: Encoding } {
  const order = utf16Order(bytes);
  if (order) return { text: new TextDecoder(order).decode(bytes), encoding: 'utf-16' };
  const hasMark = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  if (hasMark) return { text: bytes.toString('utf8', 3), encoding: 'utf-8-bom' };
  if (isUtf8(bytes)) return { text: bytes.toString('utf8'), encoding: 'utf-8' };
  // The syntax is ASCII, so Latin-1 reads it rightly whichever code the comments are in.
  return { text: bytes.toString('latin1').replace(/[\x80-\xff]+/g, asMeant), encoding: 'legacy' };
}

/** An old comment in Latin-1 must not turn a path in UTF-8 into another path. */
function asMeant(latin1: string): string {
  const bytes = Buffer.from(latin1, 'latin1');
  return isUtf8(bytes) ? bytes.toString('utf8') : latin1;
}

export function utf16Order(bytes: Buffer): 'utf-16le' | 'utf-16be' | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  // Without a mark, mostly ASCII text shows by a zero in every second byte.
  const sample = bytes.subarray(0, 512);
  if (!sample.includes(0)) return undefined;
  const zerosAt = (parity: number): number =>
    sample.filter((byte, index) => byte === 0 && index % 2 === parity).length;
  // Some characters, such as the Chinese for "one", have their zero in the other byte.
  const showsAt = (parity: number): boolean =>
    zerosAt(parity) > sample.length / 4 && zerosAt(1 - parity) < sample.length / 32;
  if (showsAt(1)) return 'utf-16le';
  return showsAt(0) ? 'utf-16be' : undefined;
}
