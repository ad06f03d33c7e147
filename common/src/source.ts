/** `binary` is for an editor's buffer whose saved file has NUL bytes. */
export type Encoding = 'utf-8' | 'utf-8-bom' | 'utf-16' | 'binary';

export interface SourceFile {
  readonly path: string;
  /** Decoded, without a byte-order mark. */
  readonly text: string;
  readonly encoding: Encoding;
}

export interface Unreadable {
  readonly cause: 'missing' | 'too-large' | 'binary' | 'other';
  /** Completes the sentence "The file …". */
  readonly reason: string;
}

/** All that a language may know of the file system. An editor answers from its unsaved buffers. */
export interface Files {
  readonly read: (path: string) => SourceFile | Unreadable;
  readonly exists: (path: string) => boolean;
  /** The names in a folder; those of folders end with `/`. */
  readonly list: (folder: string) => readonly string[];
}

export const MAX_FILE_BYTES = 8 * 1024 * 1024;

export const TOO_LARGE: Unreadable = {
  cause: 'too-large',
  reason: `is larger than ${MAX_FILE_BYTES / 1024 / 1024} MiB, which is the most that BenchLens reads`,
};

/** UTF-16 without a byte-order mark ends up here too. */
const BINARY: Unreadable = {
  cause: 'binary',
  reason: 'contains binary data (NUL bytes), not text. Save it as UTF-8',
};

/** What decoding puts in the place of a byte that is not valid UTF-8. */
export const UNDECODED = '\ufffd';

export const NOT_UTF8 =
  'has characters that are not valid UTF-8. Open the file in its own encoding, and save it as UTF-8.';

export function isUnreadable(file: SourceFile | Unreadable): file is Unreadable {
  return 'cause' in file;
}

/** Applies to an editor's buffer the limits that reading applies to a file. */
export function requireText(file: SourceFile): SourceFile | Unreadable {
  if (file.text.length > MAX_FILE_BYTES) return TOO_LARGE;
  return file.encoding === 'binary' || file.text.includes('\0') ? BINARY : file;
}

export function splitLines(text: string): string[] {
  return text.includes('\r') ? text.split(/\r\n|\r|\n/) : text.split('\n');
}

/** The offset at which each line begins. */
export function findLineStarts(text: string): number[] {
  return [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
}

export function lineBreakOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}
