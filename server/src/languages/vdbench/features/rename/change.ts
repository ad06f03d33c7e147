import type { Kind } from '#server/languages/vdbench/keywords/keyword';
import { written, type Definition } from '#server/languages/vdbench/model/definition';
import { numbered } from '#server/languages/vdbench/model/numbering';
import type { Profile } from '#server/languages/vdbench/model/profile';

/** The keywords that make numbered copies of a definition. */
export const COPY_KEYS: readonly string[] = ['count', 'clients'];

/** A definition's new name, and the names that follow from it. */
export interface Change {
  readonly definition: Definition;
  readonly kind: Kind;
  readonly name: string;
  /** The new name of the definition, or of each copy that `count=` or `clients=` makes of it. */
  readonly names: ReadonlyMap<Definition, string>;
}

export function changeOf(
  { catalogs }: Profile,
  { definition, kind }: Pick<Change, 'definition' | 'kind'>,
  name: string,
): Change {
  const members = catalogs[kind].members.filter((member) => written(member) === definition);
  const names = new Map(members.map((member) => [member, nameOf(member, name)]));
  return { definition, kind, name, names };
}

function nameOf({ section, copy }: Definition, name: string): string {
  if (!copy) return name;
  if (section === 'hd') return `${name}_cl${copy.number}`;
  return numbered(name, copy.number, section === 'sd' ? 'sd' : 'fsd') ?? name;
}
