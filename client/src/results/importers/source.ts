import { createReadStream, statSync } from 'node:fs';
import { utf16Order } from '../../../../server/src/files/decode';
import type { Source } from './importer';

const LONGEST_LINE = 4096;
const HEAD_LENGTH = 64 * 1024;

type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

export function fileSource(path: string): Promise<Source> {
  return sourceOf(path, new Date(statSync(path).mtimeMs), () => createReadStream(path));
}

export function pastedSource(name: string, bytes: Buffer): Promise<Source> {
  return sourceOf(name, new Date(), () => [bytes]);
}

async function sourceOf(name: string, time: Date, chunks: () => Chunks): Promise<Source> {
  let head = '';
  for await (const line of linesOf(chunks())) {
    head += `${line}\n`;
    if (head.length >= HEAD_LENGTH) break;
  }
  return { name, time, head, lines: () => linesOf(chunks()) };
}

async function* linesOf(chunks: Chunks): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let partial = '';
  for await (const chunk of chunks) {
    decoder ??= new TextDecoder(utf16Order(chunk) ?? 'utf-8');
    const lines = (partial + decoder.decode(chunk, { stream: true })).split(/\r\n|\n|\r(?!$)/);
    partial = lines.pop()?.slice(0, LONGEST_LINE) ?? '';
    for (const line of lines) yield line.slice(0, LONGEST_LINE);
  }
  if (partial.trim() !== '') yield partial.replace(/\r$/, '');
}
