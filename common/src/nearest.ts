import { distance } from 'fastest-levenshtein';

/** The candidate that `typed` most likely misspells, if any is close enough to suggest. */
export function nearest(typed: string, candidates: Iterable<string>): string | undefined {
  const wanted = typed.toLowerCase();
  let best: string | undefined;
  let bestDistance = wanted.length <= 4 ? 2 : 3;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - wanted.length) >= bestDistance) continue;
    const known = candidate.toLowerCase();
    const apart = wanted !== known && isSwap(wanted, known) ? 1 : distance(wanted, known);
    if (apart < bestDistance) {
      best = candidate;
      bestDistance = apart;
    }
  }
  return best;
}

/** Two neighbouring letters in the wrong order count as one typo, though they are two edits. */
export function isSwap(a: string, b: string): boolean {
  let index = 0;
  while (index < a.length && a[index] === b[index]) index++;
  return a.slice(0, index) + a.charAt(index + 1) + a.charAt(index) + a.slice(index + 2) === b;
}
