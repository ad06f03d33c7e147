// Completions for the name of a definition that is being written.
import { all, type Choices, type Completion } from '#server/languages/shared/completion';
import type { Kind } from '#server/languages/vdbench/keywords/keyword';
import type { Definition } from '#server/languages/vdbench/model/definition';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { lookUp, mentionsOf } from '../mentions';
import { successorOf } from '../names';

const MOST_MISSING = 10;

/** No wildcard or variable, and none of the words by which an rd deals out its sds. */
const NAME = /^(?!single$|range$|setsof)[a-z_][\w.-]*$/i;

export function newNameChoices(profile: Profile, definition: Definition): Choices {
  const { section } = definition;
  if (section === 'general') return all([]);
  const missing = missingNames(profile, section);
  const entries = missing.map((label): Completion => ({
    label,
    kind: 'name',
    detail: 'used, but not defined',
  }));
  const next = nextName(profile, section, definition);
  if (next !== undefined && !missing.includes(next)) entries.push({ label: next, kind: 'name' });
  if (section === 'rg') return all(entries);
  const doc = `What the ${section}s below it start from.`;
  return all([...entries, { label: 'default', kind: 'value', doc }]);
}

function missingNames(profile: Profile, kind: Kind): string[] {
  const missing = new Set<string>();
  for (const { lookup, patterns } of mentionsOf(profile, kind)) {
    for (const name of patterns) {
      if (!NAME.test(name) || lookUp(profile, lookup, name).length > 0) continue;
      if (missing.add(name).size === MOST_MISSING) return [...missing];
    }
  }
  return [...missing];
}

function nextName(profile: Profile, kind: Kind, definition: Definition): string | undefined {
  const others = profile.sections[kind];
  const above = others[others.indexOf(definition) - 1];
  const isFirst = others.every((other) => other === definition || other.isTemplate);
  const next = isFirst ? `${kind}1` : above && successorOf(above.name);
  return next !== undefined && !isFirst && profile.catalogs[kind].find(next) ? undefined : next;
}
