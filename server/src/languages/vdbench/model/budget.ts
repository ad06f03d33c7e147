import { grouped } from '#common/words';
import { LimitExceeded } from '#server/languages/shared/findings';
import { LIMITS } from '../limits';
import { itemSpan, listIn, type Definition, type Item } from './definition';

/** So many steps of a tight loop, over hosts, items or values, cost as much as one selection. */
export const STEPS_PER_SELECTION = 16;

/** Ends an analysis whose references multiply beyond any real profile, before the checks start. */
export class Budget {
  #left: number = LIMITS.selections;

  spend(amount: number, item: Item): void {
    this.#left -= amount;
    if (this.#left >= 0) return;
    const message =
      'The references, loops and hosts multiply to more than the ' +
      `${grouped(LIMITS.selections)} combinations that BenchLens checks.`;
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
