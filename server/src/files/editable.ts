import { accessSync, constants } from 'node:fs';
import { describeError } from '#common/errors';
import { isUnreadable, UNDECODED, type SourceFile } from '#common/source';
import { disk } from '#common/files/disk';

/**
 * Why an editor might fail to save a change to a file, or change other bytes with it. The answer
 * completes the sentence "The file …", and adds the next step.
 */
export function findEditHazard(file: SourceFile, isOpen: boolean): string | undefined {
  const saved = disk.read(file.path);
  if (isUnreadable(saved)) return undefined;
  const undecoded = findUndecodedHazard(file);
  if (undecoded) return undecoded;
  try {
    accessSync(file.path, constants.W_OK);
  } catch (error) {
    return `cannot be written: ${describeError(error)}. Make it writable, then rename again.`;
  }
  if (isOpen) return undefined;
  if (saved.encoding === 'utf-16') {
    return 'is saved as UTF-16. Save it as plain UTF-8, then rename again.';
  }
  // Editors count such lines in different ways, and VS Code makes them all alike when it saves.
  const breaks = new Set(saved.text.match(/\r\n?|\n/g));
  return breaks.size > 1 || breaks.has('\r')
    ? 'has line endings that are not all LF or all CRLF. Save it with one of these, then rename again.'
    : undefined;
}

/** An editor would save U+FFFD in the place of each byte that it could not decode. */
export function findUndecodedHazard({ path, text }: SourceFile): string | undefined {
  const saved = text.includes(UNDECODED) ? disk.read(path) : undefined;
  return saved && !isUnreadable(saved) && saved.text.includes(UNDECODED)
    ? 'is not saved as UTF-8, so some of its characters could be lost. Open it with its own encoding, then rename again.'
    : undefined;
}
