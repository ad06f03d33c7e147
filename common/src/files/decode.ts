// The one way that bytes become text: a byte-order mark is honoured, and anything else is UTF-8.
// A byte that does not decode becomes U+FFFD.
import { TextDecoder } from 'node:util';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { SourceFile } from '../source';

/** The "decode" algorithm of the WHATWG Encoding Standard. The text has no byte-order mark. */
export function decode(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** The same for a file that is read in chunks. Give it every chunk, with `{ stream: true }`. */
export function createDecoder(firstBytes: Uint8Array): TextDecoder {
  return new TextDecoder(getBOMEncoding(firstBytes) ?? 'utf-8');
}

export function decodeSource(path: string, bytes: Uint8Array): SourceFile {
  const mark = getBOMEncoding(bytes);
  const encoding = mark === null ? 'utf-8' : mark === 'utf-8' ? 'utf-8-bom' : 'utf-16';
  return { path, text: decode(bytes), encoding };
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
