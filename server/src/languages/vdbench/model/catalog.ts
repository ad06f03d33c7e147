import type { Budget } from './budget';
import { effectiveSettings, wordsIn, type Definition, type Item } from './definition';

/** What a reference such as `sd=(a*,b)` stands for. */
export interface Selection {
  readonly members: readonly Definition[];
  /** One member of each sort: those that differ in name and path alone are checked once. */
  readonly sorts: readonly Definition[];
  readonly unknown: readonly string[];
  /** A member that the reference selects more than once. */
  readonly twice: Definition | undefined;
  /** The one member, where the reference is just its name. */
  readonly named: Definition | undefined;
}

const NO_NAMES: readonly string[] = [];

export const NO_SELECTION: Selection = {
  members: [],
  sorts: [],
  unknown: NO_NAMES,
  twice: undefined,
  named: undefined,
};

/** The definitions of one kind that can be referred to. No lookup scans them all. */
export class Catalog {
  readonly members: readonly Definition[];
  readonly #budget: Budget;
  readonly #byName = new Map<string, Definition>();
  readonly #selections = new Map<string, Selection>();
  readonly #sorts = new Map<readonly Item[], string>();
  #alphabetical: { member: Definition; position: number }[] | undefined;

  constructor(members: readonly Definition[], budget: Budget) {
    this.members = members;
    this.#budget = budget;
    for (const member of members) {
      if (!this.#byName.has(member.name)) this.#byName.set(member.name, member);
    }
  }

  get hasDuplicates(): boolean {
    return this.#byName.size < this.members.length;
  }

  find(name: string): Definition | undefined {
    return this.#byName.get(name);
  }

  /** The members that a name or a wildcard matches, in the order of their definition. */
  matching(pattern: string): Definition[] {
    if (!pattern.endsWith('*')) {
      const member = this.find(pattern);
      return member ? [member] : [];
    }
    const stem = pattern.slice(0, -1);
    const sorted = this.#sorted();
    const first = firstWhere(sorted, ({ member }) => member.name >= stem);
    const end = firstWhere(
      sorted,
      ({ member }) => member.name > stem && !member.name.startsWith(stem),
    );
    const found = sorted.slice(first, end).toSorted((a, b) => a.position - b.position);
    return found.map(({ member }) => member);
  }

  select(reference: Item): Selection {
    const { text, isList } = reference.syntax;
    if (reference.value === undefined) return NO_SELECTION;
    const single = isList || text.endsWith('*') ? undefined : this.find(text);
    if (single) {
      const members = [single];
      return { members, sorts: members, unknown: NO_NAMES, twice: undefined, named: single };
    }
    const patterns = wordsIn(reference.value);
    const key = `${patterns.length} ${text}`;
    const selection = this.#selections.get(key) ?? this.selectNames(patterns, reference);
    this.#selections.set(key, selection);
    return selection;
  }

  /** Whether a selection by name, from the catalog of an earlier text, would be the same here. */
  stillHas({ named }: Selection): boolean {
    return named !== undefined && this.find(named.name) === named;
  }

  selectNames(patterns: readonly string[], reference: Item): Selection {
    const members = new Set<Definition>();
    const unknown: string[] = [];
    let twice: Definition | undefined;
    for (const pattern of patterns) {
      const found = this.matching(pattern);
      this.#budget.spend(found.length + 1, reference);
      if (found.length === 0) unknown.push(pattern);
      for (const member of found) {
        if (members.has(member)) twice ??= member;
        members.add(member);
      }
    }
    const sorts = new Map<string, Definition>();
    for (const member of members) {
      const sort = this.#sortOf(member);
      if (!sorts.has(sort)) sorts.set(sort, member);
    }
    return { members: [...members], sorts: [...sorts.values()], unknown, twice, named: undefined };
  }

  #sortOf(member: Definition): string {
    // Copies share their items, and so their sort.
    const known = this.#sorts.get(member.items);
    if (known !== undefined) return known;
    let sort = String(member.isDamaged);
    for (const [key, { syntax }] of effectiveSettings(member)) {
      const isPath = key === 'lun' || key === 'anchor';
      sort += `\n${key}=${isPath ? syntax.text.startsWith('/dev/') : syntax.text}`;
    }
    this.#sorts.set(member.items, sort);
    return sort;
  }

  #sorted(): { member: Definition; position: number }[] {
    this.#alphabetical ??= [...this.#byName.values()]
      .map((member, position) => ({ member, position }))
      .toSorted((a, b) => (a.member.name < b.member.name ? -1 : 1));
    return this.#alphabetical;
  }
}

export function matches(pattern: string, name: string): boolean {
  return pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : pattern === name;
}

/** Binary search, for a test that fails on all entries before some point and holds from there. */
function firstWhere<T>(entries: readonly T[], holds: (entry: T) => boolean): number {
  let low = 0;
  let high = entries.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    const entry = entries[middle];
    if (entry !== undefined && holds(entry)) high = middle;
    else low = middle + 1;
  }
  return low;
}
