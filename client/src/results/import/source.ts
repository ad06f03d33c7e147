// Turns a file or a paste into lines, holding no more than one chunk and one line at a time.
import { createHash } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { createDecoder, decode } from '#common/files/decode';
import { readBytes } from '#common/files/disk';
import { LONGEST_LINE, type TextSource } from '#formats/importer';
import { findLogPrefix } from './logPrefix';

const HEAD_BYTES = 64 * 1024;
const PREFIX_SAMPLE_BYTES = 16 * 1024;

interface ByteSource {
  readonly size: number;
  read(position: number, length: number): Buffer;
  chunks(): AsyncIterable<Buffer> | Iterable<Buffer>;
}

export function fileSource(path: string, name = path): TextSource {
  return createSource(name, {
    size: statSync(path).size,
    read: (position, length) => readBytes(path, position, length),
    chunks: () => createReadStream(path),
  });
}

export function pastedSource(name: string, bytes: Buffer): TextSource {
  return createSource(name, {
    size: bytes.length,
    read: (position, length) => bytes.subarray(position, position + length),
    chunks: () => [bytes],
  });
}

/** Text has hardly any control characters, whereas one in ten random bytes is one. */
export function isBinary({ head }: TextSource): boolean {
  const sample = head.slice(0, 1024);
  // oxlint-disable-next-line no-control-regex
  const controls = sample.match(/[\0-\x07\x0e-\x19]/g)?.length ?? 0;
  return controls > Math.max(3, sample.length / 50);
}

function createSource(name: string, bytes: ByteSource): TextSource {
  const readStart = (length: number): string => decode(bytes.read(0, Math.min(bytes.size, length)));
  const prefix = findLogPrefix(stripColours(readStart(PREFIX_SAMPLE_BYTES)));
  const clean = (line: string): string =>
    prefix ? stripColours(line).replace(prefix, '') : stripColours(line);
  const last = bytes.read(Math.max(0, bytes.size - 2), 2);
  return {
    name,
    // It is read again each time, since a folder may have thousands of files.
    get head() {
      const text = readStart(HEAD_BYTES)
        .replace(/\r\n?/g, '\n')
        .replace(/(?<=[^\n])$/, '\n');
      return prefix ? text.replace(/.+/g, clean) : stripColours(text);
    },
    // In UTF-16LE, a NUL byte follows the line break.
    endsInBreak: /[\r\n]\0?$/.test(last.toString('latin1')),
    lines: (longest = LONGEST_LINE) => splitLines(decodeChunks(bytes), longest, clean),
    chunks: () => decodeChunks(bytes),
    // Stored records have their ids from this, so it must never change.
    async digest() {
      const hash = createHash('sha256');
      for await (const line of splitLines(decodeChunks(bytes), LONGEST_LINE)) {
        hash.update(`${line}\n`);
      }
      return hash.digest('hex');
    },
  };
}

function stripColours(text: string): string {
  return text.includes('\u001b') ? stripVTControlCharacters(text) : text;
}

async function* decodeChunks(bytes: ByteSource): AsyncGenerator<string> {
  let decoder;
  for await (const chunk of bytes.chunks()) {
    decoder ??= createDecoder(chunk);
    yield decoder.decode(chunk, { stream: true });
  }
}

/** Unlike `readline`, this cuts a line to `longest`, so a file of one line takes little memory. */
async function* splitLines(
  chunks: AsyncIterable<string>,
  longest: number,
  clean = (line: string): string => line,
): AsyncGenerator<string> {
  let partial = '';
  let pendingReturn = '';
  for await (const chunk of chunks) {
    const text = pendingReturn + chunk;
    // A chunk may end between the two characters of a line break.
    pendingReturn = text.endsWith('\r') ? '\r' : '';
    const pieces = text.slice(0, text.length - pendingReturn.length).split(/\r\n?|\n/);
    const rest = pieces.pop() ?? '';
    for (const piece of pieces) {
      yield clean((partial + piece).slice(0, longest));
      partial = '';
    }
    if (partial.length < longest) partial += rest;
  }
  if (partial.trim() !== '') yield clean(partial.slice(0, longest));
}
