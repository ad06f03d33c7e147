import { createHash } from 'node:crypto';
import type { Secrets } from '#common/secrets';
import { splitLines } from '#common/source';
import type { Input } from '../model/input';
import { isHarmless } from './commands';

/** Equal for inputs that differ only in comments, blanks, case, secrets and how their cards are parted. */
export function digestOf({ cards, references }: Input, secrets: Secrets): string {
  const texts = cards
    .filter((card) => card.kind !== 'comment' && !(card.kind === 'end' && isHarmless(card)))
    .map(({ text }) => secrets.hide(text));
  const geometries = references
    .filter(({ card }) => card.kind !== 'include')
    .flatMap(({ file }) => splitLines(file?.text.replace(/!.*/g, '') ?? ''));
  const lines = [...texts, ...geometries].map(normalised).filter((line) => line !== '');
  return createHash('sha256').update(lines.join('\n')).digest('hex').slice(0, 16);
}

/** Quoted text stays as it is. A blank that parts two fields is as good as a comma. */
function normalised(text: string): string {
  return text.trim().replace(
    /('[^']*')|[^']+/g,
    (part, quoted?: string) =>
      quoted ??
      part
        .toLowerCase()
        .replace(/\s+/g, ' ')
        .replace(/ ?([,=*/^]|[+-](?= )) ?/g, '$1')
        .replace(/([([]) | ([)\]])/g, '$1$2')
        .replaceAll(' ', ','),
  );
}
