import { grouped } from '#common/words';
import { LimitExceeded } from '#server/languages/shared/findings';
import { LIMITS } from '../limits';
import {
  numberOf,
  numbersIn,
  placeOf,
  setting,
  textOf,
  valueOf,
  type Definition,
} from './definition';
import { numbered } from './numbering';

/** Replaces each definition that has `count=` by its copies, which follow all the others. */
export function withCountCopies(
  definitions: readonly Definition[],
  section: 'sd' | 'fsd',
): Definition[] {
  const members = definitions.filter((definition) => !isCounted(definition));
  if (members.length === definitions.length) return members;
  let total = 0;
  for (const definition of inExpansionOrder(definitions)) {
    const [first = 0, quantity = 0] = numbersIn(valueOf(definition, 'count'));
    total += quantity;
    if (total > LIMITS.countCopies) {
      const message = `count= may make at most ${grouped(LIMITS.countCopies)} copies in all.`;
      throw new LimitExceeded(placeOf(definition, 'count'), message);
    }
    for (let number = first; number < first + quantity; number++) {
      const name = numbered(definition.name, number, section);
      const isDamaged = definition.isDamaged || name === undefined;
      const copy = { number, of: definition };
      members.push({ ...definition, name: name ?? definition.name + number, isDamaged, copy });
    }
  }
  return members;
}

/** Replaces each host that has `clients=`: its first copy takes its place, the others come last. */
export function withClientCopies(hosts: readonly Definition[]): Definition[] {
  const firsts: Definition[] = [];
  const others: Definition[] = [];
  for (const host of hosts) {
    const clients = numberOf(host, 'clients') ?? 0;
    if (firsts.length + others.length + clients >= LIMITS.hosts) {
      const message = `BenchLens handles fewer than ${grouped(LIMITS.hosts)} hosts.`;
      throw new LimitExceeded(placeOf(host, 'clients'), message);
    }
    if (clients <= 0) firsts.push(host);
    for (let number = 0; number < clients; number++) {
      const copy = { ...host, name: `${host.name}_cl${number}`, copy: { number, of: host } };
      (number === 0 ? firsts : others).push(copy);
    }
  }
  return [...firsts, ...others];
}

/** The lun of an sd or the anchor of an fsd, with a copy's number in it. */
export function pathOf(storage: Definition, path?: string): string {
  const section = storage.section === 'sd' ? 'sd' : 'fsd';
  const text = path ?? textOf(storage, section === 'sd' ? 'lun' : 'anchor') ?? '';
  return storage.copy ? (numbered(text, storage.copy.number, section) ?? text) : text;
}

function isCounted(definition: Definition): boolean {
  return setting(definition, 'count')?.value !== undefined;
}

/** In each pass Vdbench skips the definition after one that it has just expanded. */
function inExpansionOrder(definitions: readonly Definition[]): Definition[] {
  const order: Definition[] = [];
  let waiting = definitions;
  while (waiting.some(isCounted)) {
    const left: Definition[] = [];
    let skipsNext = false;
    for (const definition of waiting) {
      skipsNext = !skipsNext && isCounted(definition);
      (skipsNext ? order : left).push(definition);
    }
    waiting = left;
  }
  return order;
}
