import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** Each file below a folder that has a match, with the text round it. */
export function filesHolding(folder, pattern) {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.isFile())
    .flatMap((name) => {
      const text = readFileSync(join(folder, name), 'latin1');
      const at = text.search(pattern);
      return at < 0 ? [] : `${name}: ${text.slice(Math.max(0, at - 60), at + 30)}`;
    });
}
