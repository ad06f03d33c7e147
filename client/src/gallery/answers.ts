// What a user may answer for a template's place and size. What passes here makes a sound profile.
import { shortened, suffixedSize } from '#common/words';
import type { Template } from './templates';

const SIZE = /^(\d+(?:\.\d+)?) ?([kmgt])(?:i?b)?$/i;
const LONGEST_PLACE = 1000;

/** The languages give these a meaning even between quotes, or they cannot be seen. */
const UNSPELLABLE = /["[^{}$!#，\p{C}]|[^\P{Z} ]/u;

/** With Vdbench's suffixes, which count in powers of 1024 however they are spelled. */
export function parseSize(size: string): number | undefined {
  const [, amount, suffix = ''] = SIZE.exec(size.trim()) ?? [];
  const power = 1 + 'kmgt'.indexOf(suffix.toLowerCase());
  return amount === undefined ? undefined : Number(amount) * 1024 ** power;
}

export function validateSize(
  size: string,
  { name, leastBytes, mostBytes }: Template,
): string | undefined {
  const bytes = parseSize(size);
  if (bytes === undefined) {
    return `'${shortened(size)}' is no size. Give a number with k, m, g or t, such as 512m or 1.5g.`;
  }
  if (bytes >= leastBytes && bytes <= mostBytes) return undefined;
  return `${name} takes a size from ${suffixedSize(leastBytes)} to ${suffixedSize(mostBytes)}.`;
}

/** A place is a folder on the target, where the profile makes its scratch files. */
export function validatePlace(place: string): string | undefined {
  const [odd] = UNSPELLABLE.exec(place) ?? [];
  if (odd !== undefined) {
    const code = `U+${odd.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
    const shown = /[\p{C}\p{Z}]/u.test(odd) ? `the character ${code}` : odd;
    return `A profile cannot spell a path with ${shown}. Choose another folder, or a link to this one.`;
  }
  if (/[()]/.test(place.replace(/\([^()]*\)/g, ''))) {
    return 'A profile can spell parentheses in a path only in plain pairs. Choose another folder, or a link to this one.';
  }
  if (/^(\/+dev(?!\/+shm(\/|$))(\/|$)|\\\\[.?]\\)/.test(place)) {
    return 'The place is a folder for scratch files, never a device. Give a folder on its file system.';
  }
  if (place.startsWith('~')) return 'A profile does not expand ~. Write out the folder.';
  if (place.length > LONGEST_PLACE) return `A place has at most ${LONGEST_PLACE} characters.`;
  return undefined;
}
