// How names are written in a reference.
import type { Kind } from '../keywords/keyword';

/** A hyphen needs quotes only in a list, where it is the range sign. */
export function quotedName(name: string, place: 'alone' | 'in a list'): string {
  const separators = place === 'alone' ? /[ ,=]/ : /[ ,=-]/;
  return separators.test(name) ? `"${name}"` : name;
}

/** List entries for names. Runs such as sd1, sd2, sd3 become ranges, which keeps a list short. */
export function listEntries(names: readonly string[], kind: Kind): string[] {
  const hasRanges = kind !== 'hd' && kind !== 'rg';
  const runs: string[][] = [];
  for (const name of names) {
    const run = runs.at(-1);
    if (run && hasRanges && name === successorOf(run.at(-1) ?? '')) run.push(name);
    else runs.push([name]);
  }
  return runs.flatMap((run) =>
    run.length > 2 ? `${run[0]}-${run.at(-1)}` : run.map((name) => quotedName(name, 'in a list')),
  );
}

/** The next name in a range. A padded number has none, since a range drops the zeros. */
export function successorOf(name: string): string | undefined {
  const stem = stemOf(name);
  const number = name.slice(stem.length);
  const isPlain = /^[a-z_][\w.]*$/i.test(stem) && /^(0|[1-9]\d{0,8})$/.test(number);
  return isPlain ? `${stem}${Number(number) + 1}` : undefined;
}

/** A name without the digits at its end. */
export function stemOf(name: string): string {
  let end = name.length;
  while (/\d/.test(name.charAt(end - 1))) end--;
  return name.slice(0, end);
}
