import { grouped } from '#common/words';
import { LimitExceeded } from '#server/languages/shared/findings';
import { LIMITS } from '../limits';
import {
  effectiveSettings,
  itemSpan,
  listIn,
  wordsIn,
  type Definition,
  type Item,
} from './definition';

/** What a reference such as `sd=(a*,b)` stands for. */
export interface Selection {
  readonly members: readonly Definition[];
  /** The members with distinct settings: those that differ only in name and path are checked once. */
  readonly distinct: readonly Definition[];
  readonly unknown: readonly string[];
  /** A member that the reference selects more than once. */
  readonly duplicate: Definition | undefined;
  /** The one member, where the reference is just its name. */
  readonly named: Definition | undefined;
}

const NO_NAMES: readonly string[] = [];

export const NO_SELECTION: Selection = {
  members: [],
  distinct: [],
  unknown: NO_NAMES,
  duplicate: undefined,
  named: undefined,
};

/** So many steps of a tight loop, over hosts, items or values, cost as much as one selection. */
export const STEPS_PER_SELECTION = 16;

/** The definitions of one kind that can be referred to. No lookup scans them all. */
export class Catalog {
  readonly members: readonly Definition[];
  readonly #budget: WorkBudget;
  readonly #byName = new Map<string, Definition>();
  readonly #selections = new Map<string, Selection>();
  readonly #signatures = new Map<readonly Item[], string>();
  #alphabetical: { member: Definition; position: number }[] | undefined;

  constructor(members: readonly Definition[], budget: WorkBudget) {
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
      return { members, distinct: members, unknown: NO_NAMES, duplicate: undefined, named: single };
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
    let duplicate: Definition | undefined;
    for (const pattern of patterns) {
      const found = this.matching(pattern);
      this.#budget.spend(found.length + 1, reference);
      if (found.length === 0) unknown.push(pattern);
      for (const member of found) {
        if (members.has(member)) duplicate ??= member;
        members.add(member);
      }
    }
    const bySignature = new Map<string, Definition>();
    for (const member of members) {
      const signature = this.#signature(member);
      if (!bySignature.has(signature)) bySignature.set(signature, member);
    }
    return {
      members: [...members],
      distinct: [...bySignature.values()],
      unknown,
      duplicate,
      named: undefined,
    };
  }

  #signature(member: Definition): string {
    // Copies share their items, and so their signature.
    const known = this.#signatures.get(member.items);
    if (known !== undefined) return known;
    let signature = String(member.hasBadItem);
    for (const [key, { syntax }] of effectiveSettings(member)) {
      const isPath = key === 'lun' || key === 'anchor';
      signature += `\n${key}=${isPath ? syntax.text.startsWith('/dev/') : syntax.text}`;
    }
    this.#signatures.set(member.items, signature);
    return signature;
  }

  #sorted(): { member: Definition; position: number }[] {
    this.#alphabetical ??= [...this.#byName.values()]
      .map((member, position) => ({ member, position }))
      .toSorted((a, b) => (a.member.name < b.member.name ? -1 : 1));
    return this.#alphabetical;
  }
}

/** Ends an analysis whose references multiply beyond any real profile, before the checks start. */
export class WorkBudget {
  #left: number = LIMITS.checkedCombinations;

  spend(amount: number, item: Item): void {
    this.#left -= amount;
    if (this.#left >= 0) return;
    const message =
      'The references, loops and hosts multiply to more than the ' +
      `${grouped(LIMITS.checkedCombinations)} combinations that BenchLens checks.`;
    throw new LimitExceeded(itemSpan(item), message);
  }

  /** Each entry of a `host=` is compared with every host. */
  spendOnHostReferences(definitions: readonly Definition[], hostCount: number): void {
    if (hostCount < STEPS_PER_SELECTION) return;
    for (const { items, inherited } of definitions) {
      for (const item of [inherited.get('host'), ...items]) {
        if (item?.key !== 'host') continue;
        this.spend((listIn(item.value).length * hostCount) / STEPS_PER_SELECTION, item);
      }
    }
  }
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
