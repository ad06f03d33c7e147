import { grouped } from '#common/words';
import { LimitExceeded } from '#server/languages/shared/findings';
import type { Section } from '../keywords/keyword';
import { LIMITS } from '../limits';
import {
  numberOf,
  numbersIn,
  setting,
  settingSpan,
  textOf,
  valueOf,
  type Definition,
} from './definition';

const FORMAT = /%(\d+\$|<)?([-+ 0,#(]*)(\d*)(\.\d+)?(.?)/gs;
const RADIXES: Readonly<Record<string, number>> = { d: 10, s: 10, S: 10, x: 16, X: 16, o: 8 };

/** Replaces each definition that has `count=` by its copies, which follow all the others. */
export function withCountCopies(definitions: readonly Definition[]): Definition[] {
  const members = definitions.filter((definition) => !isCounted(definition));
  if (members.length === definitions.length) return members;
  let total = 0;
  for (const definition of inExpansionOrder(definitions)) {
    const [first = 0, quantity = 0] = numbersIn(valueOf(definition, 'count'));
    total += quantity;
    if (total > LIMITS.copiedDefinitions) {
      const message = `BenchLens handles at most ${grouped(LIMITS.copiedDefinitions)} copies from count= in a profile.`;
      throw new LimitExceeded(settingSpan(definition, 'count'), message);
    }
    for (let number = first; number < first + quantity; number++) {
      const name = insertNumber(definition.name, number, definition.section);
      const hasBadItem = definition.hasBadItem || name === undefined;
      const copy = { number, of: definition };
      members.push({
        ...definition,
        name: name ?? definition.name + number,
        hasBadItem,
        copy,
      });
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
      throw new LimitExceeded(settingSpan(host, 'clients'), message);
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
  const { section, copy } = storage;
  const text = path ?? textOf(storage, section === 'sd' ? 'lun' : 'anchor') ?? '';
  return copy ? (insertNumber(text, copy.number, section) ?? text) : text;
}

/** Puts a copy's number into a name or path. Returns nothing for a format that Java refuses. */
export function insertNumber(text: string, number: number, section: Section): string | undefined {
  if (text.includes('%')) return formatLikeJava(text, number);
  if (section === 'sd' && text.includes('*')) return text.replaceAll('*', String(number));
  return text + String(number);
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

function formatLikeJava(mask: string, number: number): string | undefined {
  let result = '';
  let done = 0;
  let unnumbered = 0;
  for (const match of mask.matchAll(FORMAT)) {
    const [whole, argument, flags = '', width = '', precision, conversion = ''] = match;
    if (conversion !== '%' && argument === undefined && ++unnumbered > 1) return undefined;
    if (argument !== undefined && argument !== '<' && argument !== '1$') return undefined;
    const digits = convertNumber(number, conversion);
    const needsWidth = /[-0]/.test(flags) && width === '';
    const isText = /[sS%]/.test(conversion);
    if (digits === undefined || needsWidth || Number(width) > 255) return undefined;
    if (isText ? /[^-]/.test(flags) : precision !== undefined) return undefined;
    const padded = flags.includes('-')
      ? digits.padEnd(Number(width))
      : digits.padStart(Number(width), flags.includes('0') ? '0' : ' ');
    result += mask.slice(done, match.index) + padded;
    done = match.index + whole.length;
  }
  return result + mask.slice(done);
}

function convertNumber(number: number, conversion: string): string | undefined {
  if (conversion === '%') return '%';
  if (conversion === 'c') return String.fromCharCode(number);
  if (!(conversion in RADIXES)) return undefined;
  const digits = number.toString(RADIXES[conversion]);
  return conversion === 'X' ? digits.toUpperCase() : digits;
}
