import snippets from '../../../../../../syntaxes/vdbench.snippets.json';
import { snippetEntry, type Completion } from '#server/languages/shared/completion';
import type { Kind } from '#server/languages/vdbench/keywords/keyword';
import type { Profile } from '#server/languages/vdbench/model/profile';

/** Those that write one of these kinds of definition, and in an empty file the whole profiles. */
export function snippetEntries(
  profile: Profile,
  kinds: readonly Kind[],
  isEmpty: boolean,
): Completion[] {
  const otherWorkload = profile.kind === 'raw' ? ',fwd=' : ',wd=';
  const fitting = Object.values(snippets).filter((snippet) => {
    const [line = ''] = snippet.body;
    if ('isFileTemplate' in snippet) return isEmpty;
    return kinds.some((kind) => line.startsWith(`${kind}=`)) && !line.includes(otherWorkload);
  });
  return fitting.map(snippetEntry);
}
