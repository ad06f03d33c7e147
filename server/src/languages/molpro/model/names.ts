import { groupedBy } from '#common/lists';
import type { Card } from '../syntax/card';
import { partOf, type Stretch } from '../syntax/page';

/** Where a variable gets a value, or a procedure its body. */
export interface Definition {
  readonly card: Card;
  readonly name: Stretch;
}

/** By name in lower case, each in the order of the text. All names are global in Molpro. */
export type Definitions = ReadonlyMap<string, readonly Definition[]>;

const ASSIGNED = /(?<![^\s,$])[a-z_]\w*(?=(?:\([^=,]{0,80}\))?\s*=)/gi;

export function variablesIn(cards: readonly Card[]): Definitions {
  const assigning = cards.filter(
    ({ kind, word }) =>
      kind === 'assignment' || kind === 'do' || (kind === 'command' && word === 'set'),
  );
  return byName(
    assigning.flatMap((card) =>
      [...card.text.matchAll(ASSIGNED)].map(({ index, 0: name }) => ({
        card,
        name: partOf(card, index, index + name.length),
      })),
    ),
  );
}

export function proceduresIn(cards: readonly Card[]): Definitions {
  return byName(
    cards
      .filter(({ kind }) => kind === 'proc' || kind === 'bracedProc')
      .map((card) => ({ card, name: procedureName(card) })),
  );
}

export function procedureName(card: Card): Stretch {
  const [whole = '', name = ''] = /^(?:proc(?:edure)?[\s,]+)?([^\s,=]+)/i.exec(card.text) ?? [];
  return partOf(card, whole.length - name.length, whole.length);
}

function byName(definitions: readonly Definition[]): Definitions {
  return groupedBy(definitions, ({ name }) => name.text.toLowerCase());
}
