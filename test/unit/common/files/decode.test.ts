import { expect, it } from 'vitest';
import { createDecoder, decode } from '#common/files/decode';

const TEXT = 'lun=/数据/ä😀\n';
const utf16 = () => Buffer.from(`\ufeff${TEXT}`, 'utf16le');

it.each([
  ['UTF-8', Buffer.from(TEXT), TEXT],
  ['UTF-8 with a mark', Buffer.from(`\ufeff${TEXT}`), TEXT],
  ['UTF-16 LE', utf16(), TEXT],
  ['UTF-16 BE', utf16().swap16(), TEXT],
  ['UTF-16 without a mark', Buffer.from('ab', 'utf16le'), 'a\0b\0'],
  [
    'UTF-8 below a comment in Latin-1',
    Buffer.concat([Buffer.from('# Träger\n', 'latin1'), Buffer.from(TEXT)]),
    `# Tr\ufffdger\n${TEXT}`,
  ],
])('decodes %s alike, whole or byte by byte', (_, bytes, text) => {
  expect(decode(bytes)).toBe(text);
  const decoder = createDecoder(bytes);
  const parts = [...bytes].map((byte) => decoder.decode(Uint8Array.of(byte), { stream: true }));
  expect(parts.join('')).toBe(text);
});
