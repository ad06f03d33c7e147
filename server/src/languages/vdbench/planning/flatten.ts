import type { FlatItem, Plan } from '#common/plan/plan';
import { itemSpan, type Item } from '../model/definition';
import { pdmDirectives } from '../model/pdm';
import type { Profile } from '../model/profile';
import { trimmed, trimmedLength } from '#common/plan/vdbenchText';
import { withoutRemarks } from '../syntax/quotes';
import { GAP } from '../syntax/tokens';
import type { StatementSyntax } from '../syntax/tree';

/** The profile in a form that leaves Vdbench nothing to look up, substitute or cut off. */
export function flatten(profile: Profile): Pick<Plan, 'definitions' | 'directives'> {
  const masks = new Map<StatementSyntax, string>();
  const flat = (item: Item): FlatItem => {
    const { syntax } = item.statement;
    const masked = masks.get(syntax) ?? withoutRemarks(syntax.text);
    masks.set(syntax, masked);
    const text = masked.slice(item.syntax.start, item.syntax.end).replaceAll(GAP, '');
    // In a word, such as a path, a parenthesis is a character, and another would change it.
    const open = item.syntax.isList ? text.split('(').length - text.split(')').length : 0;
    const closed = text + ')'.repeat(Math.max(0, open));
    return { text: withEndKept(closed), key: item.key, span: itemSpan(item) };
  };
  const definitions = [profile.general, ...profile.definitions].map(
    ({ section, name, isTemplate, head, items }) => ({
      section,
      name,
      isTemplate,
      items: (head ? [head, ...items] : items).map(flat),
    }),
  );
  return { definitions, directives: pdmDirectives(profile).map(({ line }) => trimmed(line.text)) };
}

/** At the end of a line, Vdbench would trim a tab that it keeps before a comma. */
function withEndKept(text: string): string {
  const end = trimmedLength(text);
  return end === text.length ? text : `${text.slice(0, end)}"${text.slice(end)}"`;
}
