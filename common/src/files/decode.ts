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
