// Turns a file or a paste into lines, holding no more than one chunk and one line at a time.
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { closeSync, createReadStream, openSync, readSync, statSync } from 'node:fs';
import { utf16Order } from '#common/files/decode';
import type { TextSource } from './importer';
import { findLogPrefix } from './prefix';

const LONGEST_LINE = 4096;
const HEAD_BYTES = 64 * 1024;
const PREFIX_SAMPLE_BYTES = 16 * 1024;

type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

interface Bytes {
  readonly size: number;
  at(position: number, length: number): Buffer;
  chunks(): Chunks;
}

export async function fileSource(path: string, name = path): Promise<TextSource> {
  const { size } = statSync(path);
  return createSource(name, {
    size,
    at: (position, length) => readBytes(path, position, length),
    chunks: () => createReadStream(path),
  });
}

export async function pastedSource(name: string, bytes: Buffer): Promise<TextSource> {
  return createSource(name, {
    size: bytes.length,
    at: (position, length) => bytes.subarray(position, position + length),
    chunks: () => [bytes],
  });
}

/** Text has hardly a control character, whereas one in ten random bytes is one. */
export function isBinary({ head }: TextSource): boolean {
  const sample = head.slice(0, 1024);
  // oxlint-disable-next-line no-control-regex
  const controls = sample.match(/[\0-\x07\x0e-\x19]/g)?.length ?? 0;
  return controls > Math.max(3, sample.length / 50);
}

/** The whole text with `\n` for each line break, unless it has more characters than `most`. */
export async function readWholeText(source: TextSource, most: number): Promise<string | undefined> {
  let text = '';
  for await (const line of source.lines(most)) {
    text += `${line}\n`;
    if (text.length > most) return undefined;
  }
  return text;
}

function createSource(name: string, bytes: Bytes): TextSource {
  const first = (): Buffer => bytes.at(0, Math.min(bytes.size, HEAD_BYTES));
  const start = first();
  const encoding = encodingOf(start);
  const prefix = findLogPrefix(
    new TextDecoder(encoding).decode(start.subarray(0, PREFIX_SAMPLE_BYTES)),
  );
  const last = bytes.at(Math.max(0, bytes.size - 2), 2);
  return {
    name,
    // It is read anew each time, since a folder may have thousands of files.
    get head() {
      const text = new TextDecoder(encoding).decode(first(), { stream: true });
      const whole = text.replace(/\r\n?/g, '\n').replace(/(?<=[^\n])$/, '\n');
      return prefix ? whole.replace(/.+/g, (line) => line.replace(prefix, '')) : whole;
    },
    endsInBreak: /[\r\n]\0?$/.test(last.toString('latin1')),
    lines: (longest = LONGEST_LINE) => {
      const lines = splitLines(bytes.chunks(), encoding, longest);
      return prefix ? withoutPrefix(lines, prefix) : lines;
    },
    chunks: () => decoded(bytes.chunks(), encoding),
    // Records have their ids from this, so it must never change: a code page is read as UTF-8.
    digest: () =>
      hashLines(
        splitLines(bytes.chunks(), encoding === 'latin1' ? 'utf-8' : encoding, LONGEST_LINE),
      ),
  };
}

/** All that importers look for is ASCII, so Latin-1 reads it rightly in any code page. */
function encodingOf(head: Buffer): string {
  const wholeLines = head.subarray(0, head.lastIndexOf('\n') + 1);
  return utf16Order(head) ?? (isUtf8(wholeLines) ? 'utf-8' : 'latin1');
}

function readBytes(path: string, position: number, length: number): Buffer {
  const file = openSync(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(file, buffer, 0, length, position));
  } finally {
    closeSync(file);
  }
}

async function* decoded(chunks: Chunks, encoding: string): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield decoder.decode(chunk, { stream: true });
}

async function* splitLines(
  chunks: Chunks,
  encoding: string,
  longest: number,
): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding);
  let partial = '';
  let held = '';
  for await (const chunk of chunks) {
    const text = held + decoder.decode(chunk, { stream: true });
    // A chunk may end between the two characters of a line break.
    held = text.endsWith('\r') ? '\r' : '';
    const pieces = text.slice(0, text.length - held.length).split(/\r\n?|\n/);
    const rest = pieces.pop() ?? '';
    for (const piece of pieces) {
      yield (partial + piece).slice(0, longest);
      partial = '';
    }
    if (partial.length < longest) partial += rest;
  }
  if (partial.trim() !== '') yield partial.slice(0, longest);
}

async function* withoutPrefix(
  lines: AsyncIterable<string>,
  prefix: RegExp,
): AsyncGenerator<string> {
  for await (const line of lines) yield line.replace(prefix, '');
}

async function hashLines(lines: AsyncIterable<string>): Promise<string> {
  const digest = createHash('sha256');
  for await (const line of lines) digest.update(`${line}\n`);
  return digest.digest('hex');
}
